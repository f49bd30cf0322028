//! `/config`. The level is `compatibility` in a PUT and its answer, else `compatibilityLevel`.

use serde_json::json;

use crate::support::{numbered, servers};

#[test]
fn the_global_level_is_set_read_and_reset() {
    let level = |level: &str| json!({"compatibilityLevel": level});
    for api in servers() {
        api.get("/config").gives(200).is(level("BACKWARD"));
        let answer = api.put("/config", json!({"compatibility": "full"})).gives(200);
        answer.is(json!({"compatibility": "FULL"}));
        api.put("/config", level("NONE")).gives(200);
        api.get("/config").gives(200).is(level("FULL"));
        api.delete("/config").gives(200).is(level("FULL"));
        api.get("/config").gives(200).is(level("BACKWARD"));
    }
}

#[test]
fn a_subject_has_no_config_until_it_is_given_one() {
    for api in servers() {
        api.get("/config/s").fails(40408);
        api.delete("/config/s").fails(40401);
        let effective = api.get("/config/s?defaultToGlobal=true").gives(200);
        effective.has(json!({"compatibilityLevel": "BACKWARD"}));

        api.set_level("s", "NONE");
        api.get("/config/s").gives(200).is(json!({"compatibilityLevel": "NONE"}));
        api.get("/subjects").gives(200).is(json!([]));
        api.register("s", numbered(1)).gives(200);
        api.delete("/config/s").gives(200).is(json!({"compatibilityLevel": "NONE"}));
        api.get("/config/s").fails(40408);
    }
}

#[test]
fn a_put_keeps_what_is_absent_and_clears_what_is_null() {
    for api in servers() {
        for (patch, stored) in [
            (json!({}), json!({})),
            (json!({"normalize": true}), json!({"normalize": true})),
            (json!({"compatibility": "FULL"}), json!({"compatibility": "FULL", "normalize": true})),
            (json!({"normalize": null}), json!({"compatibility": "FULL"})),
        ] {
            api.put("/config/s", patch).gives(200).is(stored);
        }
    }
}

#[test]
fn what_a_subject_leaves_unset_is_inherited_the_level_included() {
    for api in servers() {
        api.put("/config", json!({"compatibility": "NONE"})).gives(200);
        api.put("/config/s", json!({"normalize": true})).gives(200);
        let effective = api.get("/config/s?defaultToGlobal=true").gives(200);
        effective.has(json!({"compatibilityLevel": "NONE", "normalize": true}));
        api.register("s", json!({"type": "string"})).gives(200);
        api.register("s", json!({"type": "integer"})).gives(200);
    }
}

#[test]
fn a_bad_config_is_refused() {
    for api in servers() {
        api.put("/config/s", json!({"compatibility": "SIDEWAYS"})).fails(42203);
        api.put("/config/s", json!({"compatibilityPolicy": "LOGICAL"})).gives(422);
        api.put("/config/__GLOBAL", json!({"compatibility": "NONE"})).fails(42208);
        api.get("/config/s").fails(40408);
    }
}
