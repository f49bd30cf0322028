//! The CloudEvents 1.0 rules, in structured and in binary mode.

use serde_json::{Value, json};

use crate::support::{Client, Edit, ORDER, Request, order, servers};

fn binary(api: &Client, payload: Value) -> Request {
    api.validate(payload)
        .header("ce-specversion", "1.0")
        .header("ce-id", "e-1")
        .header("ce-source", "/shop")
        .header("ce-type", ORDER)
}

#[test]
fn attributes_follow_the_specification() {
    let cases = [
        // An attribute, a value, and whether it is valid.
        ("/subject", json!(null), true),
        ("/time", json!(null), true),
        ("/myext", json!(null), true),
        ("/id", json!(null), false),
        ("/id", json!(""), false),
        ("/id", json!(7), false),
        ("/specversion", json!("0.3"), false),
        ("/source", json!("/services/shop"), true),
        ("/source", json!("urn:shop:1"), true),
        ("/source", json!("http://[oops"), false),
        ("/source", json!(""), false),
        ("/time", json!("2026-01-05T08:09:10Z"), true),
        ("/time", json!("yesterday"), false),
        ("/tenantid", json!("t"), true),
        ("/tenantid", json!({}), false),
        ("/tenant_id", json!("t"), false),
        ("/dataContentType", json!("application/json"), false),
    ];
    for api in servers() {
        api.set_up_order(json!({}));
        for (path, value, valid) in &cases {
            let request = api.validate(order().with(path, value.clone()));
            if *valid {
                request.valid()
            } else {
                request.invalid("envelope", path)
            };
        }
        api.validate(order()).header("content-type", "application/cloudevents+json").valid();
    }
}

#[test]
fn data_base64_is_decoded_and_then_checked() {
    let encoded = |base64: &str| order().without("/data").with("/data_base64", base64);
    let (with_an_id, empty_object) = ("eyJpZCI6Im8tMSJ9", "e30=");
    for api in servers() {
        api.set_up_order(json!({}));
        api.validate(encoded(with_an_id)).valid();
        api.validate(encoded(empty_object))
            .gives(422)
            .has(json!({"errors": [{"code": "payload"}]}));
        api.validate(encoded("not base64!")).gives(422);
        api.validate(order().with("/data_base64", with_an_id)).gives(422);
    }
}

#[test]
fn binary_mode_is_judged_as_its_structured_form() {
    let payload = || json!({"id": "o-1"});
    for api in servers() {
        api.set_up_order(json!({}));
        binary(&api, payload()).valid().has(json!({"type": ORDER, "revision": "1.0.0"}));
        binary(&api, json!({"id": 7})).invalid("payload", "/data/id");
        binary(&api, payload()).without_header("ce-source").invalid("envelope", "/source");
        binary(&api, payload()).header("ce-time", "yesterday").invalid("envelope", "/time");
    }
}

#[test]
fn binary_mode_headers_are_percent_decoded() {
    for api in servers() {
        api.set_up_order(json!({}));
        let about = |subject| {
            binary(&api, json!({"id": "o-1"})).header("ce-subject", subject).query("normalize=true")
        };
        about("caf%C3%A9").valid().warns(&[]).has(json!({"event": {"subject": "café"}}));
        about("%FF").invalid("envelope", "/subject");
        // The Go and Java SDKs do not escape it.
        about("50%").valid().has(json!({"event": {"subject": "50%"}, "warnings": [{}]}));
    }
}
