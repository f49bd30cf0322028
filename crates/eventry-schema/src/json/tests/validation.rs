use serde_json::json;

use super::*;

#[track_caller]
fn assert_verdicts(schema: impl ToString, valid: &[&str], invalid: &[&str]) {
    let schema = parsed(schema);
    valid.iter().for_each(|payload| assert!(accepts(&schema, payload), "{payload}"));
    invalid.iter().for_each(|payload| assert!(!accepts(&schema, payload), "{payload}"));
}

/// Each expected violation is its path and keyword, as in `/a required`.
#[track_caller]
fn assert_violations(schema: &Value, payload: Value, expected: &[&str]) {
    let found = violations(&parsed(schema), &payload);
    let found: Vec<_> =
        found.iter().map(|violation| format!("{} {}", violation.path, violation.keyword)).collect();
    assert_eq!(found, expected, "{payload}");
}

#[test]
fn prices_are_multiples_of_a_cent() {
    let valid = ["12.99", "38.97", "-2.50", "0.07", "4503599.63"];
    assert_verdicts(json!({"type": "number", "multipleOf": 0.01}), &valid, &["12.995"]);
}

#[test]
fn bounds_of_64_bits_are_exact() {
    let schema = r#"{"type": "integer", "maximum": 9007199254740993}"#;
    assert_verdicts(schema, &["9007199254740993", "3.0"], &["9007199254740994"]);
}

#[test]
fn every_draft_asserts_the_same_formats() {
    for draft in [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020] {
        let format = |name| json!({"$schema": draft, "format": name});
        assert_verdicts(
            format("date-time"),
            &[r#""2026-01-05T08:09:10.123456789+01:00""#, r#""2026-01-05t08:09:10z""#],
            &[r#""2026-01-05T08:09:10""#, r#""2026-02-30T00:00:00Z""#],
        );
        assert_verdicts(
            format("uuid"),
            &[r#""0b0f5a52-7c1e-4f0a-9d55-3f6f1c2b8a90""#],
            &[r#""x""#],
        );
        assert_verdicts(format("duration"), &[r#""P1D""#], &[r#""a day""#]);
    }
}

#[test]
fn patterns_are_ecma_262() {
    assert_verdicts(json!({"pattern": "^(?!tmp_)[a-z_]+$"}), &[r#""ord_a""#], &[r#""tmp_a""#]);
    let invalid = [r#""\u0664\u0662""#, r#""42\n""#];
    assert_verdicts(json!({"pattern": r"^\d{2}$"}), &[r#""42""#], &invalid);
}

#[test]
fn a_missing_or_unwanted_field_is_named_by_the_path() {
    let payload = || json!({"a": 1, "b/~": 2});
    let cases = [
        (json!({"required": ["a", "x", "y"]}), &["/x required", "/y required"][..]),
        (json!({"dependencies": {"a": ["x"], "z": ["y"]}}), &["/x dependentRequired"]),
        (json!({"dependencies": {"a": {"required": ["x"]}}}), &["/x required"]),
        (
            json!({"additionalProperties": false}),
            &["/a additionalProperties", "/b~1~0 additionalProperties"],
        ),
        (json!({"propertyNames": {"maxLength": 1}}), &["/b~1~0 propertyNames"]),
        (json!({"properties": {"a": false}}), &["/a properties"]),
        (json!({"allOf": [{"required": ["x"]}, {"required": ["x"]}]}), &["/x required"]),
        (
            json!({
                "$schema": DRAFT_2020,
                "allOf": [{"properties": {"a": {"type": "string"}}}],
                "unevaluatedProperties": false,
            }),
            &["/b~1~0 unevaluatedProperties", "/a type"],
        ),
    ];
    for (schema, expected) in cases {
        assert_violations(&schema, payload(), expected);
    }
}

#[test]
fn a_union_reports_the_branch_that_is_meant() {
    let nullable = json!({"anyOf": [{"type": "null"}, {"type": "string", "maxLength": 1}]});
    assert_violations(&nullable, json!("ab"), &[" maxLength"]);
    assert_violations(&nullable, json!(1), &[" type"]);

    let variant = |kind, field: &str| json!({"properties": {"kind": {"const": kind}}, "required": ["kind", field]});
    let tagged = json!({
        "items": {"oneOf": [{"$ref": "#/definitions/card"}, variant("bank", "iban")]},
        "definitions": {"card": variant("card", "last4")},
    });
    assert_violations(&tagged, json!([{"kind": "card"}]), &["/0/last4 required"]);
    assert_violations(&tagged, json!([{"kind": "cash"}]), &["/0/kind enum"]);
    assert_violations(&tagged, json!([{}]), &["/0 oneOf"]);

    let keyed = |key: &str| json!({"required": [key], "properties": {key: {"type": "string"}}});
    let untagged = json!({"oneOf": [keyed("email"), keyed("phone")]});
    assert_violations(&untagged, json!({"phone": 1}), &["/phone type"]);
    assert_violations(&untagged, json!({"phone": "", "email": ""}), &[" oneOf"]);
}

#[test]
fn messages_are_plain_and_short() {
    let long = "x".repeat(10_000);
    let cases = [
        (json!({"minimum": 1}), json!(0), "0 is less than 1"),
        (json!({"type": ["string", "null"]}), json!(1.5), "expected string or null, found number"),
        (json!({"enum": ["a", "b"]}), json!("c"), r#""c" is not one of "a", "b""#),
        (json!({"format": "email"}), json!(long), "the string is not a valid email"),
        (json!({"minItems": 2}), json!([long]), "the array has 1 item, and needs at least 2"),
        (
            json!({"enum": Vec::from_iter(0..1000)}),
            json!(-1),
            "-1 is not one of 0, 1, 2, 3, 4, 5, 6, 7 and 992 more",
        ),
    ];
    for (schema, payload, message) in cases {
        assert_eq!(violations(&parsed(schema), payload)[0].message, message);
    }
}
