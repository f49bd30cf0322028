//! What real clients do on the wire: media types, paths and headers.

use serde_json::json;
use uuid::Uuid;

use crate::support::{numbered, schema_body, servers};

const V1: &str = "application/vnd.schemaregistry.v1+json";
const UNVERSIONED: &str = "application/vnd.schemaregistry+json";
const JSON: &str = "application/json";

#[test]
fn the_response_type_is_negotiated() {
    let jdk_default = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2";
    let weighted = format!("{V1}; q=0.5, {JSON}");
    for api in servers() {
        api.get("/subjects").gives(200).has_header("content-type", V1);
        for (accept, chosen) in [
            ("*/*", V1),
            ("application/*", V1),
            (jdk_default, V1),
            (UNVERSIONED, UNVERSIONED),
            (JSON, JSON),
            (&weighted, JSON),
        ] {
            let answer = api.get("/subjects").header("accept", accept).gives(200);
            answer.has_header("content-type", chosen);
        }
        for accept in ["text/*", "application/vnd.schemaregistry.v2+json"] {
            api.get("/subjects").header("accept", accept).fails(406);
        }
    }
}

#[test]
fn a_request_is_json_under_any_of_its_names() {
    for api in servers() {
        let register = || api.register("s", numbered(1));
        for name in [V1, UNVERSIONED, "application/json; charset=utf-8", "application/octet-stream"]
        {
            register().header("content-type", name).gives(200);
        }
        register().without_header("content-type").gives(200);
        register().header("content-type", "application/x-www-form-urlencoded").fails(415);
        api.get("/subjects").header("content-type", V1).gives(200);
    }
}

#[test]
fn an_error_outside_the_registry_has_its_status_as_its_code() {
    for api in servers() {
        api.get("/nothing").fails(404);
        api.get("/schemas/ids/one").fails(404);
        api.put("/subjects", "{}").fails(405);
        for (body, code) in [("{oops", 400), (r#"{"schema": {}}"#, 400), ("", 422), ("null", 422)] {
            api.post("/subjects/s/versions", body).fails(code);
        }
    }
}

#[test]
fn a_path_segment_is_decoded_once() {
    for api in servers() {
        for (encoded, subject) in [
            ("a%2Fb", "a/b"),
            ("a%252Fb", "a%2Fb"),
            ("a%20b", "a b"),
            ("a+b", "a+b"),
            ("a:b@c", "a:b@c"),
            ("caf%C3%A9", "café"),
        ] {
            api.register(encoded, numbered(1)).gives(200);
            let read = api.get(&format!("/subjects/{encoded}/versions/1")).gives(200);
            read.has(json!({"subject": subject}));
        }
    }
}

#[test]
fn trailing_slashes_and_unknown_parameters_are_ignored() {
    for api in servers() {
        api.post("/subjects/s/versions/", schema_body(numbered(1))).gives(200);
        api.post("/compatibility/subjects/s/versions/", schema_body(numbered(2))).gives(200);
        api.get("/subjects/?deleted_only=True").gives(200).is(json!(["s"]));
    }
}

#[test]
fn every_answer_has_a_request_id() {
    for api in servers() {
        for path in ["/subjects", "/schemas/ids/1"] {
            let echoed = api.get(path).header("x-request-id", "mine").send();
            assert_eq!(echoed.header("x-request-id"), Some("mine"));
            let fresh = || Uuid::parse_str(api.get(path).send().header("x-request-id").unwrap());
            assert_ne!(fresh().unwrap(), fresh().unwrap());
        }
    }
}

#[test]
fn the_root_answers_the_health_checks_of_tools() {
    for api in servers() {
        api.get("/").gives(200).is(json!({}));
    }
}
