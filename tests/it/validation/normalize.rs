//! `?normalize=true`: the event as it should be published, and where to.

use serde_json::{Value, json};

use crate::support::{Client, Edit, ORDER, order, servers};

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

/// Declares the order in an envelope with these defaults, whose version is at `/meta/v`.
fn set_up_defaults(api: &Client, defaults: Value) {
    let envelope = json!({
        "schema": {"properties": {"id": {"type": "string"}}},
        "pointers": {"payload": "/data", "version": "/meta/v"},
        "defaults": defaults,
    });
    api.put("/api/v1/envelopes/house", envelope).gives(201);
    api.set_up_order(routed().with("/envelope", "house"));
}

fn bare_order() -> Value {
    json!({"type": ORDER, "data": {"id": "o-1", "note": "east"}})
}

#[test]
fn a_default_that_would_break_the_event_is_an_error() {
    let cases = [
        (json!({"/id": {"value": 7}}), "envelope", "/id"),
        (json!({"/data/colour": {"value": "red"}}), "undeclared_property", "/data/colour"),
        (json!({"/data/note": {"value": 7}}), "payload", "/data/note"),
        (json!({"/meta": {"value": {"v": 2}}}), "unsupported_version", "/meta/v"),
    ];
    let (event, query) = (bare_order().without("/data/note"), "normalize=true&strict=true");
    for (defaults, code, path) in cases {
        for api in servers() {
            set_up_defaults(&api, defaults.clone());
            api.revise(ORDER, 2, "{}").gives(201);
            let both = json!({"envelope": "house", "versions": {"min": 1, "max": 2}});
            api.declare(ORDER, both).gives(200);
            api.validate(&event).query("strict=true").valid();

            let verdict = api.validate(&event).query(query).invalid(code, path);
            verdict.mentions("once the event is normalized").has(json!({"event": null}));
            let batch = api.post("/api/v1/validate/batch", json!([event])).query(query);
            batch.gives(422).has(json!({"results": [{"event": null, "errors": [{"path": path}]}]}));
        }
    }
}

#[test]
fn an_alias_is_not_resolved_into_an_invalid_event() {
    let envelope =
        json!({"extends": "cloudevents", "schema": {"properties": {"type": {"maxLength": 6}}}});
    for api in servers() {
        api.put("/api/v1/envelopes/house", &envelope).gives(201);
        api.set_up_order(json!({"envelope": "house", "aliases": ["legacy"]}));
        let event = order().with("/type", "legacy");
        api.validate(&event).valid();
        api.validate(&event).query(NORMALIZE).invalid("envelope", "/type");
    }
}

#[test]
fn defaults_fill_only_empty_places_and_the_key_is_that_of_the_result() {
    let defaults = json!({
        "/data/note": {"value": "west"},
        "/trace/span": {"value": "s"},
        "/trace": {"value": {}},
        "/id": {"copy": "/nothing"},
        "/hops/0/at": {"copy": "/amount"},
    });
    let event = bare_order().without("/data/note").with("/trace", json!(null));
    let event = event.with("/nothing", json!(null)).with("/hops", json!([{}])).with("/amount", "N");
    let digits = "0.10000000000000000000001";
    for api in servers() {
        set_up_defaults(&api, defaults.clone());
        let verdict = api.validate(event.to_string().replace(r#""N""#, digits)).query(NORMALIZE);
        let verdict = verdict.valid().warns(&[]).mentions(&format!(r#"[{{"at":{digits}}}]"#));
        assert!(verdict["event"].get("id").is_none());
        verdict.has(json!({"routingKey": "placed.west", "event": {"trace": {"span": "s"}}}));

        let blocked = api.validate(bare_order().with("/trace", "t")).query(NORMALIZE);
        blocked.valid().warns(&["default_skipped"]).has(json!({"event": {"trace": "t"}}));
    }
}
