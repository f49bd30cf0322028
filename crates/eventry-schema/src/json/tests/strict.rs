use serde_json::json;

use super::*;

fn record(name: &str) -> Value {
    json!({"properties": {name: {}}})
}

#[test]
fn records_hold_only_declared_keys_and_maps_hold_any() {
    let with = |keyword: &str, value: Value| json!({"properties": {"a": {}}, keyword: value});
    let cases = [
        (record("a"), &["/b", "/c"][..]),
        (with("additionalProperties", json!(true)), &["/b", "/c"]),
        (with("required", json!(["b"])), &["/c"]),
        (with("dependencies", json!({"b": ["c"]})), &[]),
        (with("patternProperties", json!({"^b": {}})), &["/c"]),
        (with("allOf", json!([record("b")])), &["/c"]),
        (with("not", json!({"properties": {"c": {"type": "null"}}})), &["/b"]),
        (with("additionalProperties", json!({"type": "integer"})), &[]),
        (with("propertyNames", json!({"maxLength": 1})), &[]),
        (with("minProperties", json!(2)), &[]),
        (with("const", json!({"a": 1, "b": 2, "c": 3})), &[]),
        (json!({"type": "object", "properties": {}}), &[]),
        (json!({"if": record("a")}), &[]),
    ];
    for (schema, expected) in cases {
        assert_eq!(
            undeclared(&parsed(&schema), json!({"a": 1, "b": 2, "c": 3})),
            expected,
            "{schema}"
        );
    }
}

#[test]
fn only_the_branches_that_hold_declare() {
    let variant = |kind, field: &str| json!({"properties": {"kind": {"const": kind}, field: {}}});
    let branches = [variant("x", "a"), variant("y", "b")];
    let conditional = json!({"if": variant("x", "c"), "then": record("a"), "else": record("b")});
    for schema in [json!({"oneOf": branches}), json!({"anyOf": branches}), conditional] {
        assert_eq!(undeclared(&parsed(schema), json!({"kind": "x", "a": 1, "b": 1})), ["/b"]);
    }
    // Both branches hold without the tag, but they cannot be applied together.
    assert_eq!(undeclared(&parsed(json!({"anyOf": branches})), json!({"a": 1, "b": 1})).len(), 1);
}

#[test]
fn some_choice_of_any_of_branches_is_enough() {
    let payload = json!({"a": 1, "b": 1});
    for other in [record("b"), json!({"type": "object"})] {
        assert!(undeclared(&parsed(json!({"anyOf": [record("a"), other]})), &payload).is_empty());
    }
}

#[test]
fn a_child_has_the_subschemas_of_all_its_parents() {
    let schema = parsed(json!({"allOf": [
        {"properties": {"list": {"items": record("a")}, "next": {"$ref": "#"}}},
        {"properties": {"list": {"items": record("b")}}},
    ]}));
    let payload = json!({"next": {"list": [{"a": 1, "b": 1}, {"a": {"free": 1}, "c/": 1}]}});
    assert_eq!(undeclared(&schema, payload), ["/next/list/1/c~1"]);
}

#[test]
fn a_break_that_only_undeclared_fields_show_is_unproven() {
    // A payload passes just one branch only by a wrong value under the other's key.
    let typed = |name: &str, kind| json!({"properties": {name: {"type": kind}}});
    let old = json!({"oneOf": [typed("a", "string"), typed("b", "string")]});
    let new = json!({"required": ["c"]});
    let findings = decided(&old, &new, Policy::Lenient).findings;
    assert_eq!((findings[0].path.as_str(), &findings[0].example), ("/c", &None));
    assert!(findings[0].message.contains("no payload of declared fields alone"));
    assert_eq!(decided(&old, &new, Policy::Strict).verdict(), CompatibilityVerdict::Incompatible);
}
