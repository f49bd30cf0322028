//! The change events as event types, with their schemas.

use eventry_schema::Format;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::Topic;
use crate::decide::{Bundle, BundledDefinition, BundledSchema};

/// A catalog that any registry can apply.
pub fn change_event_catalog() -> Bundle {
    let fields: Value = serde_json::from_str(include_str!("fields.json")).expect("it is JSON");
    let mut bundle = Bundle::default();
    for topic in Topic::VARIANTS {
        let (description, required, optional) = contents(*topic);
        let required = [required, &["summary", "actor", "sequence"]].concat();
        let declare = |name: &&str| ((*name).to_owned(), fields[name].clone());
        let properties: Map<_, _> = required.iter().chain(optional).map(declare).collect();
        let schema = json!({"type": "object", "required": required, "properties": properties});
        bundle.event_types.push(BundledDefinition {
            name: topic.name(),
            file: None,
            definition: json!({"description": description, "publisher": "Eventry"}),
        });
        bundle.schemas.push(BundledSchema {
            subject: topic.name(),
            file: None,
            schema_type: Format::Json,
            schema: schema.to_string().into(),
            references: Vec::new(),
        });
    }
    bundle
}

/// What an event means, the fields that it always has, and those that it may have.
fn contents(topic: Topic) -> (&'static str, &'static [&'static str], &'static [&'static str]) {
    match topic {
        Topic::SchemaRegistered => (
            "A subject has a new version.",
            &["subject", "version", "schemaId", "schemaType"],
            &["eventType", "eventVersion", "revision"],
        ),
        Topic::SchemaDeleted => (
            "Versions of a subject were deleted.",
            &["subject", "versions", "permanent"],
            &["eventType", "eventVersion"],
        ),
        Topic::TypeDeclared => {
            ("There is a new event type.", &["eventType", "versionRange", "consumers"], &[])
        }
        Topic::TypeChanged => (
            "An event type's definition changed, with no new deprecation.",
            &["eventType", "versionRange", "consumers", "changed"],
            &[],
        ),
        Topic::TypeDeprecated => (
            "An event type has a new deprecation, or one has another sunset.",
            &["eventType", "versionRange", "consumers", "changed", "deprecations"],
            &[],
        ),
        Topic::TypeDeleted => {
            ("An event type was deleted.", &["eventType", "versionRange", "consumers"], &[])
        }
    }
}
