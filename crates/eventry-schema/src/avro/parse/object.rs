use serde_json::{Map, Value};

use crate::{
    InvalidSchema,
    avro::model::{Attributes, Kind},
    wording::brief,
};

pub type Parsed<T> = Result<T, InvalidSchema>;

/// The keys that Avro defines for types. Java drops them from any type that has no use for them,
/// such as a `doc` on a string.
const TYPE_KEYS: [&str; 10] =
    ["type", "name", "namespace", "doc", "fields", "symbols", "size", "items", "values", "aliases"];
const FIELD_KEYS: [&str; 6] = ["name", "type", "doc", "default", "order", "aliases"];

/// The JSON object of a type or a field, whose values are taken out one by one.
pub struct ObjectReader {
    noun: &'static str,
    values: Map<String, Value>,
}

impl ObjectReader {
    pub fn new(noun: &'static str, values: Map<String, Value>) -> Self {
        Self { noun, values }
    }

    pub fn fault(&self, what: &str) -> InvalidSchema {
        InvalidSchema(match self.values.get("name").and_then(Value::as_str) {
            Some(name) => format!("the {} `{}` {what}", self.noun, brief(name)),
            None => format!("a {} {what}", self.noun),
        })
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        self.values.get_mut(key).map(Value::take)
    }

    pub fn required(&mut self, key: &str) -> Parsed<Value> {
        self.take(key).ok_or_else(|| self.fault(&format!("has no `{key}`")))
    }

    /// Takes a string. As in Java, a value of another type counts as absent.
    pub fn optional_text(&mut self, key: &str) -> Option<String> {
        self.take(key).and_then(into_text)
    }

    pub fn text(&mut self, key: &str) -> Parsed<String> {
        self.optional_text(key).ok_or_else(|| self.fault(&format!("needs a string as its `{key}`")))
    }

    /// Reads the name, and leaves it in place for later errors to quote.
    pub fn name(&self) -> Parsed<String> {
        let name = self.values.get("name").and_then(Value::as_str);
        name.map(str::to_owned).ok_or_else(|| self.fault("needs a string as its `name`"))
    }

    pub fn list(&mut self, key: &str) -> Parsed<Vec<Value>> {
        match self.take(key) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err(self.fault(&format!("needs an array as its `{key}`"))),
        }
    }

    pub fn texts(&mut self, key: &str) -> Parsed<Vec<String>> {
        let texts: Option<_> = self.list(key)?.into_iter().map(into_text).collect();
        texts.ok_or_else(|| self.fault(&format!("needs strings as its `{key}`")))
    }

    pub fn aliases(&mut self) -> Parsed<Vec<String>> {
        if self.values.contains_key("aliases") { self.texts("aliases") } else { Ok(Vec::new()) }
    }

    pub fn size(&mut self) -> Parsed<usize> {
        let size = self.required("size")?.as_i64().and_then(|size| i32::try_from(size).ok());
        size.and_then(|size| size.try_into().ok())
            .ok_or_else(|| self.fault("needs an int of 0 or more as its `size`"))
    }

    pub fn into_type_attributes(self, kind: &Kind) -> Attributes {
        let is_enum = matches!(kind, Kind::Enum(_));
        self.without(|key| TYPE_KEYS.contains(&key) || is_enum && key == "default")
    }

    pub fn into_field_attributes(self) -> Attributes {
        self.without(|key| FIELD_KEYS.contains(&key))
    }

    fn without(self, is_reserved: impl Fn(&str) -> bool) -> Attributes {
        self.values.into_iter().filter(|(key, _)| !is_reserved(key)).collect()
    }
}

fn into_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text),
        _ => None,
    }
}
