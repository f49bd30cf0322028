use std::sync::Arc;

use eventry_core::{
    Catch, DecisionResult, NeedsSlowCheck, Refusal, State,
    access::Caller,
    decide::{Change, Settings, Transaction},
    registry::{Checks, Effort},
};
use jiff::Timestamp;

use crate::store::Snapshot;

/// A write, as a pure function that any thread can run, and run again.
pub trait Decision<T>: Fn(&mut Transaction) -> DecisionResult<T> + Send + 'static {}

impl<T, F: Fn(&mut Transaction) -> DecisionResult<T> + Send + 'static> Decision<T> for F {}

/// A decision, with the answers to the slow checks that it has asked for so far.
pub(super) struct Command<F> {
    decide: F,
    caller: Caller,
    settings: Settings,
    checks: Checks,
}

/// A decision that was not a refusal.
pub(super) struct Decided<T> {
    pub outcome: T,
    pub state: State,
    pub changes: Vec<Change>,
}

/// A decision made off the lock. It stands as long as its snapshot is the newest.
pub(super) struct Rehearsal<T> {
    pub on: Arc<Snapshot>,
    pub decided: Decided<T>,
}

/// How one try at a write has ended.
pub(super) enum WriteAttempt<T, F> {
    Stored(T),
    /// What its checks read had changed by the time of the lock.
    Outdated(Command<F>),
    /// It was refused, or changes nothing, in the state that it was rehearsed on.
    NothingToStore(Command<F>, Result<T, Refusal>),
}

impl<F> Command<F> {
    pub fn new(decide: F, caller: Caller, settings: Settings, checks: Checks) -> Self {
        Self { decide, caller, settings, checks }
    }

    /// Decides, unless that needs a slow check that is beyond the `effort`.
    pub fn decide<T>(
        &mut self,
        effort: Effort,
        state: &State,
    ) -> Result<Result<Decided<T>, Refusal>, NeedsSlowCheck>
    where
        F: Decision<T>,
    {
        // Whole milliseconds, as they are stored.
        let now =
            Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        self.checks.effort = effort;
        let mut transaction =
            Transaction::new(state.clone(), &mut self.checks, self.settings, now, &self.caller);
        let outcome = (self.decide)(&mut transaction).catch()?;
        Ok(outcome.and_then(|outcome| {
            let (mut state, changes) = transaction.finish();
            state.keep_unknown_parts(&changes)?;
            Ok(Decided { outcome, state, changes })
        }))
    }
}
