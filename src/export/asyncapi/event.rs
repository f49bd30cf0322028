//! The schema of a whole event: its envelope, with the type, version and payload at their pointers.

use eventry_core::events::{Envelope, EventType, EventVersion, Pointer};
use eventry_schema::json::draft7::set_property;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Key, Section};

pub fn schema(
    event_type: &EventType,
    version: EventVersion,
    envelope: &Envelope,
    payload: Option<Value>,
) -> Value {
    let layout = envelope.layout();
    let aliases = event_type.definition.aliases.iter().map(String::as_str);
    let spell = |name: &str| match layout.version {
        Some(_) => name.to_owned(),
        None => version.append_to(name),
    };
    let names: Vec<_> = [&*event_type.name].into_iter().chain(aliases).map(spell).collect();
    let name = match &names[..] {
        [name] => json!({ "const": name }),
        names => json!({ "enum": names }),
    };

    let mut event = SchemaNode::default();
    event.require(&layout.r#type, name);
    match (&layout.version, version) {
        (None, _) => {}
        (Some(pointer), EventVersion::FIRST) => event.allow(pointer, json!({ "enum": [1, null] })),
        (Some(pointer), later) => event.require(pointer, json!({ "const": later })),
    }
    if let Some(payload) = payload {
        event.require(&layout.payload, payload);
    }
    json!({ "allOf": [Section::Schemas.reference(&Key::envelope(envelope)), event.into_schema()] })
}

/// What is asked of one value in an event. Pointers may share a start, or lead through each other.
#[derive(Default)]
struct SchemaNode<'a> {
    is_required: bool,
    schemas: Vec<Value>,
    members: IndexMap<&'a str, Self>,
}

impl<'a> SchemaNode<'a> {
    fn allow(&mut self, pointer: &'a Pointer, schema: Value) {
        let node = pointer.keys().iter().fold(self, |node, key| node.member(key));
        node.schemas.push(schema);
    }

    fn require(&mut self, pointer: &'a Pointer, schema: Value) {
        let mut node = self;
        for key in pointer.keys() {
            node = node.member(key);
            node.is_required = true;
        }
        node.schemas.push(schema);
    }

    fn member(&mut self, key: &'a str) -> &mut Self {
        self.members.entry(key).or_default()
    }

    fn into_schema(self) -> Value {
        let Self { mut schemas, members, .. } = self;
        if !members.is_empty() {
            let mut object = json!({});
            let required = members.iter().filter(|(_, member)| member.is_required);
            let required: Vec<_> = required.map(|(key, _)| *key).collect();
            // A number in a pointer may also be an index into an array.
            if required.iter().any(|key| key.parse::<usize>().is_err()) {
                object["type"] = "object".into();
            }
            object["required"] = required.into();
            for (key, member) in members {
                set_property(&mut object, key, member.into_schema());
            }
            schemas.push(object);
        }
        if schemas.len() == 1 { schemas.remove(0) } else { json!({ "allOf": schemas }) }
    }
}
