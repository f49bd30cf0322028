use serde_json::{Value, json};

use super::{holding, in_binary, in_json, record, schema, source};
use crate::{
    Direction::Backward,
    avro::{AvroSchema, breaking_changes, render},
};

/// Records that each hold the one before twice.
fn doubling(levels: usize, leaf: &str) -> Value {
    let level = |n: usize| {
        let inner = if n == 0 { leaf.to_owned() } else { format!("T{}", n - 1) };
        record(
            &format!("T{n}"),
            json!([{"name": "a", "type": inner}, {"name": "b", "type": inner}]),
        )
    };
    (0..=levels).map(level).collect()
}

fn last_of(levels: usize, leaf: &str) -> AvroSchema {
    AvroSchema::parse(&source(format!("\"T{levels}\""), &[&doubling(levels, leaf)])).unwrap()
}

#[test]
fn a_long_doubling_chain_gets_the_right_answers() {
    let [int, long] = ["int", "long"].map(|leaf| last_of(5000, leaf));
    assert!(breaking_changes(&long, &int, Backward).is_empty());
    assert_eq!(breaking_changes(&int, &long, Backward).len(), 2);
    assert!(!int.is_equivalent(&long));
    assert!(int.resolved().is_err());
}

#[test]
fn values_that_take_no_bytes_are_bounded() {
    assert!(in_binary(&last_of(60, "null"), &[])[0].starts_with("limit@"));
    for items in [json!("null"), record("Empty", json!([]))] {
        let array = schema(json!({"type": "array", "items": items}));
        assert!(in_binary(&array, &[100, 0]).is_empty());
        assert_eq!(in_binary(&array, &[0xfe, 0xff, 0xff, 0xff, 0x7f, 0]), ["limit@"]);
    }
}

#[test]
fn nesting_is_bounded() {
    let list = schema(holding(json!(["null", "R"])));
    let nested = |levels: usize| [vec![2; levels - 1], vec![0]].concat();
    assert!(in_binary(&list, &nested(128)).is_empty());
    assert_eq!(in_binary(&list, &nested(129)), [format!("limit@{}", "/a".repeat(128))]);
    assert!(render(&source(r#"{"type":"array","items":"#.repeat(100_000), &[]), false).is_err());
}

#[test]
fn ambiguous_unions_are_not_explored_exponentially() {
    let twin = record("S", json!([{"name": "a", "type": ["R", "S"]}]));
    let ambiguous = holding(json!(["R", twin]));
    let value = (0..100).fold(json!(1), |inner, _| json!({"a": inner}));
    assert_eq!(in_json(&schema(&ambiguous), &value, true), ["union@/a"]);
    let defaulted = record("D", json!([{"name": "d", "type": ambiguous, "default": value}]));
    assert!(!schema(defaulted).strict_faults().is_empty());
}

#[test]
fn a_wide_record_reports_a_hundred_breaks() {
    let wide = |leaf| {
        let fields = (0..10_000).map(|n| json!({"name": format!("f{n}"), "type": leaf}));
        schema(record("R", fields.collect()))
    };
    assert_eq!(breaking_changes(&wide("int"), &wide("long"), Backward).len(), 100);
}

#[test]
fn a_long_text_is_not_read_once_for_each_branch() {
    let branch = |n: usize| {
        let fields =
            json!([{"name": "a", "type": "bytes"}, {"name": format!("f{n}"), "type": "int"}]);
        record(&format!("R{n}"), fields)
    };
    let union = schema(Value::from_iter((0..2000).map(branch)));
    let (short, long) = ("x", "x".repeat(100_000));
    assert!(in_json(&union, json!({"a": short, "f1999": 1}), false).is_empty());
    assert_eq!(in_json(&union, json!({"a": long, "f1999": 1}), false), ["limit@"]);
    assert!(in_json(&union, json!({"R1999": {"a": long, "f1999": 1}}), false).is_empty());
}

#[test]
fn a_long_key_is_cut_in_the_paths_below_it() {
    let map = schema(json!({"type": "map", "values": {"type": "array", "items": "int"}}));
    let found = in_json(&map, json!({"k".repeat(100_000): ["", ""]}), false);
    assert_eq!(found[1], format!("type@/{}…/1", "k".repeat(256)));
}
