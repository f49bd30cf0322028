use std::sync::Arc;

use eventry_core::{ReadError, Refusal, RequestFault};
use uuid::Uuid;

/// What is wrong between a node and its database.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trouble {
    /// An outage. Reads and validation go on from memory.
    #[error("The database cannot be reached: {0}.")]
    Unreachable(Arc<str>),
    /// Reads go on as usual.
    #[error("The database takes no writes: {0}.")]
    WritesRefused(Arc<str>),
    /// The database answers, so others may be changing what this node holds, or revoking its keys.
    #[error("This node is out of service, because it cannot follow the database: {0}.")]
    CannotFollow(Arc<str>),
}

impl Trouble {
    /// Whether the node must leave all requests to others.
    pub fn ends_service(&self) -> bool {
        matches!(self, Self::CannotFollow(_))
    }
}

/// Why a node gives no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NodeError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Fault(#[from] RequestFault),
    #[error(
        "The database cannot be reached. If this was a write, it may have been stored. Try again."
    )]
    Unavailable,
    #[error(transparent)]
    OutOfService(Trouble),
    #[error(transparent)]
    Unwritable(Trouble),
    #[error("Too many requests are waiting (--max-waiting). Try again shortly.")]
    Overloaded,
    #[error("The server failed. Its log has the cause under the id {0}.")]
    Internal(Uuid),
}

impl From<ReadError> for NodeError {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Refused(refusal) => Self::Refused(refusal),
            ReadError::Fault(fault) => Self::Fault(fault),
        }
    }
}

impl NodeError {
    /// Logs the cause, which is not for callers, under an id that is.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        let id = Uuid::new_v4();
        tracing::error!(%id, %cause, "a request failed");
        Self::Internal(id)
    }
}
