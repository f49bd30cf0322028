use serde_json::{Map, Value, json};

use super::{DRAFT_4, DRAFT_7, DRAFT_2020, JsonSchema, importing, parsed, source};

fn lines(schema: Value) -> Vec<String> {
    parsed(schema).fields().lines()
}

#[test]
fn fields_come_in_the_order_written_with_their_constraints() {
    let schema = parsed(json!({
        "description": "An order.", "required": ["sku", "items"], "additionalProperties": false,
        "properties": {
            "sku": {"type": "string", "minLength": 1, "maxLength": 50, "pattern": "^x"},
            "items": {"type": "array", "minItems": 1, "items": {
                "properties": {"quantity": {"type": "integer", "minimum": 1, "default": 1}},
                "additionalProperties": false,
            }},
            "at": {"type": ["string", "null"], "format": "date-time", "description": "When."},
            "a/b": {"enum": ["a", "b"], "deprecated": true},
            "old": false,
        },
    }));
    let table = schema.fields();
    assert_eq!(table.description.as_deref(), Some("An order."));
    assert_eq!(table.constraints, ["no other fields"]);
    assert_eq!(
        table.lines(),
        [
            "/sku! string; pattern ^x; 1 to 50 characters",
            "/items! array of object; at least 1 item; each: no other fields",
            " /items/*/quantity integer; ≥ 1; default 1",
            "/at string or null; format date-time; When.",
            r#"/a~1b string; one of "a", "b"; deprecated"#,
            "/old not allowed",
        ]
    );
}

#[test]
fn references_and_all_of_are_merged_across_drafts() {
    let money = json!({"$schema": DRAFT_4, "description": "Money.", "properties": {
        "cents": {"type": "integer", "minimum": 0, "exclusiveMinimum": true},
    }});
    let order = json!({"$schema": DRAFT_7, "allOf": [
        {"properties": {"total": {"$ref": "money.json", "description": "All told."}}},
        {"properties": {"tax": {"$ref": "money.json"}}, "required": ["total"]},
    ]});
    let schema = JsonSchema::parse(&importing(order, &[("money.json", source(money))])).unwrap();
    assert_eq!(
        schema.fields().lines(),
        [
            "/total! object; All told.",
            " /total/cents integer; > 0",
            "/tax object; Money.",
            " /tax/cents integer; > 0",
        ]
    );
}

#[test]
fn only_unions_with_fields_inside_get_rows() {
    let tagged = |kind| json!({"type": "object", "properties": {"v": {"const": 1}, "kind": {"const": kind}}});
    let schema = json!({"properties": {
        "note": {"anyOf": [{"type": "null"}, {"type": "object", "properties": {"text": {}}}]},
        "id": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
        "size": {"oneOf": [{"const": "S"}, {"const": "L"}]},
        "contact": {"anyOf": [{"required": ["email"]}, {"required": ["phone"]}], "type": "object"},
        "pay": {"oneOf": [tagged("card"), {"title": "Cash", "properties": {"v": {"const": 1}}}, {"properties": {"x": {}}}]},
    }});
    assert_eq!(
        lines(schema),
        [
            "/note object or null",
            " /note/text any",
            "/id string or integer; exactly one of: string | integer",
            r#"/size string; one of "S", "L""#,
            "/contact object; at least one of: with email | with phone",
            "/pay one of 3",
            r#" /pay/(kind = "card")| object"#,
            r#"  /pay/(kind = "card")/v integer; always 1"#,
            r#"  /pay/(kind = "card")/kind string; always "card""#,
            " /pay/(Cash)| object; Cash",
            "  /pay/(Cash)/v integer; always 1",
            " /pay/(option 3)| object",
            "  /pay/(option 3)/x any",
        ]
    );
}

#[test]
fn a_condition_heads_what_it_adds() {
    let schema = json!({
        "properties": {"zip": {"type": "string"}},
        "if": {"properties": {"country": {"const": "US"}}}, "then": {"required": ["zip"]},
    });
    assert_eq!(
        lines(schema),
        ["/zip string", r#"/(if country = "US")| object"#, r#" /(if country = "US")/zip! string"#,]
    );
}

#[test]
fn tuples_maps_and_other_roots() {
    let tuple = json!({"$schema": DRAFT_2020, "prefixItems": [{"type": "number"}, {}], "minItems": 1, "items": false});
    assert_eq!(
        lines(tuple),
        ["/! array; at least 1 item; no other items", " /0! number", " /1 any"]
    );
    let map = json!({"additionalProperties": {"type": ["integer", "null"]}});
    assert_eq!(lines(map), ["/! map of (integer or null)"]);
    let mixed = json!({"patternProperties": {"^x-": {"type": "string"}}, "additionalProperties": {"type": "boolean"}});
    assert_eq!(lines(mixed), ["/(keys matching ^x-) string", "/* boolean"]);
    assert_eq!(lines(json!({"type": "string"})), ["/! string"]);
}

#[test]
fn recursion_points_back() {
    let address = json!({"$ref": "#/$defs/Address"});
    let schema = json!({
        "properties": {"home": address, "children": {"items": {"$ref": "#"}}},
        "$defs": {"Address": {"properties": {"parent": address}}},
    });
    assert_eq!(
        lines(schema),
        [
            "/home object",
            " /home/parent Address (recursive: see /home)",
            "/children array of object (recursive: see the top)",
        ]
    );
}

#[test]
fn paths_are_unique_when_labels_are_not() {
    let branch = json!({"title": "A", "properties": {"x": {}}});
    let table = parsed(json!({"anyOf": [branch, branch]})).fields();
    let paths: Vec<_> = table.rows.iter().map(|row| &row.path).collect();
    assert_eq!(paths, ["/", "/(A)", "/(A)/x", "/(A)~#2", "/(A)~#2/x"]);
}

/// Definitions of which each requires the next under every one of the names.
pub fn chain(links: usize, names: &[&str]) -> Value {
    let link = |at: usize| {
        let next = json!({"$ref": format!("#/$defs/d{}", at + 1)});
        let fields: Map<_, _> = names.iter().map(|name| (name.to_string(), next.clone())).collect();
        (format!("d{at}"), json!({"type": "object", "required": names, "properties": fields}))
    };
    let definitions: Map<_, _> =
        (0..links).map(link).chain([(format!("d{links}"), json!({}))]).collect();
    json!({"$ref": "#/$defs/d0", "$defs": definitions})
}

#[test]
fn huge_expansions_are_cut() {
    for (schema, rows) in [(chain(40, &["a", "b"]), 2000), (chain(20_000, &["a"]), 32)] {
        let table = parsed(schema).fields();
        assert_eq!((table.is_cut, table.rows.len()), (true, rows));
    }
}
