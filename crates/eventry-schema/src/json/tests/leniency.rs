//! What the meta-schemas refuse, though Confluent takes it or a generator writes it.

use serde_json::json;

use super::*;

#[test]
fn a_schema_with_one_plain_meaning_is_read_by_it() {
    let cases = [
        (
            json!({"type": "string", "examples": "x", "title": 1, "deprecated": "yes"}),
            json!("a"),
            json!(1),
        ),
        (
            json!({"type": ["string", "string"], "$comment": [], "readOnly": "no"}),
            json!("a"),
            json!(1),
        ),
        (json!({"type": "object", "required": []}), json!({}), json!(1)),
        (json!({"required": ["a", "a"]}), json!({"a": 1}), json!({})),
        (json!({"dependencies": {"a": ["b", "b"], "b": []}}), json!({"b": 1}), json!({"a": 1})),
        (json!({"enum": [1, 1]}), json!(1), json!(2)),
        (json!({"properties": {"a": {"oneOf": []}}}), json!({}), json!({"a": 1})),
        (
            json!({"properties": {"a": {"anyOf": [], "type": "null"}}}),
            json!({}),
            json!({"a": null}),
        ),
        (json!({"properties": {"a": {"type": []}}}), json!({}), json!({"a": 1})),
        (json!({"properties": {"a": {"enum": []}}}), json!({}), json!({"a": 1})),
        (json!({"properties": {"a": false, "b": true}}), json!({"b": 1}), json!({"a": 1})),
        (json!({"allOf": [], "type": "null"}), json!(null), json!(1)),
        (json!({"minimum": 0, "exclusiveMinimum": true}), json!(1), json!(0)),
        (json!({"maximum": 0, "exclusiveMaximum": false}), json!(0), json!(1)),
        (json!({"exclusiveMaximum": 1}), json!(0), json!(1)),
        (json!({"minimum": 0, "maximum": null}), json!(1e300), json!(-1)),
        (json!({"multipleOf": -2}), json!(4), json!(3)),
        (json!({"minLength": -1, "maxLength": 1.0}), json!(""), json!("ab")),
        (
            json!({"type": "null", "definitions": {"unused": {"type": "any"}, "note": "x"}}),
            json!(null),
            json!(1),
        ),
    ];
    for draft in [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020] {
        for (mut text, valid, invalid) in cases.clone() {
            text["$schema"] = draft.into();
            let schema = parsed(&text);
            assert!(accepts(&schema, valid) && !accepts(&schema, invalid), "{text}");
            assert_eq!(
                decided(&json!({}), &text, Policy::Strict).verdict(),
                CompatibilityVerdict::Incompatible
            );
            assert_eq!(
                decided(&text, &json!({}), Policy::Strict).verdict(),
                CompatibilityVerdict::Compatible
            );
        }
    }
    let empty_tuple = parsed(json!({"items": [], "additionalItems": false}));
    assert!(accepts(&empty_tuple, json!([])) && !accepts(&empty_tuple, json!([1])));
}

#[test]
fn what_has_no_plain_meaning_is_refused_with_its_place() {
    let cases = [
        (json!({"properties": {"a/b": {"required": true}}}), "#/properties/a~1b/required"),
        (json!({"properties": {"a": "string"}}), "#/properties/a"),
        (json!({"type": ["string", "Date"]}), "#/type/1"),
        (json!({"required": [1]}), "#/required/0"),
        (json!({"enum": "a"}), "#/enum"),
        (json!({"oneOf": {}}), "#/oneOf"),
        (json!({"maxLength": -1}), "#/maxLength"),
        (json!({"minItems": 1.5}), "#/minItems"),
        (json!({"multipleOf": 0}), "#/multipleOf"),
        (json!({"minimum": "Infinity"}), "#/minimum"),
        (json!({"uniqueItems": "true"}), "#/uniqueItems"),
        (
            json!({"$ref": "#/definitions/a", "definitions": {"a": {"type": "any"}}}),
            "#/definitions/a/type",
        ),
    ];
    for (schema, place) in cases {
        let message = refusal(&schema);
        assert!(message.starts_with(&format!("`{place}` is not valid")), "{schema}: {message}");
    }
}

