use serde_json::{Map, Value, json};

use crate::{Format, Schema, Source};

fn parsed(format: Format, text: &str) -> Schema {
    Schema::parse(&Source::new(format, text, Vec::new())).unwrap()
}

fn of_json(mut schema: Value) -> Schema {
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    parsed(Format::Json, &schema.to_string())
}

fn changed(old: &Schema, new: &Schema) -> Vec<String> {
    let (old, new) = (old.fields(), new.fields());
    old.changes(&new).iter().map(|(old, new)| old.or(*new).unwrap().path.clone()).collect()
}

#[test]
fn the_root_is_compared() {
    let plain = json!({"type": "object", "properties": {"a": {}, "b": {}}});
    for (keyword, value) in [
        ("additionalProperties", json!(false)),
        ("dependentRequired", json!({"a": ["b"]})),
        ("oneOf", json!([{"required": ["a"]}, {"required": ["b"]}])),
        ("type", json!(["object", "null"])),
    ] {
        let mut new = plain.clone();
        new[keyword] = value;
        assert_eq!(changed(&of_json(plain.clone()), &of_json(new)), ["(root)"], "{keyword}");
    }
    let record = |name| {
        let fields = json!([{"name": "x", "type": "int"}]);
        parsed(Format::Avro, &json!({"type": "record", "name": name, "fields": fields}).to_string())
    };
    assert_eq!(changed(&record("A"), &record("B")), ["(root)"]);
}

#[test]
fn what_a_json_field_allows_is_compared() {
    let field = |x| of_json(json!({"properties": {"x": x}}));
    let range = |from: u32, to: u32| json!({"enum": Vec::from_iter(from..to)});
    let types = json!([{"type": "number"}, {"type": "integer"}]);
    for (old, new) in [
        (range(0, 400), json!({"enum": Vec::from_iter((0..399).chain([999]))})),
        (json!({"contains": {}}), json!({"contains": {}, "minContains": 2})),
        (json!({"contains": {}}), json!({"contains": {}, "maxContains": 2})),
        (json!({"anyOf": types}), json!({"oneOf": types})),
    ] {
        assert_eq!(changed(&field(old), &field(new)), ["/x"]);
    }
    let reversed = json!({"enum": Vec::from_iter((0..400).rev())});
    assert!(changed(&field(range(0, 400)), &field(reversed)).is_empty());
    assert!(field(range(0, 301)).fields().lines()[0].ends_with("298, 299 and 1 more"));
}

#[test]
fn protobuf_numbers_and_presence_count_but_depth_does_not() {
    let file = |text: &str| parsed(Format::Protobuf, &format!("syntax = \"proto3\"; {text}"));
    let text = "message A { int32 x = 1; E e = 2; } enum E { S = 0; L = 1; }";
    for (from, to, path) in [
        ("L = 1", "L = 2", "/e"),
        ("int32", "optional int32", "/x"),
        ("enum", "message B {} enum", "/(B)"),
    ] {
        assert_eq!(changed(&file(text), &file(&text.replace(from, to))), [path]);
    }
    assert_eq!(Vec::from_iter(file(text).all_field_names()), ["e", "x"]);
}

#[test]
fn names_go_on_where_the_table_ends() {
    let fields: Map<_, _> = (0..2500).map(|at| (format!("f{at}"), json!({}))).collect();
    assert_eq!(of_json(json!({"properties": fields})).all_field_names().len(), 2500);
}

#[test]
fn deep_fields_are_cut_before_shallow_ones() {
    let link = |at: usize| {
        let next = json!({"$ref": format!("#/$defs/d{}", at + 1)});
        (format!("d{at}"), json!({"properties": {"a": next, "b": next, "c": next, "d": next}}))
    };
    let links: Map<_, _> = (0..8).map(link).chain([("d8".to_owned(), json!({}))]).collect();
    let fields = json!({"first": {"$ref": "#/$defs/d0"}, "orderId": {"type": "string"}});
    let table = of_json(json!({"properties": fields, "$defs": links})).fields();
    assert!(table.is_cut);
    assert_eq!(table.lines().last().unwrap(), "/orderId string");
}

#[test]
fn variants_keep_what_is_said_around_and_in_them() {
    let schema = json!({
        "required": ["z"],
        "properties": {
            "z": {"type": "string"},
            "k": {"oneOf": [{"const": "a", "description": "Alpha"}, {"const": "b"}]},
        },
        "dependentSchemas": {"card": {"properties": {"z": {"minLength": 3}}}},
    });
    assert_eq!(
        of_json(schema).fields().lines(),
        [
            "/z! string",
            r#"/k string; one of "a", "b""#,
            r#" /k/("a")| string; always "a"; Alpha"#,
            r#" /k/("b")| string; always "b""#,
            "/(if card is present)| object",
            " /(if card is present)/z! string; at least 3 characters",
        ]
    );
}
