//! The bodies that the OpenAPI document shows. A test sends each to a seeded server.

use serde_json::{Value, json};

pub fn payload() -> Value {
    json!({
        "productId": "prod_42",
        "variantId": "var_001",
        "sku": "BK-0042",
        "previousPrice": 14.99,
        "newPrice": 12.99,
        "currency": "USD",
        "reason": "seasonal",
        "effectiveFrom": "2026-03-01T00:00:00Z",
        "changedBy": "pricing-engine"
    })
}

pub fn event() -> Value {
    json!({
        "specversion": "1.0",
        "type": "com.acmeretail.price.changed",
        "source": "/services/catalog",
        "id": "evt_0b8f6c1e-5d52-4c0a-9a57-3f1f4d7e2a10",
        "time": "2026-03-01T00:00:00Z",
        "datacontenttype": "application/json",
        "data": payload()
    })
}

pub fn event_type() -> Value {
    json!({
        "description": "A parcel was handed to the carrier.",
        "versions": {"min": 1, "max": 1},
        "publisher": "Shipping",
        "consumers": ["Billing"],
        "routing": {"exchange": "shipping.events", "routingKey": "parcel.sent.{carrier}"}
    })
}

pub fn payload_schema() -> Value {
    json!({
        "type": "object",
        "required": ["parcelId", "carrier"],
        "properties": {"parcelId": {"type": "string"}, "carrier": {"type": "string"}}
    })
}

pub fn envelope() -> Value {
    json!({
        "schema": {"type": "object", "required": ["type", "body"]},
        "pointers": {"type": "/type", "payload": "/body", "version": "/v"},
        "defaults": {"/id": {"generate": "uuid"}, "/v": {"value": 1}}
    })
}

pub fn comparison() -> Value {
    let schema = |least| json!({"properties": {"quantity": {"type": "integer", "minimum": least}}});
    json!({"old": schema(1), "new": schema(2), "level": "EVENT"})
}
