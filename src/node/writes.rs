//! The way of a write up to the writer: all its slow checks are made here, off the lock.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use jiff::Timestamp;
use tokio::sync::{Mutex, MutexGuard};

use super::{Node, NodeError};
use crate::{
    catalog::{Caller, Change, Refusal, Settings, State, Transaction},
    registry::{Checks, Effort},
    schema::Loader,
};

/// How often a write is checked anew, because rivals changed what it read, before it gives up.
const MAX_ATTEMPTS: usize = 64;

/// A decision that can be made again, on another state.
pub(super) struct Command<F> {
    decide: F,
    caller: Caller,
    settings: Settings,
    pub checks: Checks,
}

/// A decision that was not a refusal.
pub(super) struct Decided<T> {
    pub outcome: T,
    pub state: State,
    pub changes: Vec<Change>,
}

impl<F> Command<F> {
    pub fn decide<T>(&mut self, state: &State) -> Result<Decided<T>, Refusal>
    where
        F: Fn(&mut Transaction) -> Result<T, Refusal>,
    {
        // Whole milliseconds, as they are stored.
        let now =
            Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        let mut transaction =
            Transaction::new(state.clone(), &mut self.checks, self.settings, now, &self.caller);
        let outcome = (self.decide)(&mut transaction)?;
        let (state, changes) = transaction.finish();
        Ok(Decided { outcome, state, changes })
    }
}

impl Node {
    /// Makes a decision on the confirmed state, and stores nothing. So it needs no rights.
    pub async fn dry_run<T>(
        &self,
        decide: impl Fn(&mut Transaction) -> Result<T, Refusal>,
    ) -> Result<T, NodeError> {
        self.dry_run_as(Caller::admin(""), decide).await
    }

    pub async fn dry_run_as<T>(
        &self,
        caller: Caller,
        decide: impl Fn(&mut Transaction) -> Result<T, Refusal>,
    ) -> Result<T, NodeError> {
        let mut command = self.command(caller, decide);
        let view = self.view().await;
        let decided = self.rehearse(&mut command, &view.snapshot.state).await?;
        view.vouch(decided.map(|decided| decided.outcome))
    }

    /// Runs slow work on schemas that reads no state.
    pub async fn check<T>(&self, work: impl FnOnce(&dyn Loader) -> T) -> Result<T, NodeError> {
        self.checks.run(|| work(&*self.caches)).await
    }

    /// Makes a decision and answers once it is durable. Rival writes have the same `target`.
    pub async fn write<T: Send + 'static>(
        &self,
        caller: Caller,
        target: &str,
        decide: impl Fn(&mut Transaction) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, NodeError> {
        let mut command = self.command(caller, decide);
        let mut snapshot = self.replica.current();
        let mut confirmed = false;
        let mut turn = None;
        for _ in 0..MAX_ATTEMPTS {
            let decided = self.rehearse(&mut command, &snapshot.state).await?;
            if decided.as_ref().is_ok_and(|decided| !decided.changes.is_empty()) {
                drop(decided);
                match self.writer.submit(command).await? {
                    Ok(outcome) => return Ok(outcome),
                    Err(outdated) => command = outdated,
                }
                if turn.is_none() {
                    turn = Some(self.turns.take(target).await);
                }
                let view = self.view().await;
                (snapshot, confirmed) = (view.snapshot, view.confirmed);
                continue;
            }

            // With nothing to store no lock is needed, but the answer must be current.
            if !confirmed {
                let view = self.view().await;
                confirmed = view.confirmed;
                if !Arc::ptr_eq(&view.snapshot, &snapshot) {
                    snapshot = view.snapshot;
                    continue;
                }
            }
            return match decided {
                // Producers that register on start-up go on through an outage.
                Ok(unchanged) => Ok(unchanged.outcome),
                Err(refusal) if confirmed || matches!(refusal, Refusal::Forbidden(_)) => {
                    Err(refusal.into())
                }
                Err(_) => Err(NodeError::Unavailable),
            };
        }
        Err(NodeError::Overloaded)
    }

    fn command<F>(&self, caller: Caller, decide: F) -> Command<F> {
        Command { decide, caller, settings: self.settings, checks: Checks::default() }
    }

    /// Decides on this thread if no slow check is needed, and otherwise in the pool.
    async fn rehearse<T, F: Fn(&mut Transaction) -> Result<T, Refusal>>(
        &self,
        command: &mut Command<F>,
        state: &State,
    ) -> Result<Result<Decided<T>, Refusal>, NodeError> {
        command.checks.effort = Effort::Quick;
        match command.decide(state) {
            Err(refusal) if refusal.is_unchecked() => {
                command.checks.effort = Effort::Full(self.caches.clone());
                self.checks.run(|| command.decide(state)).await
            }
            decided => Ok(decided),
        }
    }
}

/// Writes that lost a race go one at a time, or each winner would outdate all the others again.
#[derive(Default)]
pub(super) struct Turns {
    hasher: RandomState,
    locks: [Mutex<()>; 32],
}

impl Turns {
    async fn take(&self, target: &str) -> MutexGuard<'_, ()> {
        self.locks[self.hasher.hash_one(target) as usize % self.locks.len()].lock().await
    }
}
