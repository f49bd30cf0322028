use serde_json::json;

use super::{AvroSchema, record, source};

#[test]
fn a_record_becomes_a_table() {
    let money = record(
        "Money",
        json!([{"name": "amount", "type":
        {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}}]),
    );
    let order = record(
        "Order",
        json!([
            {"name": "id", "type": "string", "doc": "Its id."},
            {"name": "note", "type": ["null", "string"], "default": null},
            {"name": "size", "type": {"type": "enum", "name": "Size", "symbols": ["S", "L"]}},
            {"name": "prices", "type": {"type": "map", "values": "Money"}},
            {"name": "paid", "type": ["long", "Money"]},
            {"name": "parent", "type": ["null", "Order"]},
        ]),
    );
    assert_eq!(
        AvroSchema::parse(&source(order, &[&money])).unwrap().fields().lines(),
        [
            "/id! string; Its id.",
            "/note string or null; default null",
            r#"/size! enum Size; one of "S", "L""#,
            "/prices! map of Money",
            " /prices/*/amount! bytes; decimal, precision 9, scale 2",
            "/paid! one of 2",
            " /paid/(long)| long",
            " /paid/(Money)| Money",
            "  /paid/(Money)/amount! bytes; decimal, precision 9, scale 2",
            "/parent! Order or null (recursive: see the top)",
        ]
    );
}
