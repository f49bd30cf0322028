use serde_json::{Value, json};

use super::{holding, record, schema, source};
use crate::{
    Direction::{self, Backward, Forward},
    avro::{AvroSchema, breaking_changes},
};

fn findings(old: &Value, new: &Value, direction: Direction) -> Vec<String> {
    breaking_changes(&schema(new), &schema(old), direction)
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn the_cases_hold_in_both_directions() {
    for line in include_str!("../../../../../tests/cases/avro.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let [old, new] = ["old", "new"].map(|side| schema(case[side].as_str().unwrap()));
        assert_eq!(new.strict_faults(), []);
        for found in [breaking_changes(&new, &old, Backward), breaking_changes(&old, &new, Forward)]
        {
            assert_eq!(found.is_empty(), case["backward"], "{}", case["name"]);
        }
    }
}

#[test]
fn a_null_default_is_not_an_absent_one() {
    let old = record("R", json!([]));
    let with = record("R", json!([{"name": "a", "type": ["null", "string"], "default": null}]));
    assert!(findings(&old, &with, Backward).is_empty());
    assert_eq!(
        findings(&old, &holding(json!(["null", "string"])), Backward),
        ["[default-missing] `/a`: the field `a` was added without a default"]
    );
}

#[test]
fn a_break_inside_a_union_is_found() {
    let new = record("R", json!([{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]));
    assert_eq!(
        findings(&json!(["null", holding(json!("int"))]), &json!(["null", new]), Backward),
        ["[default-missing] `/b`: the field `b` was added without a default"]
    );
}

#[test]
fn a_finding_reads_from_old_to_new_in_either_direction() {
    let [int, string] =
        ["int", "string"].map(|items| holding(json!({"type": "array", "items": items})));
    for direction in [Backward, Forward] {
        assert_eq!(
            findings(&int, &string, direction),
            ["[type-changed] `/a/*`: each element of the field `a` changed from int to string"]
        );
    }
    assert_eq!(
        findings(&json!(["null", "int"]), &json!(["null", "long"]), Forward),
        ["[branch-missing] the schema changed from [null, int] to [null, long], \
          and the old type cannot read long"]
    );
}

#[test]
fn only_the_readers_aliases_count_and_they_reach_through_references() {
    let user = |import: Value| {
        let text = holding(json!(["null", import["name"]]));
        AvroSchema::parse(&source(text, &[&import])).unwrap()
    };
    let old = user(json!({"type": "fixed", "name": "x.Old", "size": 1}));
    let new = user(json!({"type": "fixed", "name": "x.New", "size": 1, "aliases": ["Old"]}));
    assert!(breaking_changes(&new, &old, Backward).is_empty());
    assert_eq!(breaking_changes(&new, &old, Forward).len(), 1);
}

#[test]
fn a_clash_of_aliases_names_both_fields() {
    let old = record("R", json!([{"name": "a", "type": "int"}, {"name": "b", "type": "int"}]));
    let mut new = old.clone();
    new["fields"][1]["aliases"] = json!(["a"]);
    assert_eq!(
        findings(&old, &new, Backward),
        ["[alias-conflict] `/b`: the field `b` and the field `a` are both written, \
          and the reader's aliases name both `b`"]
    );
    assert!(findings(&old, &new, Forward).is_empty());
    assert!(findings(&new, &new, Backward).is_empty());
}

#[test]
fn a_default_that_no_reader_can_use_is_none() {
    let old = record("R", json!([]));
    for (field_type, default) in [("string", json!(null)), ("R", json!({}))] {
        let new = record("R", json!([{"name": "a", "type": field_type, "default": default}]));
        let found = findings(&old, &new, Backward);
        assert!(found[0].starts_with("[default-missing] `/a`: the field `a` was added, and its"));
        assert!(findings(&new, &new, Backward).is_empty());
    }
}
