//! The way of a write up to the writer: all its slow checks are made here, off the lock.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use tokio::sync::{Mutex, MutexGuard};

use super::{
    Node, NodeError,
    command::{Attempt, Command, Decision, Rehearsed},
    responder::Responder,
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
        let tell = |_, rehearsed, responder: Responder<_>| responder.send(Ok(rehearsed));
        let rehearsed = self.rehearse(self.command(caller, decide), &view.snapshot, tell)?.await?;
        view.vouch(rehearsed.map(|rehearsed| rehearsed.outcome))
    }

    /// Runs slow work on what a request has brought.
    pub async fn check<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Loader) -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        self.checks.admit()?;
        self.finish(work).await
    }

    /// The same for work that no long queue may refuse, such as the answer to a write that is stored.
    pub async fn finish<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Loader) -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        let caches = self.caches.clone();
        self.checks.run_admitted(move || work(&*caches)).await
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
            (command, decided) = match self.attempt(command, &snapshot).await? {
                Attempt::Stored(outcome) => return Ok(outcome),
                Attempt::NothingToStore(command, decided) => (command, decided),
                Attempt::Outdated(outdated) => {
                    if turn.is_none() {
                        turn = Some(self.turns.take(target).await);
                    }
                    let view = self.view().await;
                    (command, snapshot, confirmed) = (outdated, view.snapshot, view.confirmed);
                    continue;
                }
            };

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
                Ok(unchanged) => Ok(unchanged),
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

    /// The thread that rehearses a write hands it straight to the writer.
    async fn attempt<T: Send + 'static, F: Decision<T>>(
        &self,
        command: Command<F>,
        snapshot: &Arc<Snapshot>,
    ) -> Result<Attempt<T, F>, NodeError> {
        let writer = self.writer.inbox();
        let hand_over =
            move |command, rehearsed: Result<Rehearsed<T>, _>, responder| match rehearsed {
                Ok(Rehearsed { changes_something: true, .. }) => writer.submit(command, responder),
                other => {
                    responder.send(Ok(Attempt::NothingToStore(command, other.map(|it| it.outcome))))
                }
            };
        self.rehearse(command, snapshot, hand_over)?.await
    }

    /// Decides, and goes on with `then`: on this thread if no slow check is needed, and otherwise on
    /// a worker.
    fn rehearse<T, F: Decision<T>, A: Send + 'static>(
        &self,
        mut command: Command<F>,
        snapshot: &Arc<Snapshot>,
        then: impl FnOnce(Command<F>, Result<Rehearsed<T>, Refusal>, Responder<A>) + Send + 'static,
    ) -> Result<impl Future<Output = Result<A, NodeError>>, NodeError> {
        let (responder, answer) = Responder::new();
        match command.rehearse(Effort::Quick, &snapshot.state) {
            Err(refusal) if refusal.is_unchecked() => {
                let (effort, snapshot) = (Effort::Full(self.caches.clone()), snapshot.clone());
                self.checks.admit()?;
                self.checks.start_job(responder, move |responder| {
                    let rehearsed = command.rehearse(effort, &snapshot.state);
                    then(command, rehearsed, responder);
                });
            }
            rehearsed => then(command, rehearsed, responder),
        }
        Ok(answer)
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
