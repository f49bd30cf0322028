//! Event types and envelopes: their versions, revisions, deprecations, consumers and routing.

mod catalog;
mod deprecation;
mod envelope;
mod event_type;
mod example;
mod pointer;
mod reading;
mod revision;
pub mod routing;
mod versions;

pub use catalog::Catalog;
pub use deprecation::{Deprecation, Part};
pub use envelope::{CLOUDEVENTS, Envelope, EnvelopeDefinition, FieldDefault, Generator};
pub use event_type::{EventType, EventTypeDefinition, TypeFilter, is_same_name};
pub use pointer::Pointer;
pub use reading::Reading;
pub use versions::{EventVersion, VersionRange};
