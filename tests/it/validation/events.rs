//! `POST /api/v1/validate`: finding an event's type and version, and checking its payload.

use serde_json::json;

use crate::support::{Edit, ORDER, cloud_event, order, servers};

#[test]
fn a_verdict_names_what_the_event_was_checked_against() {
    let checked = json!({"type": ORDER, "version": 1, "revision": "1.0.0", "schemaId": 1});
    for api in servers() {
        api.set_up_order(json!({}));
        api.validate(order()).valid().warns(&[]).has(checked.clone());
        let broken = order().with("/data/items/0/quantity", 0);
        let verdict = api.validate(broken).invalid("payload", "/data/items/0/quantity");
        let verdict = verdict.has(checked.clone()).has(json!({"errors": [{"keyword": "minimum"}]}));
        assert!(verdict["errors"][0]["message"].is_string());
    }
}

#[test]
fn an_error_points_into_what_was_sent() {
    let cases = [
        (order().with("/data/id", 7), "payload", "/data/id"),
        (order().without("/data/id"), "payload", "/data/id"),
        (order().with("/data/speed", "warp"), "payload", "/data/speed"),
        (order().with("/data", "text"), "payload", "/data"),
        (order().without("/data"), "payload", "/data"),
        (order().without("/source"), "envelope", "/source"),
        (order().with("/type", "unheard.of"), "unknown_type", "/type"),
        (order().with("/type", format!("{ORDER}.v2")), "unsupported_version", "/type"),
    ];
    for api in servers() {
        api.set_up_order(json!({}));
        for (event, code, path) in &cases {
            api.validate(event).invalid(code, path);
        }
    }
}

#[test]
fn all_errors_are_listed() {
    let event = order().without("/id").without("/data/id").with("/data/items/0/sku", 7);
    for api in servers() {
        api.set_up_order(json!({}));
        api.validate(&event).gives(422).has_errors(&[
            ("envelope", "/id"),
            ("payload", "/data/id"),
            ("payload", "/data/items/0/sku"),
        ]);
    }
}

#[test]
fn a_misspelt_type_gets_the_nearest_name_as_a_hint() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.validate(order().with("/type", "shop.order.plaecd")).gives(422).mentions(ORDER);
    }
}

#[test]
fn json_that_is_no_event_is_invalid_and_other_text_is_a_bad_request() {
    for api in servers() {
        for json in ["{}", "[]", "null", r#"{"type": 7}"#] {
            api.validate(json).gives(422).has(json!({"valid": false}));
        }
        for text in ["", "{", "{} {}"] {
            api.validate(text).problem(400);
        }
    }
}

#[test]
fn two_versions_run_side_by_side() {
    let second = cloud_event("shop.order.placed.v2", json!({"number": 1}));
    let range = |min: u32| json!({"versions": {"min": min, "max": 2}});
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 2, json!({"required": ["number"]})).gives(201);
        api.validate(&second).invalid("unsupported_version", "/type");

        api.declare(ORDER, range(1)).gives(200);
        api.validate(order()).valid().has(json!({"version": 1}));
        api.validate(&second).valid().has(json!({"type": ORDER, "version": 2}));
        api.validate(second.with("/type", ORDER)).invalid("payload", "/data/id");

        api.declare(ORDER, range(2)).query("force=true").gives(200);
        api.validate(order()).invalid("unsupported_version", "/type");
    }
}

#[test]
fn an_alias_passes_with_a_warning() {
    for api in servers() {
        api.set_up_order(json!({"aliases": ["legacy"]}));
        let event = order().with("/type", "legacy");
        api.validate(&event).valid().warns(&["alias"]).has(json!({"type": ORDER}));
        api.validate(event.without("/data/id")).invalid("payload", "/data/id");
    }
}

#[test]
fn a_type_with_no_schema_has_only_its_envelope_checked() {
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        api.validate(order()).valid().warns(&["no_payload_schema"]);
        api.validate(order().without("/data")).valid();
        api.validate(order().without("/id")).invalid("envelope", "/id");
    }
}

#[test]
fn unknown_payload_fields_pass_unless_strict() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.validate(order().with("/myextension", "x")).query("strict=true").valid();
        for path in ["/data/colour", "/data/items/0/colour"] {
            let event = order().with(path, "red");
            api.validate(&event).valid();
            api.validate(&event).query("strict=true").invalid("undeclared_property", path);
        }
    }
}

#[test]
fn a_body_that_is_no_json_is_refused_as_that_whatever_its_envelope() {
    for api in servers() {
        for path in ["/api/v1/validate", "/api/v1/validate/batch"] {
            let path = format!("{path}?envelope=absent");
            api.post(&path, "{oops").problem(400);
            api.post(&path, "[]").problem(404);
        }
        let too_deep = "[".repeat(200) + &"]".repeat(200);
        let binary = api.post("/api/v1/validate?envelope=absent", too_deep);
        binary.header("ce-type", ORDER).problem(400);
    }
}
