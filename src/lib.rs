//! Eventry, a schema registry for events. `docs/architecture.md` is the guide to these modules.

pub mod schema;
