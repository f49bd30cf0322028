//! Schemas that refer to other subjects, and to nothing else.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::json;

use crate::support::{Client, Edit, Request, schema_body, servers};

/// Versions 1 and 2 of `code` allow three and five letters.
fn register_codes(api: &Client) {
    for length in [3, 5] {
        api.register("code", json!({"type": "string", "maxLength": length})).gives(200);
    }
}

fn refer_to_code(api: &Client, subject: &str, version: i32) -> Request {
    let references = json!([{"name": "code.json", "subject": "code", "version": version}]);
    let body = schema_body(json!({"properties": {"c": {"$ref": "code.json"}}}));
    api.post(&format!("/subjects/{subject}/versions"), body.with("/references", references))
}

#[test]
fn references_count_in_identity_in_compatibility_and_in_validation() {
    for api in servers() {
        register_codes(&api);
        refer_to_code(&api, "s", 1).gives(200).has(json!({"id": 3, "version": 1}));
        refer_to_code(&api, "s", 2).gives(200).has(json!({"id": 4, "version": 2}));
        refer_to_code(&api, "narrowing", 2).gives(200);
        refer_to_code(&api, "narrowing", 1).fails(40901);

        api.post("/api/v1/schemas/3/validate", json!({"c": "abcd"})).invalid("payload", "/c");
        api.post("/api/v1/schemas/4/validate", json!({"c": "abcd"})).valid();
    }
}

#[test]
fn references_are_followed_through_other_references() {
    let references = json!([{"name": "inner.json", "subject": "inner", "version": 1}]);
    let outer = schema_body(json!({"items": {"$ref": "inner.json"}}));
    for api in servers() {
        register_codes(&api);
        refer_to_code(&api, "inner", 1).gives(200);
        api.post("/subjects/s/versions", outer.with("/references", references.clone())).gives(200);
        api.post("/api/v1/schemas/4/validate", json!([{"c": "abcd"}])).invalid("payload", "/0/c");
    }
}

#[test]
fn a_reference_to_the_latest_is_stored_as_its_number() {
    let stored = json!({"references": [{"name": "code.json", "subject": "code", "version": 2}]});
    for api in servers() {
        register_codes(&api);
        refer_to_code(&api, "s", -1).gives(200);
        api.get("/subjects/s/versions/1").gives(200).has(stored.clone());
        api.get("/schemas/ids/3").gives(200).has(stored.clone());
        api.get("/subjects/code/versions/2/referencedby").gives(200).is(json!([3]));
        api.get("/subjects/code/versions/1/referencedby").gives(200).is(json!([]));
    }
}

#[test]
fn a_reference_needs_a_live_target() {
    for api in servers() {
        refer_to_code(&api, "s", 1).fails(42201);
        register_codes(&api);
        refer_to_code(&api, "s", 99).fails(42201);
        api.delete("/subjects/code/versions/2").gives(200);
        refer_to_code(&api, "s", 2).fails(42201);
    }
}

#[test]
fn a_target_outlives_those_who_refer_to_it() {
    for api in servers() {
        register_codes(&api);
        refer_to_code(&api, "s", 2).gives(200);
        api.delete("/subjects/code/versions/2").fails(42206);
        api.delete("/subjects/code").fails(42206);
        api.versions("code").gives(200).is(json!([1, 2]));

        api.delete("/subjects/s").gives(200);
        api.delete("/subjects/code").gives(200);
        api.delete("/subjects/code?permanent=true").fails(42206);
        api.delete("/subjects/s?permanent=true").gives(200);
        api.delete("/subjects/code?permanent=true").gives(200);
    }
}

#[test]
fn a_ref_is_never_fetched_or_read_from_a_file() {
    let website = TcpListener::bind("127.0.0.1:0").unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    for api in servers() {
        for url in [
            format!("http://{}/schema.json", website.local_addr().unwrap()),
            format!("file://{}", file.path().display()),
        ] {
            api.register("s", json!({"properties": {"g": {"$ref": url}}})).fails(42201);
        }
    }
    website.set_nonblocking(true).unwrap();
    assert_eq!(website.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