#[test]
fn references_find_what_confluent_and_ajv_find() {
    let text = json!({"type": "string"});
    let schemas = [
        json!({"$ref": "A", "$defs": {"a": {"$id": "A", "type": "string"}}}),
        json!({"$ref": "#A", "$defs": {"a": {"$id": "#A", "type": "string"}}}),
        json!({"$ref": "B", "$defs": {"a": {"$id": "A", "type": "string"}, "b": {"$id": "B", "$ref": "A"}}}),
        json!({"$schema": DRAFT_2020, "$ref": "#A", "$defs": {"a": {"$id": "#A", "type": "string"}}}),
        json!({"allOf": [{"$id": "inner", "allOf": [{"$ref": "#/definitions/a"}]}], "definitions": {"a": text}}),
        json!({"$ref": "https://json-schema.org/draft-07/schema#/properties/title"}),
    ];
    for schema in schemas {
        assert!(accepts(&parsed(&schema), json!("a")) && !accepts(&parsed(&schema), 1), "{schema}");
    }
}

#[test]
fn an_id_in_defs_does_not_change_a_schema_that_draft_7_can_read() {
    let inner = json!({"$id": "A", "items": {"$ref": "#"}});
    let schema = parsed(
        json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": inner}}),
    );
    assert!(accepts(&schema, json!({"a": [{}]})) && !accepts(&schema, json!({"a": [[]]})));
}

#[test]
fn a_listed_number_is_exact_beyond_a_double() {
    let [big, next] = ["1180591620717411303425", "1180591620717411303426"];
    for shape in ["N", "[N, 1]", r#"{"a": [N], "b": "x"}"#] {
        let [value, near] = [big, next].map(|number| shape.replace('N', number));
        let [one, other, all] = [
            format!(r#"{{"const": {value}}}"#),
            format!(r#"{{"const": {near}}}"#),
            format!(r#"{{"enum": ["a", {value}, 0.12345678901234567890123]}}"#),
        ];
        for schema in [&one, &all].map(parsed) {
            assert!(accepts(&schema, &value), "{value}");
            for refused in [&*near, "null", "[]", "{}", "0.12345678901234568"] {
                assert!(!accepts(&schema, refused), "{value} {refused}");
            }
        }
        assert!(
            accepts(&parsed(&all), r#""a""#) && accepts(&parsed(&all), "0.12345678901234567890123")
        );

        let verdict = |old: &str, new: &str| {
            let rule = Rule::Level(Level::Backward, Policy::Strict);
            crate::compare(&source(new), &[source(old)], rule, &Uncached).unwrap().verdict()
        };
        assert_eq!(verdict(&one, &all), CompatibilityVerdict::Compatible, "{value}");
        assert_eq!(verdict(&one, &other), CompatibilityVerdict::Incompatible, "{value}");
    }
}

#[test]
fn a_constraint_that_has_no_effect_is_a_warning() {
    let beside = |draft| json!({"$schema": draft, "items": {"$ref": "#", "maxItems": 1, "default": [], "x-a": 1}});
    let cases = [
        (beside(DRAFT_7), "`maxItems` is ignored: up to draft 7 nothing counts beside a `$ref`"),
        (
            json!({"$schema": DRAFT_4, "const": 1}),
            "`const` is ignored: it belongs to a later draft",
        ),
        (json!({"contains": {}, "minContains": 2}), "`minContains` is ignored"),
        (json!({"exclusiveMinimum": true}), "`exclusiveMinimum` is ignored: it sets no bound"),
        (json!({"maximum": null}), "`maximum` is ignored: it sets no bound"),
        (json!({"properties": {"$id": "a"}}), "`$id` is ignored"),
        (json!({"definitions": {"a": {"type": "strng"}}}), "`#/definitions/a/type` is not valid"),
    ];
    for (text, expected) in cases {
        let schema = parsed(&text);
        let [warning] = schema.warnings() else { panic!("one warning for {text}") };
        assert_eq!(warning.code, "ignored_keyword");
        assert!(warning.message.contains(expected), "{}", warning.message);
    }
    assert_eq!(parsed(beside(DRAFT_2019)).warnings(), []);
}
