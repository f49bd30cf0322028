use serde_json::json;

use super::{holding, record, schema, source};
use crate::avro::{AvroSchema, render};

const ORDER: &str = r#"{"z": {"b": 1e10, "a": "\u001f"}, "aliases": ["x.Z", "y.A", ".N"], "doc": "",
  "name": "x.Order", "type": "error", "fields": [
    {"k": 1, "aliases": ["q", "p"], "order": "DESCENDING", "default": "1.5", "doc": "d",
     "type": {"type": "double"}, "name": "a"},
    {"name": "b", "order": "ascending",
     "type": {"scale": 2, "c": 0, "precision": 9, "logicalType": "decimal", "type": "bytes"}},
    {"name": "c", "type": {"default": "A", "symbols": ["B", "A"], "name": "x.E", "type": "enum"}},
    {"name": "d", "type": ["x.E", {"size": 1, "namespace": "", "name": "F", "type": "fixed"}]},
    {"name": "e", "type": {"type": "map", "values": "F", "logicalType": "date", "c": 0}}]}"#;

fn rendered(text: &str, normalize: bool) -> String {
    render(&source(text, &[]), normalize).unwrap()
}

#[test]
fn the_stored_text_is_pinned() {
    let expected = concat!(
        r#"{"type":"error","name":"Order","namespace":"x","doc":"","fields":["#,
        r#"{"name":"a","type":"double","doc":"d","default":1.5,"order":"descending","#,
        r#""aliases":["q","p"],"k":1},{"name":"b","type":"#,
        r#"{"type":"bytes","scale":2,"c":0,"precision":9,"logicalType":"decimal"}},"#,
        r#"{"name":"c","type":{"type":"enum","name":"E","symbols":["B","A"],"default":"A"}},"#,
        r#"{"name":"d","type":["E",{"type":"fixed","name":"F","namespace":"","size":1}]},"#,
        r#"{"name":"e","type":{"type":"map","values":"F","logicalType":"date","c":0}}],"#,
        r#""z":{"b":1.0E10,"a":"\u001F"},"aliases":["Z","y.A",".N"]}"#,
    );
    assert_eq!(rendered(ORDER, false), expected);
    assert_eq!(rendered("\u{feff}{\"type\": \"string\"}", false), r#""string""#);
}

#[test]
fn the_normalized_text_is_pinned() {
    let expected = concat!(
        r#"{"type":"error","name":"Order","namespace":"x","fields":["#,
        r#"{"name":"a","type":"double","doc":"d","default":1.5,"order":"descending","#,
        r#""aliases":["p","q"],"k":1},{"name":"b","type":"#,
        r#"{"type":"bytes","logicalType":"decimal","precision":9,"scale":2,"c":0}},"#,
        r#"{"name":"c","type":{"type":"enum","name":"E","symbols":["B","A"],"default":"A"}},"#,
        r#"{"name":"d","type":["E",{"type":"fixed","name":"F","namespace":"","size":1}]},"#,
        r#"{"name":"e","type":{"type":"map","values":"F","c":0,"logicalType":"date"}}],"#,
        r#""z":{"a":"\u001F","b":1.0E10},"aliases":[".N","Z","y.A"]}"#,
    );
    assert_eq!(rendered(ORDER, true), expected);
    assert!(schema(ORDER).is_equivalent(&schema(expected)));
}

#[test]
fn a_referenced_type_is_stored_by_name_unless_it_is_redefined() {
    let [import, other] = [1, 2].map(|size| json!({"type": "fixed", "name": "F", "size": size}));
    let (by_name, inlined) = (holding(json!("F")), holding(import.clone()));
    let stored = |text| render(&source(text, &[&import]), false).unwrap();
    assert_eq!(stored(&by_name), by_name.to_string());
    assert_eq!(stored(&inlined), by_name.to_string());
    let redefined = holding(other);
    assert_eq!(stored(&redefined), redefined.to_string());

    let referrer = AvroSchema::parse(&source(&by_name, &[&import])).unwrap();
    assert_eq!(referrer.resolved().unwrap(), inlined.to_string());
    assert!(referrer.is_equivalent(&schema(&inlined)));
    assert!(!referrer.is_equivalent(&schema(&redefined)));
    assert_eq!(referrer.field_names(), ["a"]);
}

#[test]
fn a_scale_or_a_doc_makes_another_schema() {
    let decimal =
        |n| json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": n});
    let documented = |doc| json!({"type": "record", "name": "R", "doc": doc, "fields": []});
    for pair in [[2, 3].map(decimal), ["a", "b"].map(documented)] {
        let [one, other] = pair.map(|schema| schema.to_string());
        assert_ne!(rendered(&one, true), rendered(&other, true));
        assert!(!schema(one).is_equivalent(&schema(other)));
    }
}

#[test]
fn bad_defaults_and_namespaces_fail_only_the_strict_check() {
    let field = json!([{"name": "n", "type": ["int", "null"], "default": "none"}]);
    assert_eq!(
        schema(record("R", field)).strict_faults()[0].0,
        r#"the default "none" of the field `n` in `R` does not fit its type, [int, null]"#
    );
    assert!(!schema(record("my-team.R", json!([]))).strict_faults().is_empty());
}

#[test]
fn malformed_schemas_are_refused() {
    for text in [
        json!("Unknown"),
        json!({"type": {"type": "int"}}),
        json!(["int", "int"]),
        json!([["int"]]),
        json!({"type": "fixed", "name": "F", "size": -1}),
        json!({"type": "enum", "name": "E", "symbols": ["A"], "default": "B"}),
        record("1R", json!([])),
        record("R", json!([{"name": "a", "type": "int"}, {"name": "a", "type": "int"}])),
        holding(holding(json!("int"))),
    ] {
        assert!(render(&source(&text, &[]), false).is_err(), "{text}");
    }
}
