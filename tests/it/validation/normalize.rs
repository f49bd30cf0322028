//! `?normalize=true`: the event as it should be published, and where to.

use serde_json::{Value, json};

use crate::support::{Edit, ORDER, order, servers};

const NORMALIZE: &str = "normalize=true";

fn routed() -> Value {
    json!({"routing": {"exchange": "orders", "routingKey": "placed.{note}"}})
}

#[test]
fn the_alias_is_resolved_and_all_else_is_unchanged() {
    let numbers = "[1.0,5.10,1e2,123456789012345678901234567890]";
    let event = order().with("/type", "legacy").with("/data/numbers", "NUMBERS");
    let event = event.to_string().replace(r#""NUMBERS""#, numbers);
    for api in servers() {
        api.set_up_order(json!({"aliases": ["legacy"]}));
        api.validate(&event).valid().has(json!({"event": null}));
        let verdict = api.validate(&event).query(NORMALIZE).valid().mentions(numbers);
        verdict.has(json!({"event": order(), "exchange": null, "routingKey": null}));
    }
}

#[test]
fn the_routing_key_is_filled_from_the_payload_and_ends_in_the_version() {
    let first = order().with("/data/note", "east");
    let second = first.with("/type", "shop.order.placed.v2");
    for api in servers() {
        api.set_up_order(routed());
        api.revise(ORDER, 2, "{}").gives(201);
        api.declare(ORDER, routed().with("/versions", json!({"min": 1, "max": 2}))).gives(200);
        for (event, key) in [(&first, "placed.east"), (&second, "placed.east.v2")] {
            let expected = json!({"event": event, "exchange": "orders", "routingKey": key});
            api.validate(event).query(NORMALIZE).valid().has(expected);
        }
    }
}

#[test]
fn a_key_that_would_lose_the_message_is_an_error() {
    let noted = |note: &str| order().with("/data/note", note);
    let room = 255 - "placed.".len();
    for api in servers() {
        api.set_up_order(routed());
        api.validate(noted(&"x".repeat(room))).query(NORMALIZE).valid();
        for event in [order(), noted("east.1"), noted(&"x".repeat(room + 1))] {
            api.validate(&event).valid();
            let verdict = api.validate(&event).query(NORMALIZE).gives(422);
            verdict.has(json!({"errors": [{"code": "routing"}]}));
        }
    }
}
