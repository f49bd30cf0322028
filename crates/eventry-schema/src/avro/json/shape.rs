//! What a JSON value looks like to Avro, without going inside it.

use std::borrow::Cow;

use jsonschema::json::{Node as _, Object as _};

use crate::{
    avro::{
        lenient_json::is_non_finite,
        model::{Branches, Kind, Primitive, TypeId},
    },
    json::{Node, text_of},
    wording::brief,
};

/// Whether the value has the JSON type that the kind needs. For a primitive, this is the whole
/// check.
pub fn has_shape(value: Node<'_>, kind: &Kind) -> bool {
    match kind {
        Kind::Primitive(Primitive::Null) => value.is_null(),
        Kind::Primitive(Primitive::Boolean) => value.as_boolean().is_some(),
        Kind::Primitive(Primitive::Int) => {
            value.is_number() && text_of(value).parse::<i32>().is_ok()
        }
        Kind::Primitive(Primitive::Long) => {
            value.is_number() && text_of(value).parse::<i64>().is_ok()
        }
        Kind::Primitive(Primitive::Float) if value.is_number() => {
            text_of(value).parse().is_ok_and(f32::is_finite)
        }
        Kind::Primitive(Primitive::Float | Primitive::Double) => {
            value.is_number() || value.as_string().is_some_and(|text| is_non_finite(&text))
        }
        Kind::Primitive(Primitive::Bytes) => byte_count(value).is_some(),
        Kind::Primitive(Primitive::String) | Kind::Enum(_) | Kind::Fixed(_) => value.is_string(),
        Kind::Array(_) => value.as_array().is_some(),
        Kind::Map(_) | Kind::Record(_) => value.as_object().is_some(),
        Kind::Union(_) => true,
    }
}

/// How many bytes a string stands for. Each byte is written as one character, up to U+00FF.
pub fn byte_count(value: Node<'_>) -> Option<usize> {
    value.as_string()?.chars().try_fold(0, |count, c| (c <= '\u{ff}').then_some(count + 1))
}

pub fn members<'a>(value: Node<'a>) -> impl Iterator<Item = (Cow<'a, str>, Node<'a>)> {
    value.as_object().into_iter().flat_map(|object| object.members())
}

/// The label, value and branch of an object whose only key names a branch.
pub fn wrapped_branch<'a>(
    value: Node<'a>,
    union: &Branches,
) -> Option<(Cow<'a, str>, Node<'a>, TypeId)> {
    let mut members = members(value);
    let (label, inner) = members.next()?;
    let branch = *union.get(&*label)?;
    members.next().is_none().then_some((label, inner, branch))
}

/// Whether a value of this kind can be an object with the key.
pub fn may_hold(kind: &Kind, key: &str) -> bool {
    match kind {
        Kind::Record(record) => record.fields.contains_key(key),
        other => matches!(other, Kind::Map(_)),
    }
}

pub fn describe(value: Node<'_>) -> String {
    match (value.as_object(), value.as_array()) {
        (Some(_), _) => "an object".to_owned(),
        (_, Some(_)) => "an array".to_owned(),
        _ => brief(text_of(value)),
    }
}
