//! The change events: what subscribers are told of a write. None holds a schema's text.

mod cloud_event;
mod published;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::VariantArray;

pub use published::change_event_catalog;

use crate::{
    events::{Deprecation, EventType, EventVersion},
    registry::{Deletion, Subject, Version, VersionNumber},
};

/// The CloudEvents `type` of a change event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, VariantArray)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = ChangeEventType))]
pub enum Topic {
    #[serde(rename = "eventry.schema.registered")]
    SchemaRegistered,
    #[serde(rename = "eventry.schema.deleted")]
    SchemaDeleted,
    #[serde(rename = "eventry.event_type.declared")]
    TypeDeclared,
    #[serde(rename = "eventry.event_type.changed")]
    TypeChanged,
    #[serde(rename = "eventry.event_type.deprecated")]
    TypeDeprecated,
    #[serde(rename = "eventry.event_type.deleted")]
    TypeDeleted,
}

impl Topic {
    pub fn name(self) -> String {
        json!(self).as_str().expect("it is a name").to_owned()
    }
}

/// What a write did, as far as subscribers care.
#[derive(Clone, Debug)]
pub enum ChangeEvent {
    SchemaRegistered(Arc<Version>),
    SchemaDeleted { versions: Vec<VersionNumber>, deletion: Deletion },
    TypeDeclared(Arc<EventType>),
    TypeChanged { old: Arc<EventType>, new: Arc<EventType> },
    TypeDeleted(Arc<EventType>),
}

/// A change event, and the queues of those who subscribed to it when it happened.
#[derive(Clone, Debug)]
pub struct Announcement {
    pub event: ChangeEvent,
    /// The event type and version that the subject belongs to.
    pub owner: Option<(Subject, EventVersion)>,
    pub queues: Vec<Arc<str>>,
}

impl ChangeEvent {
    pub fn topic(&self) -> Topic {
        match self {
            Self::SchemaRegistered(_) => Topic::SchemaRegistered,
            Self::SchemaDeleted { .. } => Topic::SchemaDeleted,
            Self::TypeDeclared(_) => Topic::TypeDeclared,
            Self::TypeChanged { old, new } if new_deprecations(old, new).is_empty() => {
                Topic::TypeChanged
            }
            Self::TypeChanged { .. } => Topic::TypeDeprecated,
            Self::TypeDeleted(_) => Topic::TypeDeleted,
        }
    }
}

/// The deprecations that are new, or have another sunset.
fn new_deprecations<'a>(old: &EventType, new: &'a EventType) -> Vec<&'a Deprecation> {
    let known = &old.definition.deprecations;
    let is_known = |deprecation: &Deprecation| {
        known.iter().any(|was| (was.part(), was.sunset) == (deprecation.part(), deprecation.sunset))
    };
    new.definition.deprecations.iter().filter(|deprecation| !is_known(deprecation)).collect()
}
