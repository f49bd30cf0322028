//! The schemas of an event type: how they are numbered, found and undone.

use serde_json::{Value, json};

use crate::support::{Edit, ORDER, order, order_schema, servers};

const REVISIONS: &str = "/api/v1/event-types/shop.order.placed/versions/1/schemas";

fn reworded() -> Value {
    order_schema().with("/description", "An order.")
}

fn extended() -> Value {
    reworded().with("/properties/gift", json!({"type": "boolean"}))
}

#[test]
fn the_minor_rises_with_the_meaning_and_the_patch_with_the_wording() {
    let history = [
        (order_schema(), "1.0.0"),
        (reworded(), "1.0.1"),
        (extended(), "1.1.0"),
        (extended().with("/properties/speed/enum", json!(["fast", "slow"])), "1.1.1"),
        // The same payloads are valid, but one more field is declared.
        (extended().with("/properties/anything", json!({})), "1.2.0"),
    ];
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        let mut listed = Vec::new();
        for (id, (schema, revision)) in (1..).zip(&history) {
            let answer = json!({"subject": ORDER, "id": id, "revision": revision});
            api.revise(ORDER, 1, schema).gives(201).has(answer);
            listed.push(json!({"id": id, "revision": revision, "schema": schema}));
        }
        api.get(REVISIONS).gives(200).has(json!({"items": listed, "total": 5}));
    }
}

#[test]
fn each_version_is_a_confluent_subject() {
    for api in servers() {
        api.set_up_order(json!({}));
        let second = api.revise(ORDER, 2, json!({"type": "array"})).gives(201);
        second.has(json!({"subject": "shop.order.placed.v2", "revision": "2.0.0"}));
        api.get("/subjects").gives(200).is(json!([ORDER, "shop.order.placed.v2"]));

        api.register(ORDER, extended()).gives(200).has(json!({"id": 3, "version": 2}));
        api.validate(order()).valid().has(json!({"revision": "1.1.0", "schemaId": 3}));
    }
}

#[test]
fn a_known_schema_says_whether_it_is_the_newest() {
    for api in servers() {
        api.set_up_order(json!({}));
        let again = || api.revise(ORDER, 1, order_schema()).gives(200);
        again().has(json!({"id": 1, "revision": "1.0.0", "latest": true}));
        api.revise(ORDER, 1, extended()).gives(201);
        again().has(json!({"id": 1, "revision": "1.0.0", "latest": false}));
        api.validate(order()).valid().has(json!({"revision": "1.1.0"}));
    }
}

#[test]
fn a_dry_run_gives_the_same_answer_and_stores_nothing() {
    for api in servers() {
        api.set_up_order(json!({}));
        let rehearsal = api.revise(ORDER, 1, extended()).query("dryRun=true").gives(201);
        api.versions(ORDER).gives(200).is(json!([1]));
        api.revise(ORDER, 1, extended()).gives(201).is(rehearsal.json);
    }
}

#[test]
fn the_first_schema_warns_only_if_live_events_will_meet_it() {
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        api.revise(ORDER, 1, order_schema()).gives(201).has(json!({"warnings": [{}]}));
        api.revise(ORDER, 1, extended()).gives(201).warns(&[]);
        api.revise(ORDER, 2, order_schema()).gives(201).warns(&[]);
    }
}

#[test]
fn only_a_schema_for_a_declared_type_is_taken() {
    for api in servers() {
        api.revise(ORDER, 1, order_schema()).problem(404);
        api.declare(ORDER, "{}").gives(201);
        for no_schema in [json!([]), json!({"type": "text"}), json!({"$ref": "#/nowhere"})] {
            api.revise(ORDER, 1, no_schema).problem(422);
        }
        api.get("/subjects").gives(200).is(json!([]));
    }
}

#[test]
fn a_semver_requirement_picks_the_highest_revision_that_meets_it() {
    for api in servers() {
        let schema = || api.get(&format!("/api/v1/event-types/{ORDER}/schema"));
        api.set_up_order(json!({}));
        api.revise(ORDER, 1, reworded()).gives(201);
        api.revise(ORDER, 1, extended()).gives(201);
        api.revise(ORDER, 2, json!({"type": "array"})).gives(201);

        // Version 2 is only prepared: it is not in the range yet.
        schema().gives(200).has(json!({"revision": "1.1.0", "id": 3, "schema": extended()}));
        for (requirement, revision) in
            [("%5E1.0", "1.1.0"), ("~1.0", "1.0.1"), ("%3D1.0.0", "1.0.0"), ("2", "2.0.0")]
        {
            let found = schema().query(&format!("revision={requirement}")).gives(200);
            found.has(json!({"revision": revision}));
        }
        schema().query("revision=3").problem(404);
    }
}

#[test]
fn a_bad_revision_is_undone_and_its_number_is_not_used_again() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 1, extended()).gives(201);
        api.delete(&format!("{REVISIONS}/1.1.0")).gives(204);
        api.delete(&format!("{REVISIONS}/1.1.0")).problem(404);
        api.validate(order()).valid().has(json!({"revision": "1.0.0"}));

        let corrected = extended().with("/properties/gift/type", "string");
        api.revise(ORDER, 1, corrected).gives(201).has(json!({"revision": "1.2.0"}));
        assert_eq!(api.get(REVISIONS).gives(200).each("items", "revision"), ["1.0.0", "1.2.0"]);
    }
}

#[test]
fn only_force_takes_back_the_last_check_of_a_version_in_the_range() {
    let (only, broken) = (format!("{REVISIONS}/1.0.0"), order().with("/data/id", 7));
    for api in servers() {
        api.set_up_order(json!({}));
        api.delete(&only).query("dryRun=true").problem(409);
        api.delete(&only).problem(409).mentions("every payload").mentions("force=true");
        for path in ["", "/versions/1", "/versions/latest", "?permanent=true"] {
            api.delete(&format!("/subjects/{ORDER}{path}")).fails(42206);
            api.delete(&format!("/subjects/:.:{ORDER}{path}")).fails(42206);
        }
        api.configure("nickname", json!({"alias": ORDER}));
        api.delete("/subjects/nickname").fails(42206);
        api.put(&format!("/config/{ORDER}"), json!({"alias": "other"})).fails(42205);
        api.put_mode(ORDER, "IMPORT").fails(42205);
        api.validate(&broken).invalid("payload", "/data/id");

        api.delete(&only).query("force=true").gives(204);
        api.validate(&broken).valid().warns(&["no_payload_schema"]);
        let trail = api.get("/api/v1/changes").gives(200);
        assert_eq!(trail["items"].as_array().unwrap().last().unwrap()["forced"], true);
    }
}

#[test]
fn only_force_brings_a_version_back_into_the_range_without_its_revisions() {
    let range = |min: u32| json!({"versions": {"min": min, "max": 2}});
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 2, order_schema()).gives(201);
        api.declare(ORDER, range(2)).query("force=true").gives(200);
        api.delete(&format!("{REVISIONS}/1.0.0")).gives(204);

        api.declare(ORDER, range(1)).problem(409).mentions("every payload");
        let bundle = json!({"eventTypes": [{"name": ORDER, "definition": range(1)}]});
        api.post("/api/v1/apply", bundle).problem(409).mentions("every payload");
        api.delete(&format!("/subjects/{ORDER}?permanent=true")).gives(200);
        api.declare(ORDER, range(1)).problem(409).mentions("every payload");
        api.declare(ORDER, range(1)).query("force=true").gives(200);
    }
}
