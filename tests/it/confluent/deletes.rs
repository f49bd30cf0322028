//! Soft deletes hide; permanent ones, which must follow them, erase.

use serde_json::json;

use crate::support::{Client, numbered, servers};

fn register_two(api: &Client) {
    api.register("s", numbered(1)).gives(200);
    api.register("s", numbered(2)).gives(200);
}

#[test]
fn a_subject_is_deleted_softly_once_and_then_for_good() {
    for api in servers() {
        api.delete("/subjects/s").fails(40401);
        register_two(&api);
        api.delete("/subjects/s?permanent=true").fails(40405);
        api.delete("/subjects/s").gives(200).is(json!([1, 2]));
        api.delete("/subjects/s").fails(40404);
        api.versions("s").fails(40401);
        api.get("/subjects").gives(200).is(json!([]));
        api.get("/subjects?deleted=true").gives(200).is(json!(["s"]));
        api.get("/subjects?deletedOnly=true").gives(200).is(json!(["s"]));

        // Python writes its booleans with a capital.
        api.delete("/subjects/s?permanent=True").gives(200).is(json!([1, 2]));
        api.get("/subjects?deleted=true").gives(200).is(json!([]));
    }
}

#[test]
fn a_version_is_deleted_softly_once_and_then_for_good() {
    for api in servers() {
        api.delete("/subjects/s/versions/1").fails(40401);
        register_two(&api);
        api.delete("/subjects/s/versions/3").fails(40402);
        api.delete("/subjects/s/versions/2?permanent=true").fails(40407);
        api.delete("/subjects/s/versions/latest").gives(200).is(json!(2));
        api.delete("/subjects/s/versions/2").fails(40406);
        api.delete("/subjects/s/versions/latest?permanent=true").fails(40407);
        api.delete("/subjects/s/versions/2?permanent=true").gives(200).is(json!(2));
        api.get("/subjects/s/versions/2?deleted=true").fails(40402);
    }
}

#[test]
fn a_soft_version_is_hidden_but_its_messages_can_still_be_read() {
    for api in servers() {
        register_two(&api);
        api.delete("/subjects/s/versions/2").gives(200);
        for (path, expected) in [
            ("/subjects/s/versions", json!([1])),
            ("/subjects/s/versions?deleted=true", json!([1, 2])),
            ("/subjects/s/versions?deletedOnly=true", json!([2])),
            ("/subjects/s/versions?deletedAsNegative=true", json!([1, -2])),
            ("/subjects/s/versions/latest?deleted=true", json!({"version": 1})),
            ("/subjects/s/versions/2?deleted=true", json!({"id": 2, "deleted": true})),
            ("/schemas/ids/2/schema", numbered(2)),
            ("/schemas/ids/2/subjects", json!([])),
            ("/schemas/ids/2/subjects?deleted=true", json!(["s"])),
        ] {
            api.get(path).gives(200).has(expected);
        }
        api.get("/subjects/s/versions/2").fails(40402);
        api.look_up("s", numbered(2)).fails(40403);
        api.look_up("s", numbered(2)).query("deleted=true").gives(200).has(json!({"version": 2}));
    }
}

#[test]
fn soft_content_comes_back_with_its_id_and_a_new_version() {
    for api in servers() {
        register_two(&api);
        api.delete("/subjects/s/versions/2").gives(200);
        api.register("s", numbered(2)).gives(200).has(json!({"id": 2, "version": 3}));
        api.versions("s").query("deleted=true").gives(200).is(json!([1, 3]));
    }
}

#[test]
fn a_purged_subject_starts_afresh_but_no_id_is_given_out_twice() {
    for api in servers() {
        register_two(&api);
        api.register("other", numbered(1)).gives(200);
        api.set_level("s", "FULL");
        api.delete("/subjects/s").gives(200);
        api.get("/config/s").gives(200);
        api.delete("/subjects/s?permanent=true").gives(200);

        api.get("/config/s").fails(40408);
        api.get("/schemas/ids/1").gives(200);
        api.get("/schemas/ids/2").fails(40403);
        api.register("s", numbered(2)).gives(200).has(json!({"id": 3, "version": 1}));
    }
}
