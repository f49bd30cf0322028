//! How fresh an answer is: from memory where age does no harm, and otherwise confirmed.

use std::{future::ready, sync::Arc};

use eventry_core::{ReadError, Refusal, State};

use super::{Attempt, Caches, Node, NodeError, attempt::Stage};
use crate::store::Snapshot;

/// Reading this much takes about as long as handing the work to another thread.
const INLINE_BYTES: usize = 64 << 10;
const INLINE_ENTRIES: usize = 1000;

/// What is to be validated, with its size in bytes.
#[derive(Clone, Copy)]
pub enum Input {
    Event(usize),
    Batch(usize),
}

/// An answer, and whether it may be up to one poll old.
pub enum Reply<T> {
    /// A hit or a "valid" verdict.
    Final(T),
    /// A newer state may say otherwise, as for an "invalid" verdict.
    Provisional(T),
}

impl<T> Reply<T> {
    pub fn final_if(is_final: bool, answer: T) -> Self {
        if is_final { Self::Final(answer) } else { Self::Provisional(answer) }
    }
}

/// The newest snapshot, after a try at confirming it.
pub(super) struct View {
    pub snapshot: Arc<Snapshot>,
    pub confirmed: bool,
}

impl View {
    /// Clients take "not found" as final, so it is never said on a guess.
    pub fn require_confirmed_miss<T>(
        &self,
        answer: Result<T, impl Into<ReadError>>,
    ) -> Result<T, NodeError> {
        match answer.map_err(Into::<ReadError>::into) {
            Err(ReadError::Refused(refusal)) if !self.confirmed && refusal.is_not_found() => {
                Err(NodeError::Unavailable)
            }
            answer => Ok(answer?),
        }
    }
}

impl Node {
    /// Answers from a state that holds every write acknowledged so far, by any node.
    pub async fn read_confirmed<T>(
        &self,
        answer: impl FnOnce(&State) -> Result<T, Refusal>,
    ) -> Result<T, NodeError> {
        let view = self.confirm_snapshot().await;
        view.require_confirmed_miss(answer(&view.snapshot.state))
    }

    /// Answers from a confirmed state, off the async threads, since the work grows with the registry.
    pub async fn read_confirmed_on_worker<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&State, &Caches) -> Result<T, ReadError> + Send + 'static,
    ) -> Result<T, NodeError> {
        let (view, caches) = (self.confirm_snapshot().await, self.caches.clone());
        self.renderers
            .run(move || view.require_confirmed_miss(answer(&view.snapshot.state, &caches)))
            .await?
    }

    /// Makes a list from a confirmed state, off the async threads if the registry is large.
    pub async fn read_confirmed_list<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&State) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, NodeError> {
        match self.read_unconfirmed(State::size) {
            ..=INLINE_ENTRIES => self.read_confirmed(answer).await,
            _ => self.read_confirmed_on_worker(|state, _| Ok(answer(state)?)).await,
        }
    }

    /// Answers from memory if the answer is final, and otherwise as [`Self::read_confirmed`] does.
    pub async fn read_from_memory<T>(
        &self,
        answer: impl Fn(&State) -> Result<Reply<T>, Refusal>,
    ) -> Result<T, NodeError> {
        self.ask_again_if_stale(|snapshot| {
            ready(Ok(answer(&snapshot.state).map_err(ReadError::Refused)))
        })
        .await
    }

    /// As [`Self::read_from_memory`], for a validation. It is tried on this thread if its input is small, and
    /// starts again on another if it proves slow or needs a schema that is not compiled.
    pub async fn validate<T: Send + 'static>(
        &self,
        input: Input,
        answer: impl Fn(&State, &Attempt) -> Result<Reply<T>, ReadError> + Send + Sync + 'static,
    ) -> Result<T, NodeError> {
        let answer = &Arc::new(answer);
        self.ask_again_if_stale(|snapshot| {
            let inline = |attempt: &Attempt| answer(&snapshot.state, attempt);
            let outcome = match input {
                Input::Event(..=INLINE_BYTES) | Input::Batch(..=INLINE_BYTES) => {
                    Attempt::make(&self.caches, Stage::Inline, inline)
                }
                _ => Err(Stage::Full),
            };
            let outcome = outcome.map_err(|stage| (stage, snapshot.clone()));
            async move {
                match outcome {
                    Ok(reply) => Ok(reply),
                    Err((stage, snapshot)) => {
                        let answer = answer.clone();
                        self.hand_over(input, stage, move |attempt| {
                            answer(&snapshot.state, attempt)
                        })
                        .await
                    }
                }
            }
        })
        .await
    }

    async fn hand_over<T: Send + 'static>(
        &self,
        input: Input,
        mut stage: Stage,
        work: impl Fn(&Attempt) -> T + Send + Sync + 'static,
    ) -> Result<T, NodeError> {
        let work = Arc::new(work);
        loop {
            // A small event's first validation does not wait behind the slow ones.
            let workers = match (stage, input) {
                (Stage::Full, Input::Event(_)) => &self.validations,
                (Stage::Full, Input::Batch(_)) => &self.batches,
                _ => &self.renderers,
            };
            let (work, caches) = (work.clone(), self.caches.clone());
            match workers
                .run(move || Attempt::make(&caches, stage, |attempt| work(attempt)))
                .await?
            {
                Ok(result) => return Ok(result),
                Err(needed) => stage = needed,
            }
        }
    }

    /// Asks about the snapshot in memory, and again about a newer one if that can change the answer.
    async fn ask_again_if_stale<T, F>(
        &self,
        ask: impl Fn(&Arc<Snapshot>) -> F,
    ) -> Result<T, NodeError>
    where
        F: Future<Output = Result<Result<Reply<T>, ReadError>, NodeError>>,
    {
        let snapshot = self.replica.current();
        let mut reply = match ask(&snapshot).await? {
            Ok(Reply::Final(answer)) => return Ok(answer),
            Err(ReadError::Fault(fault)) if fault.is_unreadable_body() => return Err(fault.into()),
            reply => reply,
        };
        let view = self.confirm_snapshot().await;
        if !Arc::ptr_eq(&view.snapshot, &snapshot) {
            reply = ask(&view.snapshot).await?;
        }
        view.require_confirmed_miss(
            reply.map(|(Reply::Final(answer) | Reply::Provisional(answer))| answer),
        )
    }

    pub(super) async fn confirm_snapshot(&self) -> View {
        let confirmed = !self.is_degraded() && self.follower.confirm().await;
        View { snapshot: self.replica.current(), confirmed }
    }
}
