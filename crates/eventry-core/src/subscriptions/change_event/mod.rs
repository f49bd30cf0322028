//! The change events: what subscribers are told of a write. None holds a schema's text.

mod published;

use std::sync::Arc;

use eventry_schema::definition_differences;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantArray;
use uuid::Uuid;

pub use published::change_event_catalog;

use crate::{
    decide::Change,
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
            Self::TypeChanged { old, new } if announced(old, new).is_empty() => Topic::TypeChanged,
            Self::TypeChanged { .. } => Topic::TypeDeprecated,
            Self::TypeDeleted(_) => Topic::TypeDeleted,
        }
    }
}

/// The deprecations that are new, or have another sunset.
fn announced<'a>(old: &EventType, new: &'a EventType) -> Vec<&'a Deprecation> {
    let known = &old.definition.deprecations;
    let is_known = |it: &Deprecation| {
        known.iter().any(|was| (was.part(), was.sunset) == (it.part(), it.sunset))
    };
    new.definition.deprecations.iter().filter(|it| !is_known(it)).collect()
}

impl Announcement {
    pub fn cloud_event(&self, change: &Change, id: Uuid) -> Value {
        let (summary, mut data) = self.describe(&change.target);
        if let Some((name, version)) = &self.owner {
            (data["eventType"], data["eventVersion"]) = (json!(name), json!(version));
        }
        data["summary"] = summary.into();
        data["actor"] = json!(change.actor);
        data["sequence"] = change.sequence.into();
        let mut event = json!({
            "specversion": "1.0",
            "id": id,
            "source": "/eventry",
            "type": self.event.topic(),
            "subject": change.target,
            "time": change.time,
            "datacontenttype": "application/json",
        });
        event["data"] = data;
        event
    }

    /// A sentence for people, and the fields for programs.
    fn describe(&self, name: &str) -> (String, Value) {
        let of_type = |it: &EventType| {
            let (range, consumers) = (it.definition.versions, &it.definition.consumers);
            json!({"eventType": name, "versionRange": range, "consumers": consumers})
        };
        match &self.event {
            ChangeEvent::SchemaRegistered(version) => {
                let Version { number, schema, revision, .. } = &**version;
                let mut data = json!({
                    "subject": name, "version": number,
                    "schemaId": schema.id(), "schemaType": schema.content.format,
                });
                let Some(revision) = revision else {
                    return (format!("Version {number} of {name} is registered."), data);
                };
                data["revision"] = json!(revision);
                (format!("Revision {revision} of {name} is registered."), data)
            }
            ChangeEvent::SchemaDeleted { versions, deletion } => {
                let permanent = *deletion == Deletion::Permanent;
                let what = match &versions[..] {
                    [one] => format!("Version {one} of {name} is"),
                    many => format!("{} versions of {name} are", many.len()),
                };
                let summary =
                    format!("{what} deleted{}.", if permanent { " for good" } else { "" });
                (summary, json!({"subject": name, "versions": versions, "permanent": permanent}))
            }
            ChangeEvent::TypeDeclared(new) => {
                (format!("The event type {name} is declared."), of_type(new))
            }
            ChangeEvent::TypeDeleted(old) => {
                (format!("The event type {name} is deleted."), of_type(old))
            }
            ChangeEvent::TypeChanged { old, new } => {
                let changed = definition_differences(&old.definition, &new.definition);
                let changed: Vec<_> = changed.into_iter().map(|it| it.path).collect();
                let (mut data, announced) = (of_type(new), announced(old, new));
                data["changed"] = json!(changed);
                if announced.is_empty() {
                    return (format!("{name} has changed its {}.", changed.join(", ")), data);
                }
                data["deprecations"] = json!(announced);
                (deprecation_summary(new, &announced), data)
            }
        }
    }
}

fn deprecation_summary(of: &EventType, announced: &[&Deprecation]) -> String {
    let lines = announced.iter().map(|it| {
        let consumers: Vec<_> = of.consumers_of(it.part()).map(String::as_str).collect();
        let consumers =
            if consumers.is_empty() { "none declared".into() } else { consumers.join(", ") };
        // With many of each, whole lines would grow as their product.
        format!("Notice: {}. Consumers affected: {consumers:.500}.", it.notice(&of.name))
    });
    Vec::from_iter(lines).join("\n")
}
