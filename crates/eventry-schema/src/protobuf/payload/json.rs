//! Checks the canonical JSON mapping. The JSON parser has already bounded the depth.

use std::{borrow::Cow, collections::HashSet, str::FromStr};

use base64::{
    Engine,
    engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT},
};
use jsonschema::json::{Array as _, Node as _, Object as _};
use prost_reflect::{DynamicMessage, EnumDescriptor, ExtensionDescriptor, Kind, MessageDescriptor};
use serde_json::{Number, Value};

use super::report::{PathSegment, ViolationReport};
use crate::{
    json::{Decimal, Node, text_of},
    protobuf::repair,
};

pub fn check(report: &mut ViolationReport<'_>, message: &MessageDescriptor, value: Node<'_>) {
    check_value(report, &Kind::Message(message.clone()), value);
}

fn check_message(report: &mut ViolationReport<'_>, message: &MessageDescriptor, object: Node<'_>) {
    let mut present = HashSet::new();
    let mut oneofs = HashSet::new();
    for (key, value) in entries(object) {
        let declared =
            message.get_field_by_json_name(&key).or_else(|| message.get_field_by_name(&key));
        let Some(field) = declared else {
            match extension(message, &key) {
                Some(_) if value.is_null() => {}
                Some(extension) => report.within(PathSegment::Key(key.into_owned()), |report| {
                    check_field(report, &extension.kind(), extension.is_list(), value);
                }),
                None => report.undeclared(message, key),
            }
            continue;
        };
        if value.is_null() {
            continue;
        }
        report.within(PathSegment::Key(key.into_owned()), |report| {
            if !present.insert(field.number()) {
                report.add("duplicate", "the field is given under both of its names");
            } else if field
                .containing_oneof()
                .is_some_and(|oneof| !oneofs.insert(oneof.name().to_owned()))
            {
                report.add("oneof", "another field of the same oneof is already set");
            }
            match field.kind() {
                Kind::Message(entry) if field.is_map() => check_map(report, &entry, value),
                kind => check_field(report, &kind, field.is_list(), value),
            }
        });
    }
    report.check_required(message, &present);
}

/// The extension that a key such as `[shop.discount]` names.
fn extension(message: &MessageDescriptor, key: &str) -> Option<ExtensionDescriptor> {
    let name = key.strip_prefix('[')?.strip_suffix(']')?;
    let extension = message.parent_pool().get_extension_by_name(name)?;
    (extension.containing_message() == *message).then_some(extension)
}

fn check_map(report: &mut ViolationReport<'_>, entry: &MessageDescriptor, object: Node<'_>) {
    if object.as_object().is_none() {
        return report.add("type", "expected an object");
    }
    let (keys, values) = (entry.map_entry_key_field().kind(), entry.map_entry_value_field().kind());
    for (key, value) in entries(object) {
        let fits = match keys {
            Kind::Bool => key.parse::<bool>().is_ok(),
            Kind::String => true,
            _ => fits_number(&keys, &key),
        };
        report.within(PathSegment::Key(key.into_owned()), |report| {
            if !fits {
                report.add("type", format!("the key is not a valid `{keys:?}`"));
            }
            check_value(report, &values, value);
        });
    }
}

fn check_field(report: &mut ViolationReport<'_>, kind: &Kind, is_list: bool, value: Node<'_>) {
    match value.as_array() {
        _ if !is_list => check_value(report, kind, value),
        Some(items) => {
            for (index, item) in items.elements().enumerate() {
                report.within(PathSegment::Index(index), |report| check_value(report, kind, item));
            }
        }
        None => report.add("type", "expected an array"),
    }
}

fn check_value(report: &mut ViolationReport<'_>, kind: &Kind, value: Node<'_>) {
    match kind {
        _ if report.is_full() || fits(kind, value) => {}
        Kind::Message(message)
            if value.as_object().is_some() && fits_well_known(message, value).is_none() =>
        {
            check_message(report, message, value);
        }
        Kind::Enum(declared) => {
            report.add("enum", format!("expected a value of `{}`", declared.name()));
        }
        _ => report.add("type", format!("expected a valid `{kind:?}`")),
    }
}

