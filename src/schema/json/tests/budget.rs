//! The work of validation is bounded, and ordinary payloads stay far inside the bound.

use serde_json::{Map, json};

use super::*;
use crate::schema::{Budget, Encoding, Payload};

const PASSWORD: &str = r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z]).{8,}";
const EXPONENTIAL: &str = r"^(a|aa)+\1b";

/// The keywords of the violations, and the steps that each byte of the payload took.
fn checked(schema: &Value, payload: &Value, strict: bool) -> (Vec<String>, usize) {
    let text = payload.to_string();
    let (document, budget) =
        (Document::parse(text.as_bytes()).unwrap(), Budget::for_payload(text.len()));
    let (payload, before) = (Payload::new(Encoding::Json(document.root())), budget.left());
    let found = parsed(schema).check(Payload { strict, ..payload }, 100, &budget);
    (found.into_iter().map(|found| found.keyword).collect(), (before - budget.left()) / text.len())
}

fn keywords(schema: Value, payload: Value) -> Vec<String> {
    checked(&schema, &payload, false).0
}

#[test]
fn look_around_keeps_its_verdict_on_a_long_string() {
    for length in [60_000, 200_000] {
        let letters = "a".repeat(length);
        let bounded = json!({"maxLength": 64, "pattern": PASSWORD});
        assert_eq!(keywords(bounded, json!(letters)), ["maxLength", "pattern"]);
        assert_eq!(keywords(json!({"pattern": PASSWORD}), json!(letters)), ["pattern"]);
        assert!(keywords(json!({"pattern": PASSWORD}), json!(letters + "A1")).is_empty());
    }
}

#[test]
fn the_budget_covers_all_the_strings_of_a_payload() {
    let schema = json!({"items": {"not": {"pattern": EXPONENTIAL}}});
    let strings = |count| json!(vec!["a".repeat(18); count]);
    assert!(keywords(schema.clone(), strings(1)).is_empty());
    assert_eq!(keywords(schema, strings(1800)), ["budget"]);
}

#[test]
fn a_budget_that_runs_out_is_never_valid() {
    let (slow, text) = (json!({"pattern": EXPONENTIAL}), "a".repeat(60));
    for (schema, payload) in [
        (json!({"not": slow}), json!(text)),
        (json!({"if": slow, "then": false}), json!(text)),
        (json!({"oneOf": [slow, true]}), json!(text)),
        (json!({"contains": slow, "minContains": 0, "maxContains": 0}), json!([text])),
        (json!({"patternProperties": {EXPONENTIAL: false}}), json!({&text: 1})),
        (json!({"propertyNames": {"not": slow}}), json!({&text: 1})),
    ] {
        let schema = json!({"$schema": DRAFT_2020, "allOf": [schema]});
        assert_eq!(keywords(schema.clone(), payload), ["budget"], "{schema}");
    }
}

#[test]
fn strict_and_the_search_for_errors_spend_the_same_budget() {
    let text = "a".repeat(60);
    let unused = json!({"patternProperties": {EXPONENTIAL: {}}});
    let schema = json!({"anyOf": [{"properties": {"a": {}}}, unused]});
    assert_eq!(checked(&schema, &json!({&text: 1}), true).0, ["budget"]);
    let schema = json!({"maxLength": 1, "pattern": EXPONENTIAL});
    assert_eq!(keywords(schema, json!(text)), ["maxLength", "budget"]);
}

#[test]
fn work_that_multiplies_the_schema_by_the_payload_is_refused() {
    let many =
        |part: &dyn Fn(usize) -> Value| json!({"allOf": Vec::from_iter((0..2000).map(part))});
    let numbers = json!(Vec::from_iter(0..5000));
    let mixed: String =
        (0..20_000_u32).map(|n| if n.count_ones() % 2 == 0 { 'a' } else { 'b' }).collect();
    for (schema, payload) in [
        (many(&|n| json!({"items": {"maximum": 5000 + n}})), &numbers),
        (many(&|_| json!({"uniqueItems": true})), &numbers),
        (many(&|n| json!({"not": {"const": [n]}})), &numbers),
        (many(&|_| json!({"format": "uri-reference"})), &json!(mixed)),
        (json!({"pattern": "a[ab]{5000}c"}), &json!(mixed)),
    ] {
        assert_eq!(keywords(schema, payload.clone()), ["budget"]);
    }
}

#[test]
fn ordinary_large_payloads_take_a_small_part_of_their_share() {
    let variant = |n| json!({"properties": {"id": {"type": "integer"}, "kind": {"const": format!("k{n}")}}, "required": ["kind"]});
    let fields =
        Map::from_iter((0..100).map(|n| (format!("field{n}"), json!({"type": "integer"}))));
    let cases = [
        (json!({"oneOf": Vec::from_iter((0..500).map(variant))}), json!({"id": 1, "kind": "k499"})),
        (json!({"anyOf": Vec::from_iter((0..500).map(|n| json!({"const": n})))}), json!(499)),
        (json!({"enum": Vec::from_iter((0..20_000).map(|n| format!("v{n}")))}), json!("v19999")),
        (json!({"properties": fields}), json!({"field1": 1, "field99": 2})),
        (json!({"type": "integer", "minimum": 0, "maximum": 9}), json!(1)),
        (json!({"pattern": PASSWORD}), json!("correct Horse 9")),
        (json!({"pattern": r"^(?!\s*$)(?=.{1,255}$)[\p{L} ]+$"}), json!("Émile Zola")),
        (json!({"pattern": r"^((?!\.\.).)*$"}), json!("a/b.c/d.e")),
        (json!({"pattern": r#"^(['"]).*\1$"#}), json!("'quoted text'")),
        (
            json!({"allOf": [{"properties": {"name": {}}}], "unevaluatedProperties": false}),
            json!({"name": "x"}),
        ),
    ];
    for (item, value) in cases {
        let schema = json!({"$schema": DRAFT_2020, "items": item});
        for strict in [false, true] {
            let (found, steps) = checked(&schema, &json!(vec![&value; 2000]), strict);
            assert!(found.is_empty() && steps < 24, "{value} {strict}: {found:?} {steps}");
        }
    }
}

#[test]
fn a_wide_union_is_decided_alike_with_its_tags_and_without() {
    let variant = |kind| json!({"properties": {"kind": {"enum": kind}, "n": {"type": "integer"}}});
    let mut branches =
        [json!(["a"]), json!(["b", 1]), json!(["c", "a"]), json!(["d"])].map(variant).to_vec();
    let tagged = json!({"oneOf": branches});
    branches.push(json!({"required": ["other"]}));
    for schema in [tagged, json!({"oneOf": branches})] {
        let library = jsonschema::validator_for(&schema).unwrap();
        for kind in [json!("a"), json!("b"), json!(1.0), json!("z"), json!([])] {
            for payload in [
                json!({"kind": kind}),
                json!({"kind": kind, "other": 1}),
                json!({"kind": kind, "n": ""}),
                json!({}),
                kind.clone(),
            ] {
                assert_eq!(
                    accepts(&parsed(&schema), &payload),
                    library.is_valid(&payload),
                    "{payload}"
                );
            }
        }
    }
}
