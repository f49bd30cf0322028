//! How fresh an answer is: from memory where age does no harm, and otherwise confirmed.

use std::sync::Arc;

use super::{Caches, Node, NodeError};
use crate::{
    catalog::{Refusal, State},
    store::Snapshot,
};

/// Validating this much takes about as long as handing the work to another thread.
const INLINE_BYTES: usize = 64 << 10;
const INLINE_ENTRIES: usize = 1000;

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
    pub fn vouch<T>(&self, answer: Result<T, Refusal>) -> Result<T, NodeError> {
        match answer {
            Err(refusal) if !self.confirmed && refusal.is_not_found() => {
                Err(NodeError::Unavailable)
            }
            answer => Ok(answer?),
        }
    }
}

impl Node {
    /// Answers from a state that holds every write acknowledged so far, by any node.
    pub async fn read<T>(
        &self,
        answer: impl FnOnce(&State) -> Result<T, Refusal>,
    ) -> Result<T, NodeError> {
        let view = self.view().await;
        view.vouch(answer(&view.snapshot.state))
    }

    /// The same off the async threads, for an answer whose work grows with the registry.
    pub async fn read_at_length<T: Send + 'static>(
        &self,
        answer: impl FnOnce(&State, &Caches) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, NodeError> {
        let (view, caches) = (self.view().await, self.caches.clone());
        self.renderers.run(move || view.vouch(answer(&view.snapshot.state, &caches))).await?
    }

    /// For a list, which is quick unless the registry is large.
    pub async fn read_list<T>(
        &self,
        answer: impl FnOnce(&State) -> Result<T, Refusal>,
    ) -> Result<T, NodeError> {
        let view = self.view().await;
        let state = &view.snapshot.state;
        view.vouch(match state.size() {
            ..=INLINE_ENTRIES => answer(state),
            _ => self.at_length(|| answer(state)).await?,
        })
    }

    /// Runs long work that borrows its data off the async threads.
    pub async fn at_length<T>(&self, work: impl FnOnce() -> T) -> Result<T, NodeError> {
        self.long_work.run(work).await
    }

    /// Answers from memory if the answer is final, and otherwise as [`Self::read`] does.
    /// `input_bytes` is the size of what `answer` has to get through.
    pub async fn recall<T>(
        &self,
        input_bytes: usize,
        answer: impl Fn(&State) -> Result<Reply<T>, Refusal>,
    ) -> Result<T, NodeError> {
        let snapshot = self.replica.current();
        let mut reply = self.work(input_bytes, || answer(&snapshot.state)).await?;
        if let Ok(Reply::Final(answer)) = reply {
            return Ok(answer);
        }
        let view = self.view().await;
        if !Arc::ptr_eq(&view.snapshot, &snapshot) {
            reply = self.work(input_bytes, || answer(&view.snapshot.state)).await?;
        }
        view.vouch(reply.map(|(Reply::Final(answer) | Reply::Provisional(answer))| answer))
    }

    pub(super) async fn view(&self) -> View {
        let confirmed = !self.is_degraded() && self.follower.confirm().await;
        View { snapshot: self.replica.current(), confirmed }
    }

    /// Runs work on a small input at once, and on a large one off the async threads.
    pub async fn work<T>(
        &self,
        input_bytes: usize,
        work: impl FnOnce() -> T,
    ) -> Result<T, NodeError> {
        if input_bytes <= INLINE_BYTES { Ok(work()) } else { self.validations.run(work).await }
    }
}