/// Whether the value is valid for a type that has no fields to look into.
fn fits(kind: &Kind, value: Node<'_>) -> bool {
    match kind {
        Kind::Bool => value.as_boolean().is_some(),
        Kind::String => value.is_string(),
        Kind::Bytes => value.as_string().is_some_and(|text| {
            STANDARD_PAD_INDIFFERENT.decode(&*text).is_ok()
                || URL_SAFE_PAD_INDIFFERENT.decode(&*text).is_ok()
        }),
        Kind::Enum(declared) => fits_enum(declared, value),
        Kind::Message(message) => fits_well_known(message, value).unwrap_or(false),
        _ if value.is_number() => fits_number(kind, text_of(value)),
        _ => value.as_string().is_some_and(|text| fits_number(kind, &text)),
    }
}

/// A number is read from its digits, quoted or not, so that no rounding brings it into range.
fn fits_number(kind: &Kind, text: &str) -> bool {
    match kind {
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => whole_number::<i32>(text).is_some(),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => whole_number::<i64>(text).is_some(),
        Kind::Uint32 | Kind::Fixed32 => whole_number::<u32>(text).is_some(),
        Kind::Uint64 | Kind::Fixed64 => whole_number::<u64>(text).is_some(),
        Kind::Float | Kind::Double if matches!(text, "NaN" | "Infinity" | "-Infinity") => true,
        Kind::Float => text.parse().is_ok_and(f32::is_finite),
        Kind::Double => text.parse().is_ok_and(f64::is_finite),
        Kind::Bool | Kind::String | Kind::Bytes | Kind::Enum(_) | Kind::Message(_) => false,
    }
}

/// The integer that a decimal literal such as `12`, `12.0` or `1.2e1` spells, if `T` holds it.
fn whole_number<T: FromStr>(literal: &str) -> Option<T> {
    literal.parse().ok().or_else(|| {
        // A quoted literal can be any text, so it must first prove to be a number.
        literal.parse::<Number>().ok()?;
        Decimal::parse(literal).to_string().parse().ok()
    })
}

fn fits_enum(declared: &EnumDescriptor, value: Node<'_>) -> bool {
    if value.is_number() {
        let is_open = repair::is_proto3(&declared.parent_file());
        let number = whole_number(text_of(value));
        return number.is_some_and(|number| is_open || declared.get_value(number).is_some());
    }
    match value.as_string() {
        Some(name) => repair::enum_value(declared, &name).is_some(),
        None => value.is_null() && declared.full_name() == "google.protobuf.NullValue",
    }
}

/// Whether the value is valid for a well-known type. It is `None` for a message that has no JSON
/// form of its own.
fn fits_well_known(message: &MessageDescriptor, value: Node<'_>) -> Option<bool> {
    Some(match message.full_name().strip_prefix("google.protobuf.")? {
        "Value" => true,
        "Struct" => value.as_object().is_some(),
        "ListValue" => value.as_array().is_some(),
        // The type that an `Any` holds is seldom among the schema's imports, so it is not checked.
        "Any" => value.as_object().is_some_and(|object| {
            let url = object.get(&"@type".to_owned());
            object.len() == 0 || url.is_some_and(|url| url.is_string())
        }),
        "Timestamp" | "Duration" | "FieldMask" => value.as_string().is_some_and(|text| {
            DynamicMessage::deserialize(message.clone(), Value::from(text)).is_ok()
        }),
        wrapper if wrapper.ends_with("Value") => {
            let kind = message.get_field_by_name("value")?.kind();
            kind.as_message().is_none() && fits(&kind, value)
        }
        _ => return None,
    })
}

fn entries<'a>(object: Node<'a>) -> impl Iterator<Item = (Cow<'a, str>, Node<'a>)> {
    object.as_object().into_iter().flat_map(|object| object.members())
}
