//! What a refusal says.

use serde_json::json;

use super::*;

fn said(comparison: &Comparison) -> Vec<String> {
    comparison
        .findings
        .iter()
        .map(|finding| format!("{}: {}", finding.path, finding.message))
        .collect()
}

#[test]
fn each_change_has_its_sentence() {
    let changes = [
        (json!({"minimum": 1}), json!({"minimum": 2}), "the minimum rose from 1 to 2"),
        (
            json!({"maximum": 5}),
            json!({"exclusiveMaximum": 5}),
            "the maximum changed from 5 to 5 (exclusive)",
        ),
        (json!({}), json!({"maxLength": 8}), "the maximum length 8 was added"),
        (
            json!({"pattern": "^a"}),
            json!({"pattern": "^b"}),
            "the pattern changed from `^a` to `^b`",
        ),
        (json!({}), json!({"format": "uuid"}), "the format `uuid` was added"),
        (
            json!({"type": "number"}),
            json!({"type": "integer"}),
            "the type changed from number to integer",
        ),
        (json!({"enum": [1, 2, 3]}), json!({"enum": [1]}), "the values 2, 3 are no longer allowed"),
        (json!({"type": "string"}), json!({"enum": ["a"]}), r#"the value is now limited to "a""#),
        (json!({}), json!({"uniqueItems": true}), "the items must now be unique"),
        (json!({}), json!(false), "the field is no longer allowed"),
    ];
    let list =
        |field: &Value| json!({"properties": {"list": {"items": {"properties": {"a": field}}}}});
    for (old, new, sentence) in changes {
        let comparison = decided(&list(&old), &list(&new), Policy::Lenient);
        assert_eq!(said(&comparison), [format!("/list/*/a: {sentence}")]);
    }
}

#[test]
fn a_forward_break_is_told_from_the_old_schema_to_the_new() {
    let [old, new] = [2, 1].map(|least| json!({"properties": {"a": {"minimum": least}}}));
    assert_eq!(
        said(&compared(&[&old, &new], Rule::Level(Level::Forward, Policy::Lenient))),
        [
            "/a: the minimum fell from 2 to 1, so readers of the earlier schema reject some new payloads"
        ]
    );
}

#[test]
fn all_breaks_are_found_at_once_wherever_they_hide() {
    let schema = |most: u32, required: &[&str]| {
        let text = json!({"type": "string", "maxLength": most});
        let variant = |kind: &str| json!({"required": ["kind"], "properties": {"kind": {"const": kind}, kind: text, "both": text}});
        json!({
            "type": "object",
            "required": required,
            "properties": {
                "id": {},
                "billing": {"$ref": "#/definitions/address"},
                "shipping": {"$ref": "#/definitions/address"},
                "payment": {"type": "object", "oneOf": [variant("card"), variant("cash")]},
                "note": {"anyOf": [{"type": "null"}, {"type": "object", "properties": {"a": text, "b": text}}]},
                "labels": {"additionalProperties": text},
            },
            "if": {"required": ["gift"]},
            "then": {"properties": {"to": text, "from": text}},
            "definitions": {"address": {"properties": {"city": text}}},
        })
    };
    let findings = decided(&schema(9, &[]), &schema(8, &["id"]), Policy::Lenient).findings;
    let mut paths = Vec::from_iter(findings.iter().map(|finding| finding.path.as_str()));
    paths.sort_unstable();
    let expected = "/billing/city /from /id /labels/* /note/a /note/b /payment/both \
                    /payment/card /payment/cash /shipping/city /to";
    assert_eq!(paths.join(" "), expected);
}

#[test]
fn an_example_is_the_schemas_own_with_just_the_break_in_it() {
    let event = |quantity| json!({"id": "ord_7", "items": [{"sku": "BK-1", "quantity": quantity}], "note": "Ring twice"});
    let schema = |least| {
        json!({
            "examples": [event(3)],
            "required": ["id"],
            "properties": {"id": {"type": "string"}, "note": {"type": "string"}, "items": {"items": {
                "properties": {"sku": {"type": "string"}, "quantity": {"type": "integer", "minimum": least}},
            }}},
        })
    };
    let findings = decided(&schema(1), &schema(2), Policy::Lenient).findings;
    assert_eq!(findings[0].example.as_ref().unwrap().to_string(), event(1).to_string());
}
