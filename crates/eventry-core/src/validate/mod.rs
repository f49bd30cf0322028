//! The verdict on an event or a bare payload.
//!
//! A program keeps a [`State`](crate::State) and one [`SchemaCache`], and makes a [`Validator`]
//! from them for each request. That works on any thread with a stack of 1 MiB, for any payload.

mod bare;
mod batch;
mod binary;
mod event;
mod identify;
mod last_schema;
mod meter;
mod normalize;
mod options;
mod payload;
mod schema_cache;
mod validator;
mod verdict;

pub use bare::BarePayload;
pub use batch::{BatchFormat, BatchVerdict, read_event};
pub use binary::BinaryEvent;
pub use options::{DEFAULT_MAX_ERRORS, DEFAULT_MAX_EVENT_BYTES, Generators, Options};
pub use schema_cache::SchemaCache;
pub use validator::Validator;
pub use verdict::{ErrorCode, EventError, Outcome, Verdict};
