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

fn set_up_envelope(api: &Client, schema: Value) {
    let envelope = json!({"extends": "cloudevents", "schema": schema, "pointers": {"version": "/dataversion"}});
    api.put("/api/v1/envelopes/house", envelope).gives(201);
    api.set_up_order(json!({"envelope": "house"}));
}

#[test]
fn a_header_is_read_as_the_envelope_types_it() {
    let schema = json!({
        "$defs": {"rate": {"type": "integer", "minimum": 1}},
        "properties": {
            "rate": {"$ref": "#/$defs/rate"},
            "sampled": {"type": "boolean"},
            "level": {"enum": [1, 2, "3"]},
            "live": {"const": true},
            "retries": {"anyOf": [{"type": "integer"}, {"const": "auto"}]},
            "either": {"type": ["integer", "string"]},
            "code": {"maxLength": 2},
        },
        "patternProperties": {"^count": {"type": "integer"}},
        "if": {"required": ["subject"]},
        "then": {"properties": {"shard": {"type": "integer"}}},
    });
    let cases = [
        // A header, its text, and the value that it stands for if it is valid.
        ("ce-rate", "5", Some(json!(5))),
        ("ce-rate", "0", None),
        ("ce-rate", "05", None),
        ("ce-rate", "5.0", None),
        ("ce-rate", "%205", None),
        ("ce-rate", "2147483648", None),
        ("ce-sampled", "false", Some(json!(false))),
        ("ce-sampled", "True", None),
        ("ce-level", "2", Some(json!(2))),
        ("ce-level", "3", Some(json!("3"))),
        ("ce-level", "4", None),
        ("ce-live", "true", Some(json!(true))),
        ("ce-retries", "-1", Some(json!(-1))),
        ("ce-retries", "auto", Some(json!("auto"))),
        ("ce-either", "7", Some(json!("7"))),
        ("ce-code", "123", None),
        ("ce-counta", "1", Some(json!(1))),
        ("ce-shard", "1", Some(json!("1"))),
        ("ce-subject", "42", Some(json!("42"))),
        ("ce-other", "true", Some(json!("true"))),
    ];
    for api in servers() {
        set_up_envelope(&api, schema.clone());
        let event = || binary(&api, json!({"id": "o-1"})).query("normalize=true&strict=true");
        for (header, text, value) in &cases {
            let (request, name) = (event().header(header, text), &header["ce-".len()..]);
            match value {
                Some(value) => request.valid().has(json!({"event": {name: value}})),
                None => request.gives(422).mentions(&format!(r#""path":"/{name}""#)),
            };
        }
        let mixed =
            event().header("ce-subject", "s").header("ce-level", "3").header("ce-shard", "1");
        let verdict = mixed.valid().has(json!({"event": {"level": "3", "shard": 1}}));
        api.validate(&verdict["event"]).valid();
        let incomplete = event().header("ce-retries", "1").without_header("ce-source");
        incomplete.invalid("envelope", "/source");
    }
}

#[test]
fn the_version_may_be_a_header() {
    for api in servers() {
        set_up_envelope(&api, json!({}));
        api.revise(ORDER, 2, json!({"type": "array"})).gives(201);
        api.declare(ORDER, json!({"envelope": "house", "versions": {"min": 1, "max": 2}}))
            .gives(200);
        let versioned = |version| binary(&api, json!([])).header("ce-dataversion", version);
        versioned("2").valid().has(json!({"version": 2}));
        versioned("1").invalid("payload", "/data");
        for unknown in ["3", "2.0", "two"] {
            versioned(unknown).invalid("unsupported_version", "/dataversion");
        }
    }
}

#[test]
fn a_content_type_is_not_given_in_two_ways() {
    for api in servers() {
        api.set_up_order(json!({}));
        let typed = |name| binary(&api, json!({"id": "o-1"})).header("ce-datacontenttype", name);
        typed("application/json; charset=utf-8").valid();
        typed("text/xml").invalid("envelope", "/datacontenttype");
    }
}
