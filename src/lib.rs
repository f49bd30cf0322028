//! Eventry, a schema registry for events. `docs/architecture.md` is the guide to these modules.

pub mod brokers;
pub mod cli;
pub mod export;
pub mod http;
pub mod node;
pub mod outbox;
pub mod store;
