//! Who may do what: roles, keys and callers.

mod api_key;
mod caller;
mod grant;
mod secret;

pub use api_key::{ApiKey, ApiKeys, SecretHash};
pub use caller::Caller;
pub use grant::{Grant, Role};
pub use secret::Secret;
