use tokio::sync::oneshot;

use super::NodeError;

/// The way back to a request from the thread that works on it.
pub(super) struct Responder<T>(oneshot::Sender<Result<T, NodeError>>);

impl<T> Responder<T> {
    /// With the answer, for the request to wait for.
    pub fn new() -> (Self, impl Future<Output = Result<T, NodeError>>) {
        let (sender, answer) = oneshot::channel();
        (Self(sender), async {
            answer.await.map_err(|_| NodeError::internal("a worker panicked"))?
        })
    }

    pub fn is_awaited(&self) -> bool {
        !self.0.is_closed()
    }

    /// It does not matter if the request has gone.
    pub fn send(self, answer: Result<T, NodeError>) {
        self.0.send(answer).ok();
    }
}
