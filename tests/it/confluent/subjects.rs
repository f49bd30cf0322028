//! `/subjects`: registering, reading and looking up.

use serde_json::json;

use crate::support::{Edit, numbered, schema_body, servers};

#[test]
fn a_version_is_read_back_by_number_or_as_the_latest() {
    let second = json!({
        "subject": "s", "version": 2, "id": 2, "schemaType": "JSON",
        "schema": numbered(2).to_string(), "references": null, "deleted": false,
    });
    for api in servers() {
        api.register("s", numbered(1)).gives(200).has(json!({"id": 1, "version": 1}));
        api.register("s", numbered(2)).gives(200).has(json!({"id": 2, "version": 2}));
        api.versions("s").gives(200).is(json!([1, 2]));
        for version in ["2", "latest", "LATEST", "-1"] {
            let read = api.get(&format!("/subjects/s/versions/{version}")).gives(200);
            assert!(read.has(second.clone())["ts"].is_u64());
        }
        api.get("/subjects/s/versions/1/schema").gives(200).is(numbered(1));
    }
}

#[test]
fn what_is_missing_has_its_own_code() {
    for api in servers() {
        api.register("s", numbered(1)).gives(200);
        for (path, code) in [
            ("/subjects/absent/versions", 40401),
            ("/subjects/absent/versions/latest", 40401),
            ("/subjects/s/versions/2", 40402),
            ("/subjects/s/versions/2/schema", 40402),
            ("/subjects/s/versions/0", 42202),
            ("/subjects/s/versions/first", 42202),
            ("/subjects/s/versions/2147483648", 42202),
            ("/subjects/absent/versions/0", 42202),
        ] {
            api.get(path).fails(code);
        }
        api.look_up("s", numbered(2)).fails(40403);
        api.look_up("absent", numbered(1)).fails(40401);
        api.look_up("absent", "{oops").fails(42201);
    }
}

#[test]
fn a_bad_registration_changes_nothing() {
    let good = schema_body(numbered(1));
    for api in servers() {
        for (body, code) in [
            (schema_body("{oops"), 42201),
            (schema_body("7"), 42201),
            (schema_body(json!({"type": "text"})), 42201),
            (schema_body(""), 42201),
            (json!({}), 42201),
            (good.with("/schemaType", "json"), 42201),
            (good.with("/version", 5), 42201),
            (good.with("/id", 5), 42205),
        ] {
            api.post("/subjects/s/versions", body).fails(code);
        }
        for name in ["__GLOBAL", "__EMPTY", "a%00b", "a%0Ab"] {
            api.register(name, numbered(1)).fails(42208);
        }
        api.get("/subjects").gives(200).is(json!([]));
        api.register("s", numbered(1)).gives(200).has(json!({"id": 1}));
    }
}

#[test]
fn the_same_schema_has_one_id_however_it_is_sent() {
    let body = schema_body(numbered(1));
    for api in servers() {
        for body in [
            body.clone(),
            body.with("/references", json!([])),
            body.with("/references", json!(null)),
            body.with("/unheardOf", true),
            schema_body(format!("{:#}", numbered(1))),
        ] {
            api.post("/subjects/s/versions", &body).gives(200).has(json!({"id": 1, "version": 1}));
            api.post("/subjects/s", &body).gives(200).has(json!({"subject": "s", "id": 1}));
        }
        api.register("other", numbered(1)).gives(200).has(json!({"id": 1, "version": 1}));
    }
}

#[test]
fn an_old_schema_is_returned_unchecked_and_does_not_become_the_latest() {
    let (narrow, wide) = (json!({"type": "integer"}), json!({"type": "number"}));
    for api in servers() {
        api.register("s", &narrow).gives(200);
        api.register("s", &wide).gives(200);
        api.register("s", &narrow).gives(200).has(json!({"id": 1, "version": 1}));
        api.versions("s").gives(200).is(json!([1, 2]));
    }
}

#[test]
fn version_minus_one_makes_an_old_schema_the_latest() {
    let body = schema_body(numbered(1)).with("/version", -1);
    for api in servers() {
        api.register("s", numbered(1)).gives(200);
        api.register("s", numbered(2)).gives(200);
        api.post("/subjects/s/versions", &body).gives(200).has(json!({"version": 3}));
    }
}

#[test]
fn key_order_counts_unless_normalized() {
    let unsorted = r#"{"type":"object","properties":{"z":{},"a":{}}}"#;
    let sorted = r#"{"properties":{"a":{},"z":{}},"type":"object"}"#;
    for api in servers() {
        api.register("s", unsorted).gives(200);
        api.get("/schemas/ids/1").gives(200).has(json!({"schema": unsorted}));
        api.look_up("s", sorted).fails(40403);
        // Text that the registry gave out is found again either way.
        for query in ["normalize=False", "normalize=True"] {
            api.look_up("s", unsorted).query(query).gives(200).has(json!({"id": 1}));
        }

        let normalized = api.register("t", unsorted).query("normalize=True").gives(200);
        normalized.has(json!({"id": 2, "schema": sorted}));
        api.put("/config/u", json!({"normalize": true})).gives(200);
        api.register("u", unsorted).query("normalize=false").gives(200).has(json!({"id": 2}));
    }
}

#[test]
fn a_64_bit_bound_keeps_its_digits() {
    let schema = r#"{"maximum":9007199254740993,"type":"integer"}"#;
    for api in servers() {
        api.register("s", schema).query("normalize=true").gives(200);
        api.get("/schemas/ids/1").gives(200).has(json!({"schema": schema}));
        api.register("s", schema.replace("993", "992")).fails(40901);
    }
}

#[test]
fn subjects_and_versions_are_sorted_filtered_and_paged() {
    for api in servers() {
        for (number, subject) in ["b", "ab", "a", "B", "a", "a"].into_iter().enumerate() {
            api.register(subject, numbered(number)).gives(200);
        }
        for (path, expected) in [
            ("/subjects", json!(["B", "a", "ab", "b"])),
            ("/subjects?subjectPrefix=a", json!(["a", "ab"])),
            ("/subjects?offset=1&limit=2", json!(["a", "ab"])),
            ("/subjects?offset=2&limit=-1", json!(["ab", "b"])),
            ("/subjects?offset=3&limit=0", json!(["b"])),
            ("/subjects?offset=9", json!([])),
            ("/subjects/a/versions?offset=1&limit=1", json!([2])),
        ] {
            api.get(path).gives(200).is(expected);
        }
    }
}
