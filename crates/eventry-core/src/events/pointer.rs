use std::fmt;

use eventry_schema::{json::Node, pointer::keys_of};
use indexmap::IndexMap;
use jsonschema::json::{Array, Node as _, Object};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
#[cfg(feature = "openapi")]
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{RefOr, Schema},
};

/// A JSON Pointer (RFC 6901), split once because every event is searched with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pointer {
    text: String,
    keys: Vec<String>,
}

impl Pointer {
    /// The keys are limited because writing through a pointer recurses for each.
    const MAX_KEYS: usize = 16;

    /// The pointer to a top-level field whose name needs no escaping.
    pub fn field(name: &str) -> Self {
        Self { text: format!("/{name}"), keys: vec![name.to_owned()] }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    pub fn is_root(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn find<'a>(&self, document: Node<'a>) -> Option<Node<'a>> {
        self.keys.iter().try_fold(document, |node, key| match node.as_object() {
            Some(object) => object.get(key),
            None => node.as_array()?.elements().nth(key.parse().ok()?),
        })
    }

    /// The document with `value` at this place and the text of all other values untouched. Objects
    /// are made where there is nothing or `null`. `None` means that there is no such place: a
    /// string, a number, a boolean or too short an array is in the way.
    pub fn set(&self, document: &RawValue, value: &RawValue) -> Option<Box<RawValue>> {
        fn set(keys: &[String], document: &str, value: &RawValue) -> Option<Box<RawValue>> {
            let Some((key, rest)) = keys.split_first() else { return Some(value.to_owned()) };
            if document.starts_with('[') {
                let mut items: Vec<&RawValue> = serde_json::from_str(document).ok()?;
                let index: usize = key.parse().ok()?;
                let child = set(rest, items.get(index)?.get(), value)?;
                items[index] = &child;
                return to_raw_value(&items).ok();
            }
            let members: Option<IndexMap<String, &RawValue>> =
                serde_json::from_str(document).ok()?;
            let mut members = members.unwrap_or_default();
            let child = set(rest, members.get(key).map_or("null", |child| child.get()), value)?;
            members.insert(key.clone(), &child);
            to_raw_value(&members).ok()
        }
        set(&self.keys, document.get(), value)
    }
}

impl TryFrom<String> for Pointer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if !jsonschema::formats::is_valid_json_pointer(&text) {
            return Err(format!("{text:?} is no JSON Pointer; one looks like \"/payload\""));
        }
        let keys: Vec<_> = keys_of(&text).collect();
        if keys.len() > Self::MAX_KEYS {
            return Err(format!("a pointer has at most {} parts", Self::MAX_KEYS));
        }
        Ok(Self { text, keys })
    }
}

impl From<Pointer> for String {
    fn from(pointer: Pointer) -> Self {
        pointer.text
    }
}

#[cfg(feature = "openapi")]
impl ToSchema for Pointer {}

#[cfg(feature = "openapi")]
impl PartialSchema for Pointer {
    fn schema() -> RefOr<Schema> {
        String::schema()
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
