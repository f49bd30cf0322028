//! Users' names, values and patterns, spelt so that no tool takes them for something else.

use std::collections::HashSet;

use serde_json::{Value, json};

/// Resolvers follow a `$ref` wherever it stands, YAML readers merge at `<<`, and tools in
/// JavaScript count on the others being built in.
pub fn confuses_tools(key: &str) -> bool {
    matches!(key, "$ref" | "<<" | "__proto__" | "hasOwnProperty" | "toString" | "valueOf")
}

/// Whether a value can stand in a document as it is.
pub fn is_inert(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_inert),
        Value::Object(members) => {
            members.iter().all(|(key, member)| !confuses_tools(key) && is_inert(member))
        }
        _ => true,
    }
}

/// Gives a member of an object its schema.
pub fn set_property(object: &mut Value, name: &str, schema: Value) {
    if confuses_tools(name) {
        set_pattern(object, &format!("^{}$", regex::escape(name)), schema);
    } else {
        object["properties"][name] = schema;
    }
}

pub fn set_pattern(object: &mut Value, pattern: &str, schema: Value) {
    let (patterns, mut key) = (&mut object["patternProperties"], pattern.to_owned());
    while confuses_tools(&key) || patterns.get(&key).is_some() {
        key = format!("(?:{key})");
    }
    patterns[key] = schema;
}

/// Whether draft 7 takes these as an `enum`, which may not be empty or repeat a value.
pub fn can_be_listed(values: &[Value]) -> bool {
    let mut seen = HashSet::new();
    let is_new = |value| is_inert(value) && seen.insert(as_javascript_reads(value));
    !values.is_empty() && values.iter().all(is_new)
}

fn as_javascript_reads(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(as_javascript_reads).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key, as_javascript_reads(value))).collect()
        }
        other => other.clone(),
    }
}

/// The schema of these values and no others, without an `enum`.
pub fn any_of(values: &[Value]) -> Value {
    match values {
        [] => false.into(),
        _ => json!({ "anyOf": values.iter().map(exactly).collect::<Vec<_>>() }),
    }
}

fn exactly(value: &Value) -> Value {
    match value {
        Value::Array(items) if !is_inert(value) => {
            let (length, items) = (items.len(), items.iter().map(exactly).collect::<Vec<_>>());
            json!({ "type": "array", "items": items, "minItems": length, "maxItems": length })
        }
        Value::Object(members) if !is_inert(value) => {
            let names: Vec<_> = members.keys().collect();
            let mut out =
                json!({ "type": "object", "required": names, "maxProperties": names.len() });
            members.iter().for_each(|(name, value)| set_property(&mut out, name, exactly(value)));
            out
        }
        _ => json!({ "const": value }),
    }
}
