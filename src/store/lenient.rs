//! Reading the JSON documents in rows, which a later release may have written.
//!
//! The types refuse unknown fields, as input needs, so those are taken out here. An unknown value
//! gets a fallback where a safe one exists, and otherwise makes its row unreadable.

use std::sync::Arc;

use eventry_core::{
    access::{ApiKey, Role},
    events::{Envelope, EventType, FieldDefault},
    registry::{Config, Subject},
    subscriptions::{Subscription, Topic, WebhookFormat},
};
use eventry_schema::{Level, Policy};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use serde_path_to_error::Segment;

/// Why a row cannot be read. It quotes no value, which may be a secret.
pub(super) type RowError = String;

pub(super) fn parse(text: &str) -> Result<Value, RowError> {
    serde_json::from_str(text).map_err(|_| "it is not JSON".to_owned())
}

/// An unknown level or policy is taken for the strictest, so that no break gets through.
pub(super) fn config(mut document: Value) -> Result<Config, RowError> {
    replace_unknown::<Level>(&mut document, "/compatibility", json!(Level::FullTransitive));
    replace_unknown::<Policy>(&mut document, "/compatibilityPolicy", json!(Policy::Strict));
    read(document)
}

/// A key with an unknown role may only read.
pub(super) fn api_key(mut document: Value) -> Result<ApiKey, RowError> {
    replace_unknown::<Role>(&mut document, "/grant/role", json!(Role::Reader));
    read(document)
}

/// A subscription in an unknown format still has its events queued, for newer nodes to deliver.
pub(super) fn subscription(
    name: Arc<str>,
    queue: Arc<str>,
    mut document: Value,
) -> Result<Subscription, RowError> {
    if let Some(Value::Array(topics)) = document.get_mut("events") {
        topics.retain(is_known::<Topic>);
    }
    let has_unknown_format =
        replace_unknown::<WebhookFormat>(&mut document, "/format", Value::Null);
    let mut subscription = Subscription::stored(name, queue, read(document)?)?;
    if has_unknown_format {
        subscription.destination = None;
    }
    Ok(subscription)
}

/// A default of an unknown kind is not filled in.
pub(super) fn envelope(name: &str, mut document: Value) -> Result<Envelope, RowError> {
    if let Some(Value::Object(defaults)) = document.get_mut("defaults") {
        defaults.retain(|_, default| is_known::<FieldDefault>(default));
    }
    Envelope::stored(name, read(document)?).map_err(|refusal| refusal.to_string())
}

/// A routing without an exchange is for another kind of broker.
pub(super) fn event_type(name: Subject, mut document: Value) -> Result<EventType, RowError> {
    if let Some(routing) = document.get_mut("routing")
        && routing["exchange"].is_null()
    {
        *routing = Value::Null;
    }
    Ok(EventType { name, definition: read(document)? })
}

/// Deserializes a document, and ignores unknown fields at any depth.
pub(super) fn read<T: DeserializeOwned>(mut document: Value) -> Result<T, RowError> {
    loop {
        let error = match serde_path_to_error::deserialize(&document) {
            Ok(read) => return Ok(read),
            Err(error) => error,
        };
        let path: Vec<_> = error.path().iter().collect();
        let is_unknown_field = error.inner().to_string().starts_with("unknown field");
        if !(is_unknown_field && remove_field(&mut document, &path)) {
            return Err(format!("what it has at `{}` is not understood", error.path()));
        }
    }
}

/// Removes the field at a path, and says whether it was there. In a list it is removed from every
/// element at once, so that a long list takes only one more pass.
fn remove_field(document: &mut Value, path: &[&Segment]) -> bool {
    match (document, path) {
        (Value::Object(fields), [Segment::Map { key }]) => fields.shift_remove(key).is_some(),
        (
            Value::Object(fields),
            [Segment::Map { key } | Segment::Enum { variant: key }, rest @ ..],
        ) => fields.get_mut(key).is_some_and(|field| remove_field(field, rest)),
        (Value::Array(elements), [Segment::Seq { .. }, rest @ ..]) => elements
            .iter_mut()
            .fold(false, |removed, element| remove_field(element, rest) | removed),
        _ => false,
    }
}

/// Replaces the value at a pointer if it is no `T`, and says whether it did.
fn replace_unknown<T: DeserializeOwned>(document: &mut Value, at: &str, fallback: Value) -> bool {
    let unknown = document.pointer_mut(at).filter(|value| !is_known::<Option<T>>(value));
    unknown.map(|value| *value = fallback).is_some()
}

fn is_known<T: DeserializeOwned>(value: &Value) -> bool {
    T::deserialize(value).is_ok()
}
