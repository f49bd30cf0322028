use serde::Deserialize;
use serde_json::json;

use super::*;
use crate::{
    Level::*,
    Policy::{Lenient, Strict},
};

/// A model-labelled change.
#[derive(Deserialize)]
struct Case {
    name: String,
    old: Value,
    new: Value,
    backward: bool,
    backward_strict: bool,
}

fn cases() -> impl Iterator<Item = Case> {
    let lines = include_str!("../../../../../tests/cases/json-schema.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn every_case_gets_its_verdict_in_both_directions() {
    for Case { name, old, new, backward, backward_strict } in cases() {
        for (policy, safe) in [(Lenient, backward), (Strict, backward_strict)] {
            let expected = if safe {
                CompatibilityVerdict::Compatible
            } else {
                CompatibilityVerdict::Incompatible
            };
            assert_eq!(decided(&old, &new, policy).verdict(), expected, "{name} under {policy}");
            let mirrored = compared(&[&new, &old], Rule::Level(Forward, policy));
            assert_eq!(mirrored.verdict(), expected, "{name} under {policy}");
        }
    }
}

#[test]
fn no_breaking_case_passes_the_event_rules() {
    for Case { name, old, new, .. } in cases().filter(|case| !case.backward) {
        assert_ne!(
            compared(&[&old, &new], Rule::Event).verdict(),
            CompatibilityVerdict::Compatible,
            "{name}"
        );
    }
}

fn fields(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

#[test]
fn each_level_looks_in_its_directions() {
    let (narrow, wide) = (json!({"type": "integer"}), json!({"type": "number"}));
    let levels = [None, Backward, Forward, Full];
    assert_eq!(
        levels.map(|level| passes(&[&narrow, &wide], level, Strict)),
        [true, true, false, false]
    );
    assert_eq!(
        levels.map(|level| passes(&[&wide, &narrow], level, Strict)),
        [true, false, true, false]
    );
    assert!(passes(&[&narrow], FullTransitive, Strict));
}

#[test]
fn a_name_cannot_come_back_with_another_type() {
    let first = fields(json!({"id": {}, "code": {"type": "string"}}));
    let second = fields(json!({"id": {}}));
    let third = fields(json!({"id": {}, "code": {"type": "integer"}}));
    assert!(passes(&[&second, &third], Backward, Lenient));
    for level in [Backward, Forward] {
        let findings = compared(&[&first, &second, &third], Rule::Level(level, Lenient)).findings;
        assert_eq!((findings[0].against, findings[0].path.as_str()), (1, "/code"));
    }
}

#[test]
fn only_a_transitive_level_asks_what_the_latest_has_given_up() {
    let versions =
        [json!({"type": "string"}), json!({"type": "integer"}), json!({"type": "number"})];
    for policy in [Lenient, Strict] {
        assert!(passes(&versions.each_ref(), Backward, policy));
        assert!(!passes(&versions.each_ref(), BackwardTransitive, policy));
    }
}

#[test]
fn recursive_schemas_are_compared() {
    let list = |n| fields(json!({"n": {"type": n}, "next": {"$ref": "#"}}));
    assert!(passes(&[&list("integer"), &list("number")], Backward, Strict));
    assert!(!passes(&[&list("number"), &list("integer")], Backward, Lenient));
}

#[test]
fn a_change_in_an_import_counts() {
    let version = |length| {
        let code = source(json!({"type": "string", "maxLength": length}));
        importing(fields(json!({"c": {"$ref": "code.json"}})), &[("code.json", code)])
    };
    let findings = |old, new| {
        let rule = Rule::Level(Backward, Lenient);
        crate::compare(&version(new), &[version(old)], rule, &Uncached).unwrap().findings
    };
    assert_eq!(findings(3, 5), []);
    assert_eq!(
        findings(5, 3)[0].to_string(),
        r#"[payload-rejected] `/c`: the maximum length fell from 5 to 3 (example payload: {"c":"examp"})"#
    );
}

#[test]
fn a_format_counts_in_every_draft() {
    for draft in [DRAFT_4, DRAFT_7, DRAFT_2020] {
        let old = json!({"$schema": draft, "type": "string"});
        let new = json!({"$schema": draft, "type": "string", "format": "uuid"});
        assert!(!passes(&[&old, &new], Backward, Lenient));
    }
}

#[test]
fn strict_names_the_way_out_for_an_optional_field() {
    let old = fields(json!({"sku": {"type": "string"}}));
    let new = fields(json!({"sku": {"type": "string"}, "qty": {"type": "integer"}}));
    let findings = compared(&[&old, &new], Rule::Level(Backward, Strict)).findings;
    assert_eq!(findings[0].path, "/qty");
    assert!(findings[0].message.contains("LENIENT"));
}

#[test]
fn a_break_that_was_waived_does_not_hold_up_later_revisions_or_hide_another() {
    let closed = |properties| json!({"properties": properties, "additionalProperties": false});
    let first = closed(json!({"id": {}, "old": {"deprecated": true}}));
    let second = closed(json!({"id": {}}));
    let third = closed(json!({"id": {}, "new": {}}));
    assert!(
        compared(&[&first, &second], Rule::Event).findings.iter().all(|finding| finding.waivable)
    );
    assert_eq!(compared(&[&first, &second, &third], Rule::Event).findings, []);

    let first = fields(json!({"id": {}, "code": {"type": "string"}}));
    let second = fields(json!({"id": {}, "old": {"deprecated": true}}));
    let third = fields(json!({"id": {}, "code": {"type": "integer"}}));
    let findings = compared(&[&first, &second, &third], Rule::Event).findings;
    assert!(
        findings.iter().any(|finding| finding.path == "/code" && !finding.waivable),
        "{findings:?}"
    );
}
