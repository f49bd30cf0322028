//! A change event as the CloudEvent that subscribers receive.

use super::{Announcement, ChangeEvent, new_deprecations};
use crate::{
    decide::Change,
    events::{Deprecation, EventType},
    registry::{Deletion, Version},
};
use eventry_schema::definition_differences;
use serde_json::{Value, json};
use uuid::Uuid;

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
        let of_type = |event_type: &EventType| {
            let (range, consumers) =
                (event_type.definition.versions, &event_type.definition.consumers);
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
                let changed: Vec<_> =
                    changed.into_iter().map(|difference| difference.path).collect();
                let (mut data, announced) = (of_type(new), new_deprecations(old, new));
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
    let lines = announced.iter().map(|deprecation| {
        let consumers: Vec<_> = of.consumers_of(deprecation.part()).map(String::as_str).collect();
        let consumers =
            if consumers.is_empty() { "none declared".into() } else { consumers.join(", ") };
        // With many of each, whole lines would grow as their product.
        format!("Notice: {}. Consumers affected: {consumers:.500}.", deprecation.notice(&of.name))
    });
    Vec::from_iter(lines).join("\n")
}
