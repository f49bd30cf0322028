//! Eventry, a schema registry for events. `docs/architecture.md` is the guide to these modules.

pub mod catalog;
pub mod cli;
pub mod http;
pub mod node;
pub mod outbox;
pub mod registry;
pub mod schema;
pub mod store;
