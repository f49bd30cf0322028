//! The work of validation is bounded, and ordinary payloads stay far inside the bound.

use serde_json::{Map, json};

use super::*;
use crate::{Budget, Encoding, Payload};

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

#[test]
fn a_counted_repeat_takes_no_more_than_the_share_of_its_string() {
    let words = |length| "lorem ipsum dolor sit amet ".repeat(100)[..length].to_owned();
    for (pattern, text) in [
        (r"^(\S+\s*){1,500}$", words(1500)),
        (r".{1,2048}$", words(1500)),
        (r".{1000,2048}$", words(1500)),
        (r"^.{0,2048}\S.{0,2048}$", words(2000)),
        (r".{1,255}$", words(250)),
        (r"^(\w+\s?){1,50}$", words(250)),
        (r"^(\S+\s*){1,100}$", words(500)),
        (r"^(\S*\s*){0,500}$", words(1500)),
        (r"^(\S+\s*){200,}$", words(1500)),
        (r"^([a-zA-Z0-9]{1,63}\.?){1,127}$", "abcdefghijklmnopqrstuvwxyz.eu.example.com".into()),
    ] {
        let (found, steps) = checked(&json!({"pattern": pattern}), &json!(text), false);
        assert!(found.is_empty() && steps < Budget::steps_for(1), "{pattern}: {found:?} {steps}");
    }
}

#[test]
fn keeping_only_the_strongest_round_changes_no_answer() {
    let strings = (0..8).flat_map(|length| {
        (0..1 << length).map(move |bits: u32| {
            String::from_iter((0..length).map(|at| if (bits >> at) & 1 == 0 { 'a' } else { 'b' }))
        })
    });
    let strings = Vec::from_iter(strings);
    for body in ["a+b?", "a?b?", "a|ab|bb", "a{1,2}b?", "(?!bb).", "(a{0,2}b){1,2}", "a{2,}|b"] {
        for count in ["{0,3}", "{1,2}", "{2,4}", "{3}", "{2,}"] {
            for (before, after) in [("^", "$"), ("b", "$"), ("b", "bb"), ("^.(?=", "$)")] {
                let pattern = format!("{before}({body}){count}{after}");
                for string in &strings {
                    let answers = crate::json::pattern::answers_of_each_engine(&pattern, string);
                    assert!(
                        answers.iter().all(|answer| *answer == answers[0]),
                        "{pattern} {string}"
                    );
                }
            }
        }
    }
}

fn country_rule(n: usize) -> Value {
    let then = json!({"properties": {"z": {"pattern": r"^\d+$"}}});
    json!({"if": {"properties": {"c": {"const": format!("C{n}")}}}, "then": then})
}

#[test]
fn rules_for_other_tags_cost_nothing() {
    let schema = json!({"items": {"allOf": Vec::from_iter((0..250).map(country_rule))}});
    let mut items = vec![json!({"c": "C7", "z": "123"}); 10_000];
    let (found, steps) = checked(&schema, &json!(items), false);
    assert!(found.is_empty() && steps < 8, "{found:?} {steps}");
    items.push(json!({"c": "C249", "z": "x"}));
    assert_eq!(keywords(schema, json!(items)), ["pattern"]);
}

#[test]
fn rules_are_decided_alike_with_their_tags_and_without() {
    for (keyword, more) in [
        ("title", json!("plain")),
        ("else", json!({"required": ["z"]})),
        ("required", json!(["z"])),
        ("type", json!("object")),
        ("type", json!("string")),
    ] {
        let mut rules = Vec::from_iter((0..6).map(country_rule));
        rules[1][keyword] = more;
        let (properties, rest) = (json!({"c": true}), json!({"type": "string"}));
        let schema = json!({"$schema": DRAFT_2020, "allOf": rules, "properties": properties, "unevaluatedProperties": rest});
        let (ours, library) = (parsed(&schema), jsonschema::validator_for(&schema).unwrap());
        for tag in [json!("C0"), json!("C1"), json!("other"), json!([])] {
            let with = |z: Value| json!({"c": tag, "z": z});
            let untagged = [json!({"z": "x"}), tag.clone()];
            for payload in
                [json!({"c": tag}), with(json!("x")), with(json!(1))].into_iter().chain(untagged)
            {
                assert_eq!(
                    accepts(&ours, &payload),
                    library.is_valid(&payload),
                    "{keyword} {payload}"
                );
            }
        }
    }
}

#[test]
fn the_error_names_the_value_and_the_pattern_where_the_steps_ran_out() {
    let (slow, text) = (json!({"pattern": EXPONENTIAL}), "a".repeat(60));
    let (keyed, key_path) = (json!({"b": 1, &text: 1}), format!("/{text}"));
    for (schema, payload, path) in [
        (json!({"properties": {"a/b": {"items": slow}}}), json!({"a/b": [1, text]}), "/a~1b/1"),
        (json!({"items": {"maxLength": 1, "pattern": EXPONENTIAL}}), json!([text]), "/0"),
        (json!({"patternProperties": {EXPONENTIAL: false}}), keyed.clone(), key_path.as_str()),
        (json!({"propertyNames": {"not": slow}}), keyed.clone(), key_path.as_str()),
    ] {
        let payload = payload.to_string();
        let document = Document::parse(payload.as_bytes()).unwrap();
        let last = parsed(&schema).violations(document.root(), 100).pop().unwrap();
        assert_eq!((last.keyword.as_str(), last.path.as_str()), ("budget", path));
        assert!(last.message.contains(EXPONENTIAL), "{}", last.message);
    }
}
