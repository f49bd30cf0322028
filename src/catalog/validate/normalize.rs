//! Making a valid event ready to publish.

use jsonschema::{
    JsonType,
    json::{Node as _, Object},
};
use serde_json::value::{RawValue, to_raw_value};

use super::{ErrorCode, EventError, Generators, Verdict, identify::Identity, payload::Payload};
use crate::{
    catalog::{
        EventVersion,
        envelope::{FieldDefault, Generator},
        routing::{MAX_KEY_BYTES, Routing, Segment},
    },
    schema::{
        json::{Document, Node, text_of},
        pointer::pointer_to,
    },
};

pub(super) fn normalize<'a>(
    event: Node<'_>,
    identity: &Identity<'a>,
    version: EventVersion,
    generators: Generators,
    verdict: &mut Verdict<'a>,
) {
    if let Some(routing) = &identity.event_type.definition.routing {
        match routing_key(event, identity, routing, version) {
            Ok(key) => {
                (verdict.exchange, verdict.routing_key) = (Some(&*routing.exchange), Some(key))
            }
            Err(error) => return verdict.reject(error),
        }
    }
    verdict.event = completed(event, identity, generators);
}

/// The event with its alias resolved and its envelope's defaults filled in.
fn completed(
    event: Node<'_>,
    identity: &Identity,
    generators: Generators,
) -> Option<Box<RawValue>> {
    let mut text = RawValue::from_string(text_of(event).to_owned()).ok()?;
    if identity.alias.is_some() {
        let mut name = identity.event_type.name.to_string();
        name.extend(identity.suffix.map(|version| format!(".v{version}")));
        text = identity.pointer.set(&text, &to_raw_value(&name).ok()?).unwrap_or(text);
    }
    for (pointer, default) in &identity.envelope.definition.defaults {
        if pointer.find(event).is_none_or(|value| value.is_null())
            && let Some(value) = default_value(default, &text, generators)
        {
            text = pointer.set(&text, &value).unwrap_or(text);
        }
    }
    Some(text)
}

fn default_value(
    default: &FieldDefault,
    event: &RawValue,
    generators: Generators,
) -> Option<Box<RawValue>> {
    let value = match default {
        FieldDefault::Value(value) => to_raw_value(value),
        FieldDefault::Generate(Generator::Uuid) => to_raw_value(&(generators.uuid)()),
        FieldDefault::Generate(Generator::Now) => to_raw_value(&format!("{:.3}", generators.now)),
        FieldDefault::Copy(from) => {
            // Read from the event so far, so that a default can copy an earlier one.
            let document = Document::parse(event.get().as_bytes()).ok()?;
            RawValue::from_string(text_of(from.find(document.root())?).to_owned())
        }
    };
    value.ok()
}

fn routing_key(
    event: Node<'_>,
    identity: &Identity,
    routing: &Routing,
    version: EventVersion,
) -> Result<String, EventError> {
    let base = identity.envelope.layout.payload.as_str();
    let payload = Payload::of(event, identity.envelope);
    let decoded = match &payload {
        Payload::Encoded(Ok(bytes)) => Document::parse(bytes).ok(),
        _ => None,
    };
    let payload = match payload {
        Payload::Inline(payload) => Some(payload),
        _ => decoded.as_ref().map(Document::root),
    };

    let mut key = String::new();
    for segment in routing.segments(&identity.event_type.name) {
        match segment {
            Segment::Text(text) => key += text,
            Segment::Field(field) => {
                key += &word(payload, field).map_err(|fault| {
                    let path = format!("{base}{}", pointer_to(field));
                    let message = format!("the routing key needs {field}, which {fault}");
                    EventError::new(ErrorCode::Routing, path, message)
                })?;
            }
        }
    }
    let key = version.append_to(&key);
    if key.len() > MAX_KEY_BYTES {
        let message = format!("the routing key has {} bytes, over {MAX_KEY_BYTES}", key.len());
        return Err(EventError::new(ErrorCode::Routing, base, message));
    }
    Ok(key)
}

/// A field's value as one word of a routing key, or why it is none.
fn word(payload: Option<Node<'_>>, field: &str) -> Result<String, &'static str> {
    let value = payload.and_then(|payload| payload.as_object()?.get(&field.to_owned()));
    let value = value.filter(|value| !value.is_null()).ok_or("is missing")?;
    if matches!(value.json_type(), JsonType::Object | JsonType::Array) {
        return Err("is not a single value");
    }
    let word = value.as_string().unwrap_or_else(|| text_of(value).into());
    if word.is_empty() {
        Err("is empty")
    } else if word.contains('.') {
        Err("has a dot, so that no binding would match")
    } else {
        Ok(word.into_owned())
    }
}
