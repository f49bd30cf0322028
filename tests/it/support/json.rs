//! Editing and matching JSON, so that a case shows only what is special about it.

use serde_json::Value;

/// Edits by JSON Pointer.
pub trait Edit {
    fn with(&self, pointer: &str, value: impl Into<Value>) -> Value;
    fn without(&self, pointer: &str) -> Value;
}

impl Edit for Value {
    fn with(&self, pointer: &str, value: impl Into<Value>) -> Value {
        let mut edited = self.clone();
        let (parent, key) = parent_and_key(&mut edited, pointer);
        parent.insert(key.to_owned(), value.into());
        edited
    }

    fn without(&self, pointer: &str) -> Value {
        let mut edited = self.clone();
        let (parent, key) = parent_and_key(&mut edited, pointer);
        assert!(parent.shift_remove(key).is_some(), "nothing to remove at {pointer}");
        edited
    }
}

fn parent_and_key<'a>(
    document: &'a mut Value,
    pointer: &'a str,
) -> (&'a mut serde_json::Map<String, Value>, &'a str) {
    let (parent, key) = pointer.rsplit_once('/').expect("a pointer starts with a slash");
    let object = document.pointer_mut(parent).and_then(Value::as_object_mut);
    (object.unwrap_or_else(|| panic!("no object at `{parent}`")), key)
}

/// Equality, except that the objects in `actual` may have more fields.
pub fn contains(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, field)| contains(&actual[key], field))
        }
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| contains(actual, expected))
        }
        _ => actual == expected,
    }
}
