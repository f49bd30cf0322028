//! Checks the canonical JSON mapping. The JSON parser has already bounded the depth.

use std::collections::HashSet;

use base64::{
    Engine,
    engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT},
};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value};

use super::{Report, Step};
use crate::schema::json::{Node, text_of};

pub fn check(report: &mut Report<'_>, message: &MessageDescriptor, node: Node<'_>) {
    match serde_json::from_str(text_of(node)) {
        Ok(value) => single(report, &Kind::Message(message.clone()), &value),
        Err(error) => report.add("encoding", error.to_string()),
    }
}

fn members(report: &mut Report<'_>, message: &MessageDescriptor, object: &Map<String, Value>) {
    let mut present = HashSet::new();
    let mut oneofs = HashSet::new();
    for (key, value) in object {
        let declared =
            message.get_field_by_json_name(key).or_else(|| message.get_field_by_name(key));
        let Some(field) = declared else {
            if !key.starts_with('[') || message.get_extension_by_json_name(key).is_none() {
                report.undeclared(message, key);
            }
            continue;
        };
        if value.is_null() || report.is_full() {
            continue;
        }
        report.within(Step::Key(key.clone()), |report| {
            if !present.insert(field.number()) {
                report.add("duplicate", "the field is given under both of its names");
            } else if field
                .containing_oneof()
                .is_some_and(|it| !oneofs.insert(it.name().to_owned()))
            {
                report.add("oneof", "another field of the same oneof is already set");
            }
            member(report, &field, value);
        });
    }
    report.require(message, &present);
}

fn member(report: &mut Report<'_>, field: &FieldDescriptor, value: &Value) {
    match (field.kind(), value) {
        (Kind::Message(entry), Value::Object(map)) if field.is_map() => {
            let (keys, values) =
                (entry.map_entry_key_field().kind(), entry.map_entry_value_field().kind());
            for (key, value) in map {
                let fits = match keys {
                    Kind::Bool => key.parse::<bool>().is_ok(),
                    _ => fits(&keys, &key.as_str().into()),
                };
                report.within(Step::Key(key.clone()), |report| {
                    if !fits {
                        report.add("type", format!("the key is not a valid `{keys:?}`"));
                    }
                    single(report, &values, value);
                });
            }
        }
        _ if field.is_map() => report.add("type", "expected an object"),
        (kind, Value::Array(items)) if field.is_list() => {
            for (index, item) in items.iter().enumerate() {
                report.within(Step::Index(index), |report| single(report, &kind, item));
            }
        }
        _ if field.is_list() => report.add("type", "expected an array"),
        (kind, _) => single(report, &kind, value),
    }
}

fn single(report: &mut Report<'_>, kind: &Kind, value: &Value) {
    match (kind, value) {
        (Kind::Message(message), Value::Object(object))
            if fits_well_known(message, value).is_none() =>
        {
            members(report, message, object);
        }
        _ if fits(kind, value) => {}
        (Kind::Enum(declared), _) => {
            report.add("enum", format!("expected a value of `{}`", declared.name()))
        }
        _ => report.add("type", format!("expected a valid `{kind:?}`")),
    }
}

fn fits(kind: &Kind, value: &Value) -> bool {
    match kind {
        Kind::Bool => value.is_boolean(),
        Kind::String => value.is_string(),
        Kind::Bytes => value.as_str().is_some_and(|text| {
            STANDARD_PAD_INDIFFERENT.decode(text).is_ok()
                || URL_SAFE_PAD_INDIFFERENT.decode(text).is_ok()
        }),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => is_integer::<i32>(value),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => is_integer::<i64>(value),
        Kind::Uint32 | Kind::Fixed32 => is_integer::<u32>(value),
        Kind::Uint64 | Kind::Fixed64 => is_integer::<u64>(value),
        Kind::Float | Kind::Double
            if matches!(value.as_str(), Some("NaN" | "Infinity" | "-Infinity")) =>
        {
            true
        }
        Kind::Float => number(value).is_some_and(|it| (it as f32).is_finite()),
        Kind::Double => number(value).is_some_and(f64::is_finite),
        Kind::Enum(declared) => match value {
            Value::String(name) => declared.get_value_by_name(name).is_some(),
            Value::Null => declared.full_name() == "google.protobuf.NullValue",
            _ => is_integer::<i32>(value),
        },
        Kind::Message(message) => fits_well_known(message, value).unwrap_or(false),
    }
}

/// None for a message that has no JSON form of its own.
fn fits_well_known(message: &MessageDescriptor, value: &Value) -> Option<bool> {
    Some(match message.full_name().strip_prefix("google.protobuf.")? {
        "Value" => true,
        "Struct" => value.is_object(),
        "ListValue" => value.is_array(),
        // What it holds is seldom among the schema's imports.
        "Any" => value
            .as_object()
            .is_some_and(|it| it.is_empty() || it.get("@type").is_some_and(Value::is_string)),
        "Timestamp" | "Duration" | "FieldMask" => {
            DynamicMessage::deserialize(message.clone(), value).is_ok()
        }
        wrapper if wrapper.ends_with("Value") => {
            let kind = message.get_field_by_name("value")?.kind();
            kind.as_message().is_none() && fits(&kind, value)
        }
        _ => return None,
    })
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn is_integer<T: TryFrom<i128>>(value: &Value) -> bool {
    let exact = match value {
        Value::Number(number) => number.as_i128(),
        _ => value.as_str().and_then(|text| text.parse().ok()),
    };
    let whole = || number(value).filter(|it| it.fract() == 0.0).map(|it| it as i128);
    exact.or_else(whole).is_some_and(|it| T::try_from(it).is_ok())
}
