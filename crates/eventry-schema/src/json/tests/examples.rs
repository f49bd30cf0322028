use serde_json::{Value, json};

use super::{accepts, fields::chain, on_full_stack, parsed};
use crate::json::ExampleFields;

#[track_caller]
fn example(schema: Value) -> Value {
    let parsed = parsed(&schema);
    let example = parsed.example(ExampleFields::All).unwrap_or_else(|| panic!("none for {schema}"));
    assert!(accepts(&parsed, &example), "{schema} {example}");
    example
}

#[test]
fn the_first_valid_example_of_the_schema_wins() {
    let schema = json!({"required": ["a"], "examples": [{}, {"a": 1}], "default": {"a": 2}});
    assert_eq!(example(schema), json!({"a": 1}));
}

#[test]
fn fields_look_real() {
    let schema = json!({"required": ["orderId"], "properties": {
        "orderId": {"type": "string", "pattern": "^ord_[0-9a-f]+$"},
        "placedAt": {"type": ["string", "null"], "format": "date-time"},
        "tier": {"enum": [null, "gold"]},
        "items": {"items": {"properties": {"quantity": {"type": "integer"}, "sku": {"examples": ["B-1"]}}}},
        "old": {"deprecated": true},
        "parent": {"$ref": "#"},
    }});
    let expected = json!({
        "orderId": "ord_8f14e45f", "placedAt": "2026-01-31T09:30:00Z", "tier": "gold",
        "items": [{"quantity": 2, "sku": "B-1"}],
    });
    assert_eq!(example(schema).to_string(), expected.to_string());
}

#[test]
fn the_search_mends_a_wrong_guess() {
    let exclusive = json!({"properties": {"a": {}, "b": {}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]});
    example(exclusive);
    example(
        json!({"type": "array", "minItems": 3, "uniqueItems": true, "items": {"type": "integer"}}),
    );
    example(json!({"type": "number", "minimum": 1000, "multipleOf": 7}));
    example(json!({"type": "string", "pattern": "^[A-Z]{2}[0-9]{4}$"}));
    example(json!({"type": "null"}));
    example(
        json!({"type": "object", "required": ["next"], "properties": {"next": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}}}),
    );
}

#[test]
fn there_is_none_for_an_impossible_or_a_boundless_schema() {
    on_full_stack(|| {
        for schema in [json!(false), chain(40, &["a", "b"]), chain(20_000, &["a"])] {
            assert_eq!(parsed(schema).example(ExampleFields::All), None);
        }
    });
}

#[test]
fn a_draft_keeps_what_could_be_made() {
    let fields =
        json!({"ok": {"type": "string"}, "a": {"type": "string", "pattern": r"^(\w+)-\1$"}});
    let schema = parsed(json!({"type": "object", "required": ["ok", "a"], "properties": fields}));
    let draft = schema.best_guess().unwrap();
    assert!(draft["ok"].is_string() && draft["a"].is_string(), "{draft}");
}
