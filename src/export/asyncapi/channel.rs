//! The channel and the message of one version of an event type.

use eventry_core::{
    events::{Envelope, EventType, EventVersion, Part, routing::Segment},
    registry::Version,
};
use eventry_schema::pointer::pointer_to;
use serde_json::{Map, Value, json};

use super::{Key, Section, event};

pub struct Channel<'a> {
    pub event_type: &'a EventType,
    pub version: EventVersion,
    pub key: Key,
}

impl<'a> Channel<'a> {
    pub fn new(event_type: &'a EventType, version: EventVersion) -> Self {
        Self { event_type, version, key: Key::channel(event_type, version) }
    }

    pub fn title(&self) -> String {
        self.event_type.subject(self.version)
    }

    pub fn to_json(&self, envelope: &Envelope) -> Value {
        let mut out = self.heading();
        let (mut address, mut parameters, mut is_expressible) = (String::new(), Map::new(), true);
        for segment in self.event_type.key_segments() {
            match segment {
                Segment::Text(text) => {
                    is_expressible &= !text.contains(['{', '}', '?', '#']);
                    address += text;
                }
                Segment::Field(field) => {
                    let key = Key::parameter(field).to_string();
                    address += &format!("{{{key}}}");
                    parameters.insert(key, parameter(field, envelope));
                }
            }
        }
        let address = self.version.append_to(&address);
        if is_expressible {
            out["address"] = address.into();
            if !parameters.is_empty() {
                out["parameters"] = parameters.into();
            }
        } else {
            // An address has no way to escape these characters.
            out["address"] = Value::Null;
            out["x-address"] = address.into();
        }

        out["messages"][&*self.key] = Section::Messages.reference(&self.key);
        if let Some(routing) = &self.event_type.definition.routing {
            out["bindings"]["amqp"] = json!({
                "is": "routingKey",
                "exchange": { "name": routing.exchange, "type": "topic", "durable": true },
                "bindingVersion": "0.3.0",
            });
        }
        out
    }

    pub fn message(&self, envelope: &Envelope, revision: Option<&Version>) -> Value {
        let mut out = self.heading();
        out["name"] = self.title().into();
        out["contentType"] = match envelope.is_cloudevents() {
            true => "application/cloudevents+json".into(),
            false => "application/json".into(),
        };
        let payload = revision.map(|_| Section::Schemas.reference(&self.key.payload()));
        out["payload"] = event::schema(self.event_type, self.version, envelope, payload);

        // AsyncAPI 3.0 has no `deprecated` for a message, only for its schema.
        let deprecations = &self.event_type.definition.deprecations;
        let covering = deprecations
            .iter()
            .filter(|deprecation| deprecation.covers(Part::Version(self.version)));
        if covering.clone().next().is_some() {
            out["payload"]["deprecated"] = true.into();
        }
        if let Some(sunset) = covering.filter_map(|deprecation| deprecation.sunset).min() {
            out["x-sunset"] = json!(sunset);
        }
        if let Some(revision) = revision {
            out["x-revision"] = json!(revision.revision);
            out["x-schema-id"] = json!(revision.schema.id());
        }
        out
    }

    /// The title, description and tags, which a channel and its message share.
    fn heading(&self) -> Value {
        let EventType { name, definition } = self.event_type;
        let mut out = json!({ "title": self.title() });
        let notices = (definition.deprecations.iter())
            .filter(|deprecation| deprecation.version.is_none_or(|version| version == self.version))
            .map(|deprecation| format!("**Deprecated:** {}.", deprecation.notice(name)));
        let paragraphs: Vec<_> = definition.description.iter().cloned().chain(notices).collect();
        if !paragraphs.is_empty() {
            out["description"] = paragraphs.join("\n\n").into();
        }
        if let Some(group) = &definition.group {
            out["tags"] = json!([{ "name": group }]);
        }
        out
    }
}

fn parameter(field: &str, envelope: &Envelope) -> Value {
    json!({
        "description": format!("The payload's `{field}`."),
        "location": format!("$message.payload#{}{}", envelope.layout().payload, pointer_to(field)),
    })
}
