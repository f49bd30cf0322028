//! Who may do what: roles, keys and callers.

mod caller;
mod secret;

pub use caller::{ApiKey, Caller, Grant, Role, SecretHash};
pub use secret::Secret;
