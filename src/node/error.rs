use uuid::Uuid;

use crate::catalog::Refusal;

/// Why a node gives no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NodeError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(
        "The database cannot be reached. If this was a write, it may have been stored. Try again."
    )]
    Unavailable,
    #[error("Too many requests are waiting (--max-waiting). Try again shortly.")]
    Overloaded,
    #[error("The server failed. Its log has the cause under the id {0}.")]
    Internal(Uuid),
}

impl NodeError {
    /// Logs the cause, which is not for callers, under an id that is.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        let id = Uuid::new_v4();
        tracing::error!(%id, %cause, "a request failed");
        Self::Internal(id)
    }
}
