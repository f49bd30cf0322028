//! Large and hostile input gets an answer, within the promised stack.

use serde_json::{Map, json};

use super::*;

/// Definitions in a row, each made from a reference to the next.
fn chain(links: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let reference = |index| json!({"$ref": format!("#/definitions/{index}")});
    let mut definitions =
        Map::from_iter((0..links).map(|i| (i.to_string(), link(reference(i + 1)))));
    definitions.insert(links.to_string(), last);
    json!({"allOf": [reference(0)], "definitions": definitions})
}

fn nested(depth: usize, innermost: &str) -> String {
    format!("{}{innermost}{}", "[".repeat(depth), "]".repeat(depth))
}

#[test]
fn schemas_that_could_not_be_validated_are_refused() {
    let cycle = json!({
        "definitions": {"p": {"$ref": "#/definitions/q"}, "q": {"allOf": [{"$ref": "#/definitions/p"}]}},
        "allOf": [{"$ref": "#/definitions/p"}],
    });
    let cases = [
        (cycle, "cycle"),
        (json!({"$ref": ""}), "cycle"),
        (json!({"dependencies": {"a": {"not": {"$ref": "#"}}}}), "cycle"),
        (chain(20_000, |next| next, json!({})), "limit of 128"),
        (chain(30, |next| json!({"allOf": [next, next]}), json!({})), "limit of 100000"),
        (json!({"pattern": "((a{1000}){1000}){1000}"}), "too large"),
    ];
    for (schema, expected) in cases {
        assert!(refusal(schema).contains(expected), "{expected}");
    }
    let deep = format!("{}true{}", r#"{"not":"#.repeat(5000), "}".repeat(5000));
    assert!(refusal(deep).contains("128 levels"));
}

#[test]
fn the_longest_chain_fits_the_stack_at_every_level_of_the_deepest_payload() {
    on_full_stack(|| {
        let list = json!({"type": "array", "items": {"$ref": "#"}});
        let schema = parsed(chain(62, |next| json!({"anyOf": [next, {"type": "null"}]}), list));
        assert!(accepts(&schema, nested(127, "")));
        assert!(undeclared(&schema, nested(127, "")).is_empty());
        assert_eq!(violations(&schema, nested(127, "1"))[0].path, "/0".repeat(127));
    });
}

#[test]
fn a_long_chain_through_properties_is_usable() {
    on_full_stack(|| {
        for links in [990, 20_000] {
            let list = |last| chain(links, |next| json!({"properties": {"a": next}}), last);
            let (old, new) = (list(json!({"type": "string"})), list(json!({"type": "null"})));
            assert!(accepts(&parsed(&old), json!({"a": {"a": {}}})));
            assert_ne!(
                compared(&[&old, &new], Rule::Event).verdict(),
                CompatibilityVerdict::Compatible
            );
        }
    });
}

#[test]
fn definitions_that_double_through_properties_are_compared_in_good_time() {
    let tree = |most: f64| {
        chain(30, |next| json!({"properties": {"a": next, "b": next}}), json!({"maximum": most}))
    };
    assert_eq!(
        compared(&[&tree(2.5), &tree(1.5)], Rule::Event).verdict(),
        CompatibilityVerdict::Incompatible
    );
    assert!(compared(&[&tree(2.5), &tree(2.5)], Rule::Event).equivalent);
}

#[test]
fn cycles_of_different_lengths_are_compared_within_the_stack() {
    on_full_stack(|| {
        let ring = |links, most| {
            let last = json!({"properties": {"a": {"$ref": "#"}}, "maxProperties": most});
            chain(links, |next| json!({"properties": {"a": next}}), last)
        };
        assert!(!passes(&[&ring(100, 2), &ring(101, 1)], Level::Backward, Policy::Lenient));
    });
}

#[test]
fn branches_that_double_at_each_level_of_a_payload_do_not_double_the_work() {
    on_full_stack(|| {
        let list = json!({"type": "array", "items": {"$ref": "#"}});
        for keyword in ["allOf", "anyOf"] {
            let schema = parsed(json!({keyword: [list, list]}));
            assert!(accepts(&schema, nested(100, "")));
            assert!(!accepts(&schema, nested(100, "1")));
            assert!(undeclared(&schema, nested(100, "")).is_empty());
        }
    });
}

#[test]
fn a_million_errors_are_cut_at_the_limit() {
    let schema = parsed(json!({"items": {"anyOf": [{"type": "null"}, {"required": ["a", "b"]}]}}));
    let found = violations(&schema, format!("[{}{{}}]", "{},".repeat(1_000_000)));
    assert_eq!((found.len(), found[99].path.as_str()), (100, "/49/b"));
}

#[test]
fn a_long_history_is_checked_within_the_budget() {
    let revision = |count: usize| {
        let mut fields =
            Map::from_iter((0..count).map(|i| (i.to_string(), json!({"type": "string"}))));
        fields.insert("status".to_owned(), json!({"enum": Vec::from_iter(0..count)}));
        json!({"type": "object", "properties": fields})
    };
    let revisions = Vec::from_iter((1..=200).map(revision));
    assert_eq!(compared(&Vec::from_iter(&revisions), Rule::Event).findings, []);
}
