//! Eventry's model, the decision on every write, and the verdict on every event.
//!
//! It does no I/O, reads no clock and holds no global state, so the server, the offline commands and
//! a program that embeds it all give the same answers.

pub mod access;
pub mod decide;
mod decision_error;
pub mod definition;
pub mod events;
mod later_release;
mod limit;
mod refusal;
pub mod registry;
mod request_fault;
mod sized_cache;
mod state;
pub mod subscriptions;
pub mod validate;
mod version_suffix;

pub use decision_error::{Catch, DecisionError, DecisionResult, NeedsSlowCheck};
pub use limit::Limit;
pub use refusal::Refusal;
pub use request_fault::{ReadError, RequestFault};
pub use sized_cache::SizedCache;
pub use state::{Key, State};
