//! Bare payloads, and the corners of JSON Schema that other validators got wrong.

use serde_json::json;

use crate::support::{ORDER, servers};

#[test]
fn a_payload_is_checked_by_type_by_subject_or_by_id() {
    for api in servers() {
        api.set_up_order(json!({}));
        for path in [
            "/api/v1/event-types/shop.order.placed/validate",
            "/api/v1/subjects/shop.order.placed/versions/1/validate",
            "/api/v1/subjects/shop.order.placed/versions/latest/validate",
            "/api/v1/schemas/1/validate",
        ] {
            let extra = json!({"id": "o-1", "colour": "red"});
            api.post(path, &extra).valid().has(json!({"schemaId": 1}));
            api.post(path, &extra).query("strict=true").invalid("undeclared_property", "/colour");
            api.post(path, "{}").invalid("payload", "/id");
            api.post(path, "{").problem(400);
        }
        api.post("/api/v1/subjects/absent/versions/1/validate", "{}").problem(404);
        api.post("/api/v1/schemas/2/validate", "{}").problem(404);
    }
}

#[test]
fn widening_the_range_changes_nothing_for_callers_that_name_no_version() {
    for api in servers() {
        let check = |payload| api.post(&format!("/api/v1/event-types/{ORDER}/validate"), payload);
        api.set_up_order(json!({}));
        api.revise(ORDER, 2, json!({"type": "array"})).gives(201);
        api.declare(ORDER, json!({"versions": {"min": 1, "max": 2}})).gives(200);
        check(json!({"id": "o-1"})).valid().has(json!({"version": 1}));
        check(json!([])).query("version=2").valid().has(json!({"version": 2}));
        check(json!([])).query("version=3").gives(422).mentions("unsupported_version");
    }
}

/// A schema, payloads that are valid, and payloads that are not. All as text, to keep the digits.
const CORNERS: &[(&str, &[&str], &[&str])] = &[
    (
        r#"{"type": "number", "multipleOf": 0.01}"#,
        &["12.99", "38.97", "-2.50", "0.07", "4503599.63"],
        &["12.995"],
    ),
    (
        r#"{"type": "integer", "maximum": 9007199254740993}"#,
        &["9007199254740993", "3.0"],
        &["9007199254740994"],
    ),
    (
        r#"{"type": "string", "format": "date-time"}"#,
        &[r#""2026-01-05T08:09:10.123456789+01:00""#, r#""2026-01-05t08:09:10z""#],
        &[r#""2026-01-05T08:09:10""#, r#""2026-02-30T00:00:00Z""#],
    ),
    (
        r#"{"properties": {"id": {"format": "uuid"}, "k": {"format": "shelf-code"}}}"#,
        &[r#"{"k": "any"}"#],
        &[r#"{"id": "nope"}"#],
    ),
    (r#"{"pattern": "^(?!tmp_)[a-z_]+$"}"#, &[r#""ord_a""#], &[r#""tmp_a""#]),
    (r#"{"pattern": "^\\d{2}$"}"#, &[r#""42""#], &[r#""\u0664\u0662""#, r#""42\n""#]),
];

#[test]
fn numbers_formats_and_patterns_mean_what_the_standard_says() {
    for api in servers() {
        for (number, (schema, valid, invalid)) in CORNERS.iter().enumerate() {
            let registered = api.register(&format!("corner-{number}"), schema).gives(200);
            let path = format!("/api/v1/schemas/{}/validate", registered["id"]);
            for payload in *valid {
                api.post(&path, payload).valid();
            }
            for payload in *invalid {
                api.post(&path, payload).gives(422);
            }
        }
    }
}

#[test]
fn format_is_asserted_in_every_draft() {
    for api in servers() {
        for draft in [
            "http://json-schema.org/draft-04/schema#",
            "http://json-schema.org/draft-06/schema#",
            "http://json-schema.org/draft-07/schema#",
            "https://json-schema.org/draft/2019-09/schema",
            "https://json-schema.org/draft/2020-12/schema",
        ] {
            let schema = json!({"$schema": draft, "format": "date-time"});
            let registered = api.register("time", schema).query("force=true").gives(200);
            let path = format!("/api/v1/schemas/{}/validate", registered["id"]);
            api.post(&path, json!("2026-01-05T08:09:10Z")).valid();
            api.post(&path, json!("2026-01-05T08:09:10")).invalid("payload", "");
        }
    }
}

#[test]
fn an_unknown_format_is_pointed_out_to_the_author() {
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        api.revise(ORDER, 1, json!({"format": "shelf-code"})).gives(201).mentions("shelf-code");
    }
}
