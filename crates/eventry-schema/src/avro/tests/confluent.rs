//! The expected texts are those of Confluent's `AvroSchema` 8.3, on Avro 1.12.

use serde_json::json;

use super::{holding, in_json, record, schema, source};
use crate::avro::render;

fn rendered(text: impl ToString, normalize: bool) -> String {
    render(&source(text, &[]), normalize).unwrap()
}

fn with_default(field_type: &str, default: &str) -> String {
    let field = format!(r#"{{"name":"a","type":{field_type},"default":{default}}}"#);
    format!(r#"{{"type":"record","name":"R","fields":[{field}]}}"#)
}

#[test]
fn comments_are_dropped_and_every_number_is_read() {
    let big = r#"{"type":"int","x":[-123456789012345678901234567890,18446744073709551616]}"#;
    let cases = [
        (
            "/* \" */ {\"type\": // b\r\n \"int\", \"u\": \"x://y/*z*/\"}\0",
            r#"{"type":"int","u":"x://y/*z*/"}"#,
        ),
        (big, big),
        (
            r#"{"type":"int","x":[1e999,-1e999,4.9e-324]}"#,
            r#"{"type":"int","x":["Infinity","-Infinity",4.9E-324]}"#,
        ),
    ];
    for (text, stored) in cases {
        assert_eq!(rendered(text, false), stored);
    }
    let fault = render(&source("/* a\n b */ {\n,}", &[]), false).unwrap_err();
    assert!(fault.0.contains("line 3"), "{fault}");
    assert!(render(&source(r#""int" /* open"#, &[]), false).is_err());
}

#[test]
fn a_quoted_default_of_a_double_is_a_java_literal() {
    let cases = [
        (r#"" 1.5d ""#, "1.5"),
        (r#""+Infinity""#, r#""Infinity""#),
        (r#""NaN""#, r#""NaN""#),
        ("NaN", r#""NaN""#),
    ];
    for (default, stored) in cases {
        let text = with_default(r#""double""#, default);
        assert_eq!(rendered(&text, false), with_default(r#""double""#, stored));
        assert_eq!(schema(text).strict_faults(), []);
    }
}

#[test]
fn an_integer_beyond_64_bits_is_a_default_for_a_double_alone() {
    let big = "123456789012345678901234567890";
    assert_eq!(schema(with_default(r#""double""#, big)).strict_faults(), []);
    for other in [r#""long""#, r#""string""#, r#"{"type":"map","values":"string"}"#] {
        let faults = schema(with_default(other, big)).strict_faults();
        assert!(faults[0].0.starts_with(&format!("the default {big} of")), "{other}");
    }
}

#[test]
fn normalizing_writes_a_default_as_the_float_or_double_that_it_is() {
    let point = r#"{"type":"record","name":"P","fields":[{"name":"y","type":"float"},{"name":"x","type":"int"}]}"#;
    let cases = [
        (r#""double""#, "0", "0.0"),
        (r#""double""#, "9007199254740993", "9.007199254740992E15"),
        (r#""float""#, "-1", "-1.0"),
        (r#""float""#, "0.1", "0.1"),
        (r#""float""#, "0.123456789012", "0.12345679"),
        (r#""float""#, "16777217", "1.6777216E7"),
        (r#""float""#, "1.4e-45", "1.4E-45"),
        (r#"["float","int"]"#, "1", "1.0"),
        (r#"{"type":"array","items":"float"}"#, "[1,2.50]", "[1.0,2.5]"),
        (r#"{"type":"map","values":"double"}"#, r#"{"b":1,"a":2}"#, r#"{"a":2.0,"b":1.0}"#),
        (point, r#"{"y":1,"x":2}"#, r#"{"x":2,"y":1.0}"#),
    ];
    for (field_type, default, normalized) in cases {
        let text = with_default(field_type, default);
        assert_eq!(rendered(text, true), with_default(field_type, normalized));
    }
    let plain = with_default(r#""double""#, "0");
    assert_eq!(rendered(&plain, false), plain);
}

#[test]
fn normalizing_keeps_what_confluent_loses() {
    let null_namespace = r#"{"type":"enum","name":"Kind","namespace":"","symbols":["A"]}"#;
    for text in [
        with_default(r#"["null","string"]"#, r#""x""#),
        with_default(r#"["null","long"]"#, "5"),
        r#"{"type":"error","name":"E","fields":[]}"#.to_owned(),
        with_default(null_namespace, r#""A""#).replace(r#""R","#, r#""R","namespace":"shop","#),
    ] {
        assert_eq!(rendered(&text, true), text);
    }
}

#[test]
fn a_type_is_defined_where_it_is_first_used() {
    let kind = json!({"type": "enum", "name": "E", "symbols": ["A"]});
    let documented = json!({"type": "enum", "name": "E", "doc": "d", "symbols": ["A"]});
    let pair = |a, b| record("R", json!([{"name": "a", "type": a}, {"name": "b", "type": b}]));
    let name = json!("E");
    for text in [pair(&name, &kind), pair(&kind, &kind), pair(&kind, &documented)] {
        assert_eq!(rendered(&text, false), pair(&kind, &name).to_string());
        assert_eq!(in_json(&schema(text), json!({"a": "B", "b": "A"}), false).len(), 1);
    }

    let other = json!({"type": "enum", "name": "E", "symbols": ["B"]});
    let [ints, longs] =
        ["int", "long"].map(|leaf| record("E", json!([{"name": "n", "type": ["null", leaf]}])));
    assert_eq!(rendered(pair(&ints, &ints), false), pair(&ints, &name).to_string());
    for (text, cause) in [
        (pair(&kind, &other), "`E` is defined twice"),
        (pair(&ints, &longs), "`E` is defined twice"),
        (holding(json!("E")), "`E` is not defined"),
    ] {
        assert!(render(&source(text, &[]), false).unwrap_err().0.contains(cause));
    }
}

#[test]
fn confluents_own_logical_types_come_first() {
    let fields = r#"[{"name":"metadata","type":"bytes"},{"name":"value","type":"bytes"}]"#;
    let variant =
        |attributes| format!(r#"{{"type":"record","name":"V","fields":{fields},{attributes}}}"#);
    for normalize in [false, true] {
        let text = variant(r#""a":1,"logicalType":"variant""#);
        assert_eq!(rendered(text, normalize), variant(r#""logicalType":"variant","a":1"#));
    }
}
