//! Large schemas get the right verdict within the budget, and explosive ones get no wrong one.

use serde_json::{Map, json};

use super::*;

/// Going from `narrow` to `wide` passes every rule, and going back is refused at `path`.
fn assert_widening(narrow: Value, wide: Value, path: &'static str) {
    on_full_stack(move || {
        let strict = Rule::Level(Level::Backward, Policy::Strict);
        for rule in [Rule::Event, Rule::Level(Level::Backward, Policy::Lenient), strict] {
            assert_eq!(compared(&[&narrow, &wide], rule).findings, [], "{rule:?}");
            let findings = compared(&[&wide, &narrow], rule).findings;
            let found =
                findings.iter().any(|finding| finding.path == path && finding.example.is_some());
            assert!(found, "{rule:?}: {findings:?}");
        }
    });
}

fn variant(number: usize, pattern: &str) -> Value {
    json!({
        "type": "object",
        "required": ["kind", "id"],
        "properties": {"kind": {"const": format!("k{number}")}, "id": {"type": "string", "pattern": pattern}},
    })
}

#[test]
fn a_union_of_2000_tagged_variants() {
    for keyword in ["oneOf", "anyOf"] {
        let plain = Vec::from_iter((0..2000).map(|number| variant(number, "^[a-c]$")));
        let mut changed = plain.clone();
        changed[1500] = variant(1500, "^[a-z]$");
        changed.reverse();
        assert_widening(json!({keyword: plain}), json!({keyword: changed}), "/id");
        assert_widening(json!({keyword: plain[..1999]}), json!({keyword: plain}), "/kind");
    }
}

#[test]
fn a_field_added_to_each_of_2000_variants() {
    let mut variants = Vec::from_iter((0..2000).map(|number| variant(number, "^a")));
    let old = json!({"oneOf": variants});
    variants
        .iter_mut()
        .for_each(|variant| variant["properties"]["note"] = json!({"type": "string"}));
    let grown = json!({"oneOf": variants});
    assert_eq!(compared(&[&old, &grown], Rule::Event).findings, []);
}

#[test]
fn an_enum_of_20000_values() {
    let kinds: [fn(usize) -> Value; 2] = [Value::from, |number| format!("code-{number}").into()];
    for value in kinds {
        let codes = |count| json!({"properties": {"code": {"enum": Vec::from_iter((0..count).map(value))}}});
        assert_widening(codes(19_999), codes(20_000), "/code");
    }
}

#[test]
fn an_object_of_5000_properties() {
    let object = |last: f64| {
        let field = |at| {
            (
                format!("p{at}"),
                json!({"type": "number", "maximum": if at == 4999 { last } else { 1.5 }}),
            )
        };
        let properties = Map::from_iter((0..5000).map(field));
        json!({"type": "object", "required": Vec::from_iter(properties.keys()), "properties": properties})
    };
    assert_widening(object(1.5), object(2.5), "/p4999");
}

#[test]
fn twenty_independent_rules_of_which_one_changes() {
    for needs_flag in [true, false] {
        let rules = |changed: &str| {
            let rule = |at| {
                let (flag, field) = (format!("flag{at}"), format!("field{at}"));
                let pattern = if at == 13 { changed } else { "^[a-c]$" };
                json!({
                    "if": {"properties": {&flag: {"const": true}}, "required": Vec::from_iter(needs_flag.then_some(&flag))},
                    "then": {"required": [field], "properties": {field: {"type": "string", "pattern": pattern}}},
                })
            };
            json!({"type": "object", "properties": {"id": {}}, "allOf": Vec::from_iter((0..20).map(rule))})
        };
        assert_widening(rules("^[a-c]$"), rules("^[a-z]$"), "/field13");
    }
}

#[test]
fn explosive_patterns_are_never_passed_wrongly() {
    let string = |pattern: &str| json!({"type": "string", "pattern": pattern});
    let narrowings = [
        ("^[ab]*a[ab]{30}$", "^[ab]*a[ab]{29}b$"),
        ("^(a+)+$", "^(a{1,50}){1,50}$"),
        (r"^(?=(a+)+b)\w{40,}$", r"^(?=(a+)+b)\w{41,}$"),
    ];
    for (old, new) in narrowings {
        assert_ne!(
            decided(&string(old), &string(new), Policy::Strict).verdict(),
            CompatibilityVerdict::Compatible
        );
        assert_ne!(
            decided(&string(new), &string(old), Policy::Strict).verdict(),
            CompatibilityVerdict::Incompatible
        );
    }
}

#[test]
fn a_widening_that_takes_a_search_is_not_searched_again_for_each_of_200_revisions() {
    let revision = |count: usize, pattern: &str| {
        let mut fields =
            Map::from_iter((0..count).map(|at| (at.to_string(), json!({"type": "string"}))));
        fields.insert("id".to_owned(), json!({"type": "string", "pattern": pattern}));
        json!({"type": "object", "properties": fields})
    };
    let mut revisions = Vec::from_iter((1..=200).map(|count| revision(count, "^[a-f]{1,200}$")));
    for count in [200, 201] {
        revisions.push(revision(count, "^[a-z]{1,400}$"));
        assert_eq!(compared(&Vec::from_iter(&revisions), Rule::Event).findings, []);
        revisions.pop();
    }
}

#[test]
fn a_field_added_to_each_variant_however_the_union_is_written() {
    let kinds = |count: usize| Vec::from_iter((0..count).map(|number| format!("k{number}")));
    let base = |count| json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": kinds(count)}}});
    let tag = |kind: &String| json!({"properties": {"kind": {"const": kind}}});
    let shapes: [&dyn Fn(&Value) -> Value; 3] = [
        &|own| {
            let rules = kinds(150).into_iter().map(|kind| json!({"if": tag(&kind), "then": own}));
            json!({"allOf": Vec::from_iter([base(150)].into_iter().chain(rules))})
        },
        &|own| {
            let variants = kinds(400)
                .into_iter()
                .map(|value| json!({"allOf": [{"$ref": "#/definitions/base"}, tag(&value), own]}));
            json!({"oneOf": Vec::from_iter(variants), "definitions": {"base": base(400)}})
        },
        &|own| {
            let variants = kinds(2000).into_iter().map(|kind| json!({"allOf": [tag(&kind), own]}));
            json!({"allOf": [base(2000), {"oneOf": Vec::from_iter(variants)}]})
        },
    ];
    let old = json!({"properties": {"id": {"type": "string"}}});
    let new = json!({"properties": {"id": {"type": "string"}, "note": {"type": "string"}}});
    for (number, shape) in shapes.iter().enumerate() {
        assert_eq!(
            compared(&[&shape(&old), &shape(&new)], Rule::Event).findings,
            [],
            "shape {number}"
        );
    }
}
