use jiff::Timestamp;

use crate::{
    catalog::{Caller, Change, Refusal, Settings, State, Transaction},
    registry::{Checks, Effort},
};

/// A write, as a pure function that any thread can run, and run again.
pub trait Decision<T>: Fn(&mut Transaction) -> Result<T, Refusal> + Send + 'static {}

impl<T, F: Fn(&mut Transaction) -> Result<T, Refusal> + Send + 'static> Decision<T> for F {}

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

/// The same without its state, which is not to be stored.
pub(super) struct Rehearsed<T> {
    pub outcome: T,
    pub changes_something: bool,
}

/// How one try at a write has ended.
pub(super) enum Attempt<T, F> {
    Stored(T),
    /// What its checks read had changed by the time of the lock.
    Outdated(Command<F>),
    /// It was refused, or changes nothing, in the state that it was rehearsed on.
    NothingToStore(Command<F>, Result<T, Refusal>),
}

impl<F> Command<F> {
    pub fn new(decide: F, caller: Caller, settings: Settings) -> Self {
        Self { decide, caller, settings, checks: Checks::default() }
    }

    pub fn decide<T>(&mut self, effort: Effort, state: &State) -> Result<Decided<T>, Refusal>
    where
        F: Decision<T>,
    {
        // Whole milliseconds, as they are stored.
        let now =
            Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        self.checks.effort = effort;
        let mut transaction =
            Transaction::new(state.clone(), &mut self.checks, self.settings, now, &self.caller);
        let outcome = (self.decide)(&mut transaction)?;
        let (state, changes) = transaction.finish();
        Ok(Decided { outcome, state, changes })
    }

    pub fn rehearse<T>(&mut self, effort: Effort, state: &State) -> Result<Rehearsed<T>, Refusal>
    where
        F: Decision<T>,
    {
        let Decided { outcome, changes, .. } = self.decide(effort, state)?;
        Ok(Rehearsed { outcome, changes_something: !changes.is_empty() })
    }
}
