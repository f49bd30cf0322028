//! Delivers what is in an outbox to a webhook or a broker, at least once.
//!
//! The server runs a [`Dispatcher`] for each subscription. A service can run one on its own outbox.

pub mod amqp;
mod dispatcher;
mod stream;
mod subscriptions;
mod target;
mod webhook;

pub use dispatcher::{Dispatcher, Policy, backoff};
pub use subscriptions::serve;
pub use target::Target;
