//! The way of a write up to the writer: all its slow checks are made here, off the lock.

use std::sync::Arc;

use bytes::Bytes;
use eventry_core::{NeedsSlowCheck, Refusal, access::Caller, registry::Effort};
use eventry_schema::Loader;

use super::{
    Node, NodeError,
    command::{Command, Decided, Decision, Rehearsal, WriteAttempt},
    responder::Responder,
    workers::Workers,
};
use crate::store::Snapshot;

/// How often a write is checked anew, because rivals changed what it read, before it gives up.
const MAX_ATTEMPTS: usize = 64;
/// Decoding this much takes about as long as handing it to another thread.
const INLINE_BODY_BYTES: usize = 64 << 10;

/// What slow work is for. Each purpose has its own threads, so no check can hold up a write.
#[derive(Clone, Copy)]
pub enum Purpose {
    Check,
    Write,
}

/// Where a decision is tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    /// On the request's thread, until it needs a slow check.
    Inline,
    OnWorker,
}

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
        self.dry_run_for(Purpose::Check, caller, decide).await
    }

    /// A dry run that may be the first step of a write.
    pub async fn dry_run_for<T: Send + 'static>(
        &self,
        purpose: Purpose,
        caller: Caller,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        self.decide_only(purpose, Start::OnWorker, self.command(caller, decide)).await
    }

    /// A dry run that looks for a stored schema, which usually takes less than a change of thread.
    pub async fn look_up<T: Send + 'static>(
        &self,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        self.decide_only(Purpose::Check, Start::Inline, self.command(Caller::admin(""), decide))
            .await
    }

    /// Runs slow work on what a request has brought.
    pub async fn work<T: Send + 'static>(
        &self,
        purpose: Purpose,
        work: impl FnOnce(&dyn Loader) -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        self.workers(purpose).admit()?;
        self.finish(purpose, work).await
    }

    /// Decodes a request's body: at once if it is small, and otherwise off the async threads. That
    /// takes no longer than reading it did, so it may share the threads of writes.
    pub async fn decode<T: Send + 'static>(
        &self,
        body: Bytes,
        decode: impl FnOnce(&[u8]) -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        match body.len() {
            ..=INLINE_BODY_BYTES => Ok(decode(&body)),
            _ => self.work(Purpose::Write, move |_| decode(&body)).await,
        }
    }

    /// The same as [`Self::work`] for what no long queue may refuse, such as the answer to a write
    /// that is stored.
    pub async fn finish<T: Send + 'static>(
        &self,
        purpose: Purpose,
        work: impl FnOnce(&dyn Loader) -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        let caches = self.caches.clone();
        self.workers(purpose).run_admitted(move || work(&*caches)).await
    }

    /// Makes a decision and answers once it is durable. Rival writes have the same `target`.
    pub async fn write<T: Send + 'static>(
        &self,
        caller: Caller,
        target: &str,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        self.decide_and_store(Start::OnWorker, target, self.command(caller, decide)).await
    }

    /// The write that each producer repeats when it starts, so it usually ends as a look-up.
    pub async fn register<T: Send + 'static>(
        &self,
        caller: Caller,
        subject: &str,
        decide: impl Decision<T>,
    ) -> Result<T, NodeError> {
        self.decide_and_store(Start::Inline, subject, self.command(caller, decide)).await
    }

    async fn decide_only<T: Send + 'static, F: Decision<T>>(
        &self,
        purpose: Purpose,
        start: Start,
        command: Command<F>,
    ) -> Result<T, NodeError> {
        let view = self.confirm_snapshot().await;
        let tell = |_, decided: Result<Decided<T>, Refusal>, responder: Responder<_>| {
            responder.send(Ok(decided.map(|decided| decided.outcome)));
        };
        view.require_confirmed_miss(
            self.rehearse(purpose, start, command, &view.snapshot, tell)?.await?,
        )
    }

    async fn decide_and_store<T: Send + 'static, F: Decision<T>>(
        &self,
        start: Start,
        target: &str,
        mut command: Command<F>,
    ) -> Result<T, NodeError> {
        let mut snapshot = self.replica.current();
        let mut confirmed = false;
        let mut turn = None;
        for _ in 0..MAX_ATTEMPTS {
            let decided;
            (command, decided) = match self.attempt(start, command, &snapshot).await? {
                WriteAttempt::Stored(outcome) => return Ok(outcome),
                WriteAttempt::NothingToStore(command, decided) => (command, decided),
                WriteAttempt::Outdated(outdated) => {
                    if turn.is_none() {
                        turn = Some(self.turns.take(target).await);
                    }
                    let view = self.confirm_snapshot().await;
                    (command, snapshot, confirmed) = (outdated, view.snapshot, view.confirmed);
                    continue;
                }
            };

            // With nothing to store no lock is needed, but the answer must be current.
            if !confirmed {
                let view = self.confirm_snapshot().await;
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
        Command::new(decide, caller, self.settings, self.caches.new_checks())
    }

    fn workers(&self, purpose: Purpose) -> &Workers {
        match purpose {
            Purpose::Check => &self.checks,
            Purpose::Write => &self.writes,
        }
    }

    /// The thread that rehearses a write hands it straight to the writer.
    async fn attempt<T: Send + 'static, F: Decision<T>>(
        &self,
        start: Start,
        command: Command<F>,
        snapshot: &Arc<Snapshot>,
    ) -> Result<WriteAttempt<T, F>, NodeError> {
        let (writer, on) = (self.writer.inbox(), snapshot.clone());
        let hand_over = move |command, decided: Result<Decided<T>, _>, responder| match decided {
            Ok(decided) if !decided.changes.is_empty() => {
                writer.submit(command, Rehearsal { on, decided }, responder);
            }
            other => {
                let outcome = other.map(|decided| decided.outcome);
                responder.send(Ok(WriteAttempt::NothingToStore(command, outcome)));
            }
        };
        self.rehearse(Purpose::Write, start, command, snapshot, hand_over)?.await
    }

    /// Decides, and goes on with `then` on the thread that has decided.
    fn rehearse<T, F: Decision<T>, A: Send + 'static>(
        &self,
        purpose: Purpose,
        start: Start,
        mut command: Command<F>,
        snapshot: &Arc<Snapshot>,
        then: impl FnOnce(Command<F>, Result<Decided<T>, Refusal>, Responder<A>) + Send + 'static,
    ) -> Result<impl Future<Output = Result<A, NodeError>>, NodeError> {
        let (responder, answer) = Responder::new();
        let inline =
            (start == Start::Inline).then(|| command.decide(Effort::Quick, &snapshot.state));
        match inline {
            Some(Ok(decided)) => then(command, decided, responder),
            Some(Err(NeedsSlowCheck)) | None => {
                let (effort, snapshot) = (Effort::Full(self.caches.clone()), snapshot.clone());
                let workers = self.workers(purpose);
                workers.admit()?;
                workers.start_job(responder, move |responder| {
                    let decided = command.decide(effort, &snapshot.state);
                    then(command, decided.expect("full effort makes every check"), responder);
                });
            }
        }
        Ok(answer)
    }
}
