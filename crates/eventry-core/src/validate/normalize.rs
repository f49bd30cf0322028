//! Making a valid event ready to publish.

use std::fmt::Display;

use eventry_schema::{
    Warning,
    json::{Document, Node, NotJson, text_of},
    pointer::pointer_to,
};
use jsonschema::{
    JsonType,
    json::{Node as _, Object},
};
use serde_json::value::{RawValue, to_raw_value};

use super::{
    ErrorCode, EventError, Generators, Validator, Verdict, identify::ResolvedType,
    payload::PayloadLocation,
};
use crate::{
    Refusal,
    events::{
        EventVersion, FieldDefault, Generator, Pointer,
        routing::{MAX_KEY_BYTES, Routing, Segment},
    },
};

impl<'a> Validator<'a> {
    /// Puts into the verdict on a valid event what to publish and where, or why there is nothing.
    pub(super) fn normalize(
        &self,
        sent: Node<'_>,
        resolved: &ResolvedType<'a>,
        version: EventVersion,
        generators: Generators,
        verdict: &mut Verdict<'a>,
    ) -> Result<(), Refusal> {
        // Each default reads and writes the whole event.
        if !self.meter.allows(resolved.envelope.definition.defaults.len() * text_of(sent).len() / 4)
        {
            return Ok(());
        }
        let text = match completed(sent, resolved, generators, &mut verdict.warnings) {
            Ok(text) => text,
            Err(fault) => {
                verdict.reject(once_normalized(ErrorCode::Envelope, "", fault));
                return Ok(());
            }
        };
        let document = (text.get() != text_of(sent)).then(|| parse(&text)).transpose();
        match document {
            Ok(None) => route(sent, resolved, version, verdict),
            Ok(Some(document)) => {
                self.check_again(document.root(), resolved, version, verdict)?;
                route(document.root(), resolved, version, verdict);
            }
            Err(fault) => verdict.reject(once_normalized(ErrorCode::Envelope, "", fault)),
        }
        verdict.event = verdict.valid.then_some(text);
        Ok(())
    }

    /// Checks the completed event, because a default, or the name in place of an alias, can make it
    /// invalid or change its version.
    fn check_again(
        &self,
        completed: Node<'_>,
        resolved: &ResolvedType<'a>,
        version: EventVersion,
        verdict: &mut Verdict<'a>,
    ) -> Result<(), Refusal> {
        let again = self.check_event(completed, None)?;
        if let Some(other) = again.version.filter(|other| *other != version) {
            let layout = &resolved.envelope.layout;
            let path = layout.version.as_ref().unwrap_or(resolved.pointer).as_str();
            let fault = format!("it would be of version {other}, and was sent as {version}");
            verdict.reject(once_normalized(ErrorCode::UnsupportedVersion, path, fault));
            return Ok(());
        }
        verdict.truncated |= again.truncated;
        for EventError { code, path, keyword, message } in again.errors {
            verdict.reject(EventError { keyword, ..once_normalized(code, &path, message) });
        }
        Ok(())
    }
}

fn once_normalized(code: ErrorCode, path: &str, fault: impl Display) -> EventError {
    EventError::new(code, path, format!("once the event is normalized: {fault}"))
}

fn parse(event: &RawValue) -> Result<Document<'_>, NotJson> {
    Document::parse(event.get().as_bytes())
}

/// The event with its alias resolved and its envelope's defaults filled in. Each default meets the
/// event as the earlier ones left it, so that it can copy them and never overwrites them.
fn completed(
    sent: Node<'_>,
    resolved: &ResolvedType,
    generators: Generators,
    warnings: &mut Vec<Warning>,
) -> Result<Box<RawValue>, NotJson> {
    let mut text = RawValue::from_string(text_of(sent).to_owned())?;
    let mut put = |text: &mut Box<RawValue>, at: &Pointer, value: &RawValue| {
        if let Some(changed) = at.set(text, value) {
            *text = changed;
        } else {
            let message = format!("{at} is not filled in, because another value is in its way");
            warnings.push(Warning::new("default_skipped", message));
        }
    };
    if resolved.alias.is_some() {
        let mut name = resolved.event_type.name.to_string();
        name.extend(resolved.suffix.map(|version| format!(".v{version}")));
        put(&mut text, resolved.pointer, &to_raw_value(&name)?);
    }
    for (at, default) in &resolved.envelope.definition.defaults {
        if value_at(at, sent).is_some() {
            continue;
        }
        let value = default_value(at, default, parse(&text)?.root(), generators)?;
        if let Some(value) = value {
            put(&mut text, at, &value);
        }
    }
    Ok(text)
}

/// The value to fill in, unless the event has one there already or lacks the one to copy.
fn default_value(
    at: &Pointer,
    default: &FieldDefault,
    event: Node<'_>,
    generators: Generators,
) -> serde_json::Result<Option<Box<RawValue>>> {
    let value = match default {
        _ if value_at(at, event).is_some() => return Ok(None),
        FieldDefault::Value(value) => to_raw_value(value),
        FieldDefault::Generate(Generator::Uuid) => to_raw_value(&(generators.uuid)()),
        FieldDefault::Generate(Generator::Now) => to_raw_value(&format!("{:.3}", generators.now)),
        FieldDefault::Copy(from) => match value_at(from, event) {
            Some(value) => RawValue::from_string(text_of(value).to_owned()),
            None => return Ok(None),
        },
    };
    value.map(Some)
}

fn value_at<'n>(pointer: &Pointer, event: Node<'n>) -> Option<Node<'n>> {
    pointer.find(event).filter(|value| !value.is_null())
}

fn route<'a>(
    event: Node<'_>,
    resolved: &ResolvedType<'a>,
    version: EventVersion,
    verdict: &mut Verdict<'a>,
) {
    let routing = resolved.event_type.definition.routing.as_ref();
    let Some(routing) = routing.filter(|_| verdict.valid) else { return };
    match routing_key(event, resolved, routing, version) {
        Ok(key) => (verdict.exchange, verdict.routing_key) = (Some(&*routing.exchange), Some(key)),
        Err(error) => verdict.reject(error),
    }
}

fn routing_key(
    event: Node<'_>,
    resolved: &ResolvedType,
    routing: &Routing,
    version: EventVersion,
) -> Result<String, EventError> {
    let base = resolved.envelope.layout.payload.as_str();
    let payload = PayloadLocation::of(event, resolved.envelope);
    let decoded = match &payload {
        PayloadLocation::Encoded(Ok(bytes)) => Document::parse(bytes).ok(),
        _ => None,
    };
    let payload = match payload {
        PayloadLocation::Inline(payload) => Some(payload),
        _ => decoded.as_ref().map(Document::root),
    };

    let mut key = String::new();
    for segment in routing.segments(&resolved.event_type.name) {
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
