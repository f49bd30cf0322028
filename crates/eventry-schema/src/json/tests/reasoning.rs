//! Changes that take more than a comparison of keywords to decide.

use serde_json::json;

use super::*;

/// Each is an old schema, a new one, and whether the new one accepts all that the old one does.
#[track_caller]
fn assert_decided(kind: &str, changes: &[(Value, Value, bool)]) {
    let typed = |schema: &Value| json!({"$schema": DRAFT_2020, "type": kind, "allOf": [schema]});
    for (old, new, safe) in changes {
        let expected = if *safe {
            CompatibilityVerdict::Compatible
        } else {
            CompatibilityVerdict::Incompatible
        };
        let comparison = decided(&typed(old), &typed(new), Policy::Strict);
        assert_eq!(comparison.verdict(), expected, "{old} to {new}: {comparison:?}");
    }
}

#[test]
fn one_pattern_inside_another() {
    let pattern = |text: &str| json!({"pattern": text});
    assert_decided(
        "string",
        &[
            (pattern(r"^\d{3}$"), pattern("^[0-9]+$"), true),
            (pattern("^(ab)+$"), pattern("^a(ba)*b$"), true),
            (pattern("^ord_"), pattern("_"), true),
            (pattern("_"), pattern("^ord_"), false),
            (pattern(r"^\p{Lu}+$"), pattern(r"^\p{L}+$"), true),
            (pattern(r"^\p{L}+$"), pattern("^[A-Za-z]+$"), false),
            (pattern(r"^\w+$"), pattern(r"^\S+$"), true),
            (pattern("^a b$"), pattern(r"\bb"), true),
            (pattern("^.*$"), pattern("^[^ ]*$"), false),
            (pattern("^(?!tmp_)[a-z_]+$"), pattern("^(?!tmp_x)[a-z_0-9]+$"), true),
            (pattern("^[a-z_]+$"), pattern("^(?!tmp_)[a-z_]+$"), false),
            (pattern(r"^(?=.*\d)[a-z\d]+$"), pattern("[0-9]"), true),
            (pattern("^[a-z]{1,300}$"), json!({"maxLength": 300}), true),
            (pattern("^[a-z]+$"), json!({"maxLength": 65_535}), false),
            (pattern("^(ab)*$"), json!({"not": {"minLength": 5, "maxLength": 5}}), true),
            (json!({"pattern": "^[a-z]*$", "minLength": 1}), pattern("^[a-z]+$"), true),
            (pattern("^[AB][12]$"), json!({"enum": ["A1", "A2", "B1"]}), false),
            (json!({"maxLength": 0}), json!({"const": ""}), true),
        ],
    );
}

#[test]
fn formats_against_lengths_patterns_and_each_other() {
    let format = |name: &str| json!({"format": name});
    let longest = |length: u32| json!({"maxLength": length});
    assert_decided(
        "string",
        &[
            (format("email"), longest(254), false),
            (format("email"), longest(300), false),
            (format("email"), longest(320), true),
            (format("email"), json!({"minLength": 3}), true),
            (format("email"), json!({"minLength": 6}), false),
            (format("email"), json!({"pattern": "@"}), true),
            (format("email"), json!({"pattern": r"\.com$"}), false),
            (json!({"pattern": r"^\S+@\S+$"}), format("email"), false),
            (format("email"), json!({"pattern": r"^[^@\s]+@[^@\s]+$"}), false),
            (format("date"), longest(10), true),
            (format("date-time"), longest(64), false),
            (format("date-time"), json!({"minLength": 17}), true),
            (format("date-time"), json!({"pattern": "Z$"}), false),
            (format("date"), format("date-time"), false),
            (format("ipv4"), longest(15), true),
            (format("ipv6"), longest(39), false),
            (format("hostname"), longest(253), true),
            (format("hostname"), longest(100), false),
            (format("uri"), longest(2048), false),
            (format("uri"), format("uri-reference"), true),
            (format("uuid"), json!({"pattern": "^[0-9a-f-]{36}$"}), false),
            (
                json!({"pattern": "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"}),
                format("uuid"),
                true,
            ),
            (json!({"pattern": r"^\d{4}-\d\d-\d\d$"}), format("date"), false),
            (
                json!({"format": "email", "maxLength": 100}),
                json!({"format": "email", "maxLength": 99}),
                false,
            ),
        ],
    );
}

