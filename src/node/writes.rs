//! The way of a write up to the writer: all its slow checks are made here, off the lock.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use tokio::sync::{Mutex, MutexGuard};

use super::{
    Node, NodeError,
    command::{Command, Decision, Rehearsed},
};
use crate::{
    catalog::{Caller, Refusal},
    registry::Effort,
    schema::Loader,
    store::Snapshot,
};

/// How often a write is checked anew, because rivals changed what it read, before it gives up.
const MAX_ATTEMPTS: usize = 64;

impl Node {
    /// Makes a decision on the confirmed state, and stores nothing. So it needs no rights.
    pub async fn dry_run<T: Send + 'static>(
        &self,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        self.dry_run_as(Caller::admin(""), decide).await
    }

    pub async fn dry_run_as<T: Send + 'static>(
        &self,
        caller: Caller,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        let view = self.view().await;
        let (_, rehearsed) = self.rehearse(self.command(caller, decide), &view.snapshot).await?;
        view.vouch(rehearsed.map(|rehearsed| rehearsed.outcome))
    }

    /// Runs slow work on what a request has brought.
    pub async fn check<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Loader) -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        let caches = self.caches.clone();
        self.checks.run(move || work(&*caches)).await
    }

    /// Makes a decision and answers once it is durable. Rival writes have the same `target`.
    pub async fn write<T: Send + 'static>(
        &self,
        caller: Caller,
        target: &str,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        let mut command = self.command(caller, decide);
        let mut snapshot = self.replica.current();
        let mut confirmed = false;
        let mut turn = None;
        for _ in 0..MAX_ATTEMPTS {
            let decided;
            (command, decided) = self.rehearse(command, &snapshot).await?;
            if decided.as_ref().is_ok_and(|decided| decided.changes_something) {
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
        Command::new(decide, caller, self.settings)
    }

    /// Decides on this thread if no slow check is needed, and otherwise on a worker.
    async fn rehearse<T: Send + 'static, F: Decision<T>>(
        &self,
        mut command: Command<F>,
        snapshot: &Arc<Snapshot>,
    ) -> Result<(Command<F>, Result<Rehearsed<T>, Refusal>), NodeError> {
        match command.rehearse(Effort::Quick, &snapshot.state) {
            Err(refusal) if refusal.is_unchecked() => {
                let (effort, snapshot) = (Effort::Full(self.caches.clone()), snapshot.clone());
                let rehearse = move || {
                    let rehearsed = command.rehearse(effort, &snapshot.state);
                    (command, rehearsed)
                };
                self.checks.run(rehearse).await
            }
            rehearsed => Ok((command, rehearsed)),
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
