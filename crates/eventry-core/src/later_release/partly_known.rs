//! A stored document that holds more than this release knows, and how an edit keeps the rest.

use serde_json::{Map, Value};

/// A stored document with unknown parts. It has no `Debug`, since a subscription's holds secrets.
pub(crate) struct PartlyKnown {
    pub stored: Value,
    /// What this release has read from it.
    known: Value,
}

/// The JSON Pointer of a part that an edit cannot change without dropping something unknown.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct WouldDrop(pub String);

impl PartlyKnown {
    /// Gives `None` if nothing in `stored` is unknown.
    pub fn new(stored: Value, known: Value) -> Option<Self> {
        (!is_covered(&stored, &known)).then_some(Self { stored, known })
    }

    /// The document after its known parts have become `edited`.
    pub fn edit(&self, edited: Value) -> Result<Self, WouldDrop> {
        Ok(Self { stored: merge(&self.stored, &self.known, &edited)?, known: edited })
    }
}

/// Whether `known` says all that `stored` does. A null says nothing.
fn is_covered(stored: &Value, known: &Value) -> bool {
    match (stored, known) {
        (Value::Null, _) => true,
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().all(|(name, field)| is_covered(field, &known[name]))
        }
        (Value::Array(stored), Value::Array(known)) => {
            stored.len() == known.len()
                && stored.iter().zip(known).all(|(stored, known)| is_covered(stored, known))
        }
        _ => stored == known,
    }
}

fn merge(stored: &Value, known: &Value, edited: &Value) -> Result<Value, WouldDrop> {
    if is_covered(stored, known) {
        return Ok(edited.clone());
    }
    if known == edited {
        return Ok(stored.clone());
    }
    let (Value::Object(stored_fields), Value::Object(_), Value::Object(edited_fields)) =
        (stored, known, edited)
    else {
        return Err(WouldDrop(String::new()));
    };
    let mut merged: Map<_, _> = edited_fields.clone();
    for (name, field) in stored_fields {
        match merge(field, &known[name], &edited[name]) {
            Ok(Value::Null) => {}
            Ok(field) => drop(merged.insert(name.clone(), field)),
            Err(WouldDrop(rest)) => return Err(WouldDrop(format!("/{name}{rest}"))),
        }
    }
    Ok(Value::Object(merged))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn edit(edited: Value) -> Result<Value, WouldDrop> {
        let stored = json!({"a": 1, "new": 2, "part": {"b": 3, "new": 4}, "list": [{"new": 5}]});
        let known = json!({"a": 1, "part": {"b": 3}, "list": [{}]});
        PartlyKnown::new(stored, known).unwrap().edit(edited).map(|document| document.stored)
    }

    #[test]
    fn an_edit_keeps_the_unknown_fields_at_each_depth() {
        let kept = json!({"new": 2, "part": {"b": 0, "new": 4}, "list": [{"new": 5}], "c": 6});
        assert_eq!(edit(json!({"part": {"b": 0}, "list": [{}], "c": 6})), Ok(kept));
    }

    #[test]
    fn a_part_with_unknown_fields_is_not_removed_and_such_a_list_is_not_changed() {
        assert_eq!(edit(json!({"list": [{}]})), Err(WouldDrop("/part".into())));
        assert_eq!(edit(json!({"part": {}, "list": []})), Err(WouldDrop("/list".into())));
    }

    #[test]
    fn nulls_and_defaults_are_nothing_unknown() {
        assert!(PartlyKnown::new(json!({"a": null}), json!({"b": 1})).is_none());
    }
}
