//! JSON Schemas as generators write them, on Confluent's routes.

use serde_json::json;

use crate::support::servers;

#[test]
fn what_generators_write_registers_and_validates_by_its_plain_meaning() {
    let type_box_module = json!({"$ref": "Order", "$defs": {
        "Money": {
            "$id": "Money", "type": "object", "required": ["cents"],
            "properties": {"cents": {"type": "integer"}},
        },
        "Order": {
            "$id": "Order", "type": "object", "required": ["total"],
            "properties": {"total": {"$ref": "Money"}},
        },
    }});
    let type_box_module = type_box_module.to_string();
    let cases = [
        (&*type_box_module, r#"{"total": {"cents": 1}}"#, r#"{"total": {"cents": "x"}}"#),
        (r#"{"type": "string", "pattern": "^[\\w-.]+$"}"#, r#""a-b.c""#, r#""a b""#),
        (
            r#"{"type": "number", "maximum": 79228162514264337593543950335}"#,
            "1",
            "79228162514264337593543950336",
        ),
        (r#"{"type": "number", "default": NaN, "examples": "x"}"#, "1", "null"),
    ];
    for api in servers() {
        for (subject, (schema, valid, invalid)) in cases.iter().enumerate() {
            api.register(&subject.to_string(), schema).gives(200);
            let path = format!("/api/v1/subjects/{subject}/versions/latest/validate");
            api.post(&path, valid).gives(200);
            api.post(&path, invalid).gives(422);
        }
    }
}
