//! Where events are published, and the queues and bindings that bring them to consumers.

mod binding;
mod definition;
mod key_pattern;
mod key_set;
pub mod queues;

pub(crate) use definition::Address;
pub use definition::{Routing, Segment, dead_letter_days};
pub use key_pattern::{KeyPattern, Word};
pub use key_set::KeySet;
pub use queues::{MAX_KEY_BYTES, RESERVED_PREFIX, dead_letter_queue};
