//! How one attempt to deliver an event can end.

use std::time::Duration;

/// How long a webhook may take over one request, or a broker over one batch.
pub(super) const DELIVERY_TIMEOUT: Duration = Duration::from_secs(15);

/// The receiver's id for a message, or why the receiver did not take it.
pub(super) type DeliveryResult = Result<String, DeliveryError>;

#[derive(Clone)]
pub(super) struct DeliveryError {
    /// It is stored and logged, so it quotes no URL, which may hold a password.
    pub cause: String,
    pub retry: Retry,
}

/// When the receiver may be asked again to take a message.
#[derive(Clone, Copy)]
pub(super) enum Retry {
    NotBefore(Duration),
    Never,
}

impl DeliveryError {
    /// An error after which the message is tried again with the usual backoff.
    pub fn transient(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry: Retry::NotBefore(Duration::ZERO) }
    }
}
