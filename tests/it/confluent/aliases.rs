//! A subject's `alias`: another name that takes its place.

use serde_json::json;

use crate::support::{ORDER, numbered, order_schema, servers};

#[test]
fn an_alias_stands_for_its_target_in_reads_writes_and_deletes() {
    for api in servers() {
        api.configure("old", json!({"alias": "new"}));
        api.register("old", numbered(1)).gives(200);
        api.get("/subjects").gives(200).is(json!(["new"]));
        for path in ["/subjects/old/versions/1", "/schemas/ids/1?subject=old"] {
            api.get(path).gives(200).has(json!({"subject": "new"}));
        }
        api.look_up("old", numbered(1)).gives(200).has(json!({"subject": "new"}));
        let verdict = api.check("old", "latest", json!({"type": "integer"})).gives(200);
        verdict.is(json!({"is_compatible": false}));
        api.get("/schemas?aliases=true").gives(200).has(json!([{"aliases": ["old"]}]));
        api.delete("/subjects/old").gives(200).is(json!([1]));
        api.versions("new").fails(40401);
    }
}

#[test]
fn config_and_mode_belong_to_the_alias_itself() {
    for api in servers() {
        api.configure("old", json!({"alias": "new"}));
        api.put_mode("old", "READONLY").gives(200);
        api.get("/config/old").gives(200).has(json!({"alias": "new"}));
        api.get("/config/new").fails(40408);
        api.get("/mode/new").fails(40409);
    }
}

#[test]
fn an_alias_is_one_hop_and_hides_its_own_versions() {
    for api in servers() {
        for (number, subject) in ["a", "b", "c"].into_iter().enumerate() {
            api.register(subject, numbered(number)).gives(200);
        }
        api.configure("a", json!({"alias": "b"}));
        api.configure("b", json!({"alias": "c"}));
        api.get("/subjects/a/versions/1").gives(200).has(json!({"subject": "b"}));
        api.configure("a", json!({"alias": null}));
        api.get("/subjects/a/versions/1").gives(200).has(json!({"subject": "a"}));
    }
}

#[test]
fn an_unqualified_target_is_in_the_context_of_the_alias() {
    for api in servers() {
        api.configure(":.eu:old", json!({"alias": "new"}));
        api.register(":.eu:old", numbered(1)).gives(200);
        api.get("/subjects").gives(200).is(json!([":.eu:new"]));
    }
}

#[test]
fn an_alias_does_not_get_round_the_event_rules() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.configure("side-door", json!({"alias": ORDER, "compatibility": "NONE"}));
        api.register("side-door", json!({"type": "object"})).query("force=true").fails(40901);
        api.delete("/subjects/side-door").fails(42206);

        api.register("loose", json!({"type": "object"})).gives(200);
        api.put(&format!("/config/{ORDER}"), json!({"alias": "loose"})).gives(422);
        api.get(&format!("/subjects/{ORDER}/versions/latest/schema")).gives(200).is(order_schema());
    }
}

#[test]
fn an_event_type_cannot_take_over_an_alias() {
    for api in servers() {
        api.configure(ORDER, json!({"alias": "loose"}));
        api.declare(ORDER, "{}").problem(409);
    }
}
