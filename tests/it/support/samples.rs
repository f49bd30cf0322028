//! The event type, schemas and events that the tests start from.

use std::fs;

use serde_json::{Value, json};

pub const SEED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/registry-seed");

pub const ORDER: &str = "shop.order.placed";

pub fn order_schema() -> Value {
    json!({
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": {"type": "string"},
            "note": {"type": "string"},
            "speed": {"type": "string", "enum": ["slow", "fast"]},
            "items": {
                "type": "array",
                "items": {
                    "type": "object",
                    "properties": {
                        "sku": {"type": "string"},
                        "quantity": {"type": "integer", "minimum": 1},
                    },
                },
            },
        },
    })
}

/// A valid event of the type [`ORDER`].
pub fn order() -> Value {
    cloud_event(ORDER, json!({"id": "o-1", "items": [{"sku": "b-7", "quantity": 2}]}))
}

pub fn cloud_event(event_type: &str, data: Value) -> Value {
    json!({"specversion": "1.0", "id": "e-1", "source": "/shop", "type": event_type, "data": data})
}

/// Schemas that are all distinct and all compatible with each other.
pub fn numbered(number: usize) -> Value {
    json!({"type": "string", "title": format!("Schema {number}")})
}

/// A JSON file from the folder of one of the seed's event types.
pub fn seed_file(event_type: &str, file: &str) -> Value {
    let path = format!("{SEED}/event-types/{event_type}/{file}");
    serde_json::from_slice(&fs::read(&path).expect(&path)).expect(&path)
}
