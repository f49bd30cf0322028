use serde_json::json;

use super::{holding, in_binary, in_json, record, schema};

#[test]
fn json_violations_have_pointers() {
    let order = schema(record(
        "Order",
        json!([
            {"name": "id", "type": "string"},
            {"name": "counts", "type": {"type": "array", "items": "int"}},
            {"name": "state", "type": {"type": "enum", "name": "E", "symbols": ["A"]}, "default": "A"},
            {"name": "hash", "type": {"type": "fixed", "name": "F", "size": 1}, "default": "x"},
        ]),
    ));
    let extra = json!({"id": "1", "counts": [], "a/b": 1});
    assert!(in_json(&order, &extra, false).is_empty());
    assert_eq!(in_json(&order, &extra, true), ["undeclared@/a~1b"]);
    assert_eq!(
        in_json(&order, json!({"counts": [1, 1_u64 << 31], "state": "B", "hash": "xy"}), false),
        ["type@/counts/1", "enum@/state", "size@/hash", "required@/id"]
    );
}

#[test]
fn a_union_takes_wrapped_and_plain_values() {
    let union =
        schema(json!(["null", "int", holding(json!("int")), {"type": "map", "values": "null"}]));
    for valid in ["null", "1", r#"{"int":1}"#, r#"{"R":{"a":1}}"#, r#"{"a":1}"#, r#"{"int":null}"#]
    {
        assert!(in_json(&union, valid, true).is_empty(), "{valid}");
    }
    assert_eq!(in_json(&union, json!({"R": {"a": ""}}), false), ["type@/R/a"]);
    assert_eq!(in_json(&union, json!({"a": 1, "b": 1}), true), ["undeclared@/b"]);
    assert_eq!(in_json(&union, json!(true), false), ["union@"]);
}

#[test]
fn binary_faults_are_named_and_placed() {
    let list = schema(holding(json!({"type": "array", "items": ["null", "string"]})));
    assert!(in_binary(&list, &[4, 0, 2, 2, b'x', 0]).is_empty());
    assert!(in_binary(&list, &[1, 2, 0, 0]).is_empty());
    let faults: [(&[u8], _); 8] = [
        (&[], "truncated@/a"),
        (&[0, 0], "trailing@"),
        (&[4, 0, 4], "union@/a/1"),
        (&[2, 2, 2, 0xff, 0], "encoding@/a/0"),
        (&[2, 2, 1], "encoding@/a/0"),
        (&[2, 2, 0xfe, 0xff, 0xff, 0xff, 0x7f], "truncated@/a/0"),
        (&[1, 4, 0, 0], "encoding@/a"),
        (&[0xff; 11], "encoding@/a"),
    ];
    for (bytes, expected) in faults {
        assert_eq!(in_binary(&list, bytes), [expected], "{bytes:?}");
    }
    let state = schema(json!({"type": "enum", "name": "E", "symbols": ["A"]}));
    assert_eq!(in_binary(&state, &[2]), ["enum@"]);
}

#[test]
fn no_number_is_rounded_into_its_type() {
    let cases = [
        ("int", "2147483647", true),
        ("int", "2147483648", false),
        ("int", "0.99999999999999999999", false),
        ("long", "-9223372036854775808", true),
        ("long", "-9223372036854775809", false),
        ("long", "9007199254740992.5", false),
        ("float", "3.4028235e38", true),
        ("float", "3.5e38", false),
        ("double", "3.5e38", true),
    ];
    for (primitive, number, is_valid) in cases {
        for declared in [json!(primitive), json!(["null", primitive])] {
            assert_eq!(in_json(&schema(declared), number, false).is_empty(), is_valid, "{number}");
        }
    }
}