#[test]
fn numbers() {
    assert_decided(
        "number",
        &[
            (json!({"multipleOf": 0.05}), json!({"multipleOf": 0.01}), true),
            (json!({"multipleOf": 0.01}), json!({"multipleOf": 0.05}), false),
            (
                json!({"allOf": [{"multipleOf": 4}, {"multipleOf": 6}]}),
                json!({"multipleOf": 12}),
                true,
            ),
            (json!({"multipleOf": 10, "exclusiveMinimum": 0}), json!({"minimum": 10}), true),
            (json!({"minimum": 0.1, "maximum": 0.2}), json!({"exclusiveMaximum": 0.2}), false),
            (json!({"exclusiveMinimum": 0}), json!({"minimum": 1e-12}), false),
            (json!({}), json!({"maximum": 1e300}), false),
            (json!({"maximum": 1e300}), json!({"maximum": 1.7e308}), true),
            (
                json!({"maximum": u64::MAX, "type": "integer"}),
                json!({"maximum": u64::MAX - 1}),
                false,
            ),
            (json!({"enum": [1.0, 2]}), json!({"enum": [1, 2.0]}), true),
        ],
    );
}

#[test]
fn arrays() {
    let holds = |kind: &str, min: u32| json!({"contains": {"type": kind}, "minContains": min});
    let at_most = |kind: &str, max: u32| json!({"contains": {"type": kind}, "maxContains": max});
    let pair = json!({"prefixItems": [{"type": "string"}, {"type": "integer"}], "items": false});
    let distinct = |items| json!({"items": items, "uniqueItems": true});
    assert_decided(
        "array",
        &[
            (holds("integer", 3), holds("number", 2), true),
            (holds("number", 3), holds("integer", 1), false),
            (holds("integer", 2), json!({"minItems": 2}), true),
            (
                json!({"allOf": [holds("string", 1), holds("null", 2)]}),
                json!({"minItems": 3}),
                true,
            ),
            (json!({"items": {"type": "null"}, "minItems": 2}), holds("null", 2), true),
            (at_most("string", 2), at_most("string", 3), true),
            (at_most("string", 3), at_most("string", 2), false),
            (json!({"maxItems": 2, "contains": {"type": "null"}}), at_most("null", 2), true),
            (pair, json!({"uniqueItems": true}), true),
            (distinct(json!({"enum": [1, 2, 3]})), json!({"maxItems": 3}), true),
            (distinct(json!({"type": "string"})), json!({"maxItems": 100}), false),
            (distinct(json!({"type": "object"})), json!({"maxItems": 10}), false),
            (json!({}), json!({"maxItems": 10_000}), false),
        ],
    );
}

#[test]
fn objects() {
    let keyed = |pattern: &str| json!({"patternProperties": {pattern: {"type": "string"}}, "additionalProperties": false});
    let either = json!({"anyOf": [{"properties": {"a": {"type": "null"}}}, {"properties": {"b": {"type": "null"}}}], "unevaluatedProperties": false});
    let rule = |given: &str, then: &str| json!({"if": {"required": [given]}, "then": {"required": [then]}});
    assert_decided(
        "object",
        &[
            (keyed("^x-[a-z]+$"), keyed("^x-"), true),
            (keyed("^x-"), keyed("^x-[a-z]+$"), false),
            (keyed("^x-"), json!({"propertyNames": {"minLength": 2}}), true),
            (json!({"propertyNames": {"enum": ["a", "b"]}}), json!({"maxProperties": 2}), true),
            (
                json!({"propertyNames": {"pattern": "^[a-z]{2}$"}}),
                json!({"maxProperties": 50}),
                false,
            ),
            (
                json!({"allOf": [rule("a", "b"), rule("b", "c")]}),
                json!({"dependentRequired": {"a": ["c"]}}),
                true,
            ),
            (either.clone(), json!({"additionalProperties": {"type": "null"}}), true),
            (either, json!({"maxProperties": 1}), false),
            (json!({"maxProperties": 0}), json!({"const": {}}), true),
        ],
    );
}

#[test]
fn what_cannot_be_decided_says_where_and_is_not_passed() {
    let code = |pattern| json!({"properties": {"code": {"type": "string", "pattern": pattern}}});
    let comparison = decided(&code(r"^(a|b)\1$"), &code(r"^(a|b|c)\1$"), Policy::Lenient);
    assert_eq!(comparison.verdict(), CompatibilityVerdict::Unproven);
    assert_eq!(comparison.findings[0].path, "/code");
    assert!(comparison.findings[0].message.contains("`pattern`"), "{comparison:?}");
}

#[test]
fn a_boundary_is_not_looked_for_inside_a_character() {
    let [old, new] = [r"^\W$", r"\B"].map(|pattern| json!({"type": "string", "pattern": pattern}));
    let is_refuted = accepts(&parsed(&old), json!("ä")) && !accepts(&parsed(&new), json!("ä"));
    assert!(!is_refuted || !passes(&[&old, &new], Level::Backward, Policy::Strict));
}
