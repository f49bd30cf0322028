//! Event types and envelopes on top of the registry: the decision on every write, and the verdict
//! on an event. It does no I/O and reads no clock.

mod access;
mod asyncapi;
mod bundle;
mod change;
mod decide;
mod definition;
mod deprecation;
mod envelope;
mod event_type;
mod example;
mod later_release;
mod news;
mod partly_known;
mod plan;
mod pointer;
mod reading;
mod refusal;
mod revision;
mod routing;
mod secret;
mod state;
mod subscription;
pub mod topology;
mod unique_fields;
pub mod validate;
mod versions;

pub use access::{ApiKey, Caller, Grant, Role, SecretHash};
pub use bundle::{Bundle, BundledDefinition, BundledExample, BundledReference, BundledSchema};
pub use change::{Action, Change};
pub use decide::{
    AdminAccess, Against, Force, Judgement, Registered, Saved, Settings, Transaction,
};
pub use definition::{ANSWER_FIELDS, Definition};
pub use deprecation::Deprecation;
pub use envelope::{CLOUDEVENTS, Envelope, EnvelopeDefinition, FieldDefault};
pub use event_type::{EventType, EventTypeDefinition, TypeFilter, is_same_name};
pub use news::{Announcement, News, Topic, change_event_catalog};
pub use plan::{Cause, Item, ItemKind, Obstacle, Plan, PlannedChange, Status};
pub use reading::Reading;
pub use refusal::{Refusal, Unreadable};
pub use secret::Secret;
pub use state::{Catalog, Key, State};
pub use subscription::{Destination, Subscription, SubscriptionDefinition, WebhookFormat};
pub use unique_fields::{UniqueFields, refuse_repeated_fields};
pub use versions::{EventVersion, VersionRange};
