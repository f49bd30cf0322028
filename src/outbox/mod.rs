//! Delivers what is in an outbox to a webhook or a broker, at least once.
//!
//! The server runs a [`Dispatcher`] for each subscription. A service can run one on its own outbox.

mod attempt;
mod backoff;
mod dispatcher;
mod subscriptions;
mod target;
mod webhook;

pub use backoff::backoff;
pub use dispatcher::{DeliveryPolicy, Dispatcher};
pub use subscriptions::run_dispatchers;
pub use target::Target;
