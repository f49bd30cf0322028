//! Equality of JSON values, in which `1` is `1.0` and is not `1.00000000000000000001`.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
};

use jsonschema::json::{Array as _, Json, JsonNumber as _, Node, Object as _};
use serde_json::Value;

use super::{Decimal, may_round};
use crate::json::document::{self, text_of};

/// Up to this many elements, the library compares each pair.
const MAX_COMPARED: usize = 8;

pub fn equals<'a, F: Json>(value: &impl Node<'a, F>, expected: &Value) -> bool {
    match expected {
        Value::Number(wanted) => {
            value.as_number().is_some_and(|number| match number.as_i64().zip(wanted.as_i64()) {
                Some((number, wanted)) => number == wanted,
                None => {
                    number.as_f64() == wanted.as_f64()
                        && Decimal::of(value) == Decimal::of(&expected)
                }
            })
        }
        Value::Array(items) => value.as_array().is_some_and(|array| {
            array.len() == items.len()
                && array.elements().zip(items).all(|(element, item)| equals(&element, item))
        }),
        Value::Object(members) => value.as_object().is_some_and(|object| {
            object.len() == members.len()
                && object.members().all(|(key, member)| {
                    members.get(key.as_ref()).is_some_and(|wanted| equals(&member, wanted))
                })
        }),
        _ => value.equals_value(expected),
    }
}

/// Whether no two elements are equal. A value that is no array passes.
pub fn are_unique(value: document::Node<'_>) -> bool {
    let Some(array) = value.as_array() else { return true };
    // The library is quicker, but it rounds, and many other values share each of its hashes.
    let is_plain = || array.len() <= MAX_COMPARED && !may_round(text_of(value));
    if array.len() < 2 || array.elements().all(|element| element.is_string()) || is_plain() {
        return array.is_unique();
    }
    let mut seen = HashSet::new();
    array.elements().all(|element| seen.insert(Canonical::of(element)))
}

/// A value without the accidents of its spelling.
#[derive(PartialEq, Eq, Hash)]
enum Canonical<'a> {
    /// `null`, `true` or `false`.
    Literal(&'a str),
    Number(Decimal),
    String(Cow<'a, str>),
    Array(Vec<Self>),
    Object(BTreeMap<Cow<'a, str>, Self>),
}

impl<'a> Canonical<'a> {
    fn of(value: document::Node<'a>) -> Self {
        if let Some(array) = value.as_array() {
            Self::Array(array.elements().map(Self::of).collect())
        } else if let Some(object) = value.as_object() {
            Self::Object(object.members().map(|(key, member)| (key, Self::of(member))).collect())
        } else if let Some(string) = value.as_string() {
            Self::String(string)
        } else {
            Decimal::of(&value).map_or_else(|| Self::Literal(text_of(value)), Self::Number)
        }
    }
}
