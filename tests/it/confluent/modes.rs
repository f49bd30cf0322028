//! `/mode`: freezing a registry, and moving into one.

use serde_json::{Value, json};

use crate::support::{Edit, ORDER, avro_body, numbered, schema_body, servers};

fn imported(id: u64, version: u32, schema: Value) -> Value {
    schema_body(schema).with("/id", id).with("/version", version)
}

#[test]
fn a_mode_is_set_read_and_reset() {
    let mode = |mode: &str| json!({"mode": mode});
    for api in servers() {
        api.get("/mode").gives(200).is(mode("READWRITE"));
        api.get("/mode/s").fails(40409);
        api.delete("/mode/s").fails(40401);
        api.put_mode("s", "SIDEWAYS").fails(42204);
        api.put_mode("__GLOBAL", "READONLY").fails(42208);
        api.put_mode("s", "readonly").gives(200).is(mode("readonly"));
        api.get("/mode/s").gives(200).is(mode("READONLY"));
        api.delete("/mode/s").gives(200).is(mode("READONLY"));
        api.get("/mode/s?defaultToGlobal=true").gives(200).is(mode("READWRITE"));
    }
}

#[test]
fn the_nearest_mode_applies() {
    for api in servers() {
        api.put("/mode", json!({"mode": "READONLY"})).gives(200);
        api.register("s", numbered(1)).fails(42205);
        api.register(":.eu:s", numbered(1)).gives(200);
        api.put_mode(":.__GLOBAL:", "READONLY").gives(200);
        api.register(":.eu:s", numbered(2)).fails(42205);
        api.put_mode(":.eu:s", "READWRITE").gives(200);
        api.register(":.eu:s", numbered(2)).gives(200);
        api.delete("/mode/:.eu:?recursive=true").gives(200);
        api.register(":.eu:s", numbered(3)).fails(42205);
    }
}

#[test]
fn read_only_still_answers_producers_whose_schema_is_there() {
    for api in servers() {
        for mode in ["READONLY", "READONLY_OVERRIDE"] {
            api.register("s", numbered(1)).gives(200);
            api.put_mode("s", mode).gives(200);
            api.register("s", numbered(1)).gives(200).has(json!({"id": 1}));
            api.check("s", "latest", numbered(2)).gives(200).is(json!({"is_compatible": true}));
            api.register("s", numbered(2)).fails(42205);
            api.delete("/subjects/s").fails(42205);
            api.delete("/subjects/s/versions/1").fails(42205);
            api.put("/config/s", json!({"compatibility": "NONE"})).fails(42205);
        }
    }
}

#[test]
fn import_starts_from_nothing_unless_forced() {
    for api in servers() {
        api.register("s", numbered(1)).gives(200);
        api.put_mode("s", "IMPORT").fails(42205);
        api.delete("/subjects/s").gives(200);
        api.put_mode("s", "IMPORT").gives(200);
        api.versions("s").query("deleted=true").fails(40401);

        api.register(":.eu:t", numbered(1)).gives(200);
        api.put("/mode", json!({"mode": "IMPORT"})).fails(42205);
        api.put_mode(":.eu:t", "IMPORT").query("force=true").gives(200);
        api.versions(":.eu:t").gives(200).is(json!([1]));
    }
}

#[test]
fn import_takes_any_order_and_checks_little() {
    let bad_default = json!({
        "type": "record", "name": "R",
        "fields": [{"name": "n", "type": ["int", "null"], "default": "none"}],
    });
    for api in servers() {
        api.put_mode("s", "IMPORT").gives(200);
        api.register_body("s", imported(70, 7, json!({"type": "string"}))).gives(200);
        api.register_body("s", imported(30, 3, json!({"type": "integer"}))).gives(200);
        let next = api.register_body("s", avro_body(&bad_default).with("/id", 5)).gives(200);
        next.has(json!({"id": 5, "version": 8, "metadata": null}));
        api.versions("s").gives(200).is(json!([3, 7, 8]));
        api.register("s", numbered(1)).fails(42205);
        api.register_body("s", imported(6, 9, json!(7))).fails(42201);
    }
}

#[test]
fn import_never_repoints_an_id_or_a_version() {
    for api in servers() {
        api.put("/mode", json!({"mode": "IMPORT"})).gives(200);
        api.register_body("s", imported(70, 4, numbered(1))).gives(200);
        api.register_body("t", imported(70, 1, numbered(2))).fails(42205);
        api.register_body("s", imported(71, 4, numbered(2))).fails(42205);
        api.register_body("s", imported(70, 4, numbered(1))).gives(200);
        api.get("/subjects/s/versions/4").gives(200).has(json!({"id": 70}));
        api.get("/schemas/ids/70/schema").gives(200).is(numbered(1));
    }
}

#[test]
fn imported_ids_all_resolve_and_new_ones_follow_them() {
    for api in servers() {
        api.put("/mode", json!({"mode": "IMPORT"})).gives(200);
        api.register_body("s", imported(900, 1, numbered(1))).gives(200);
        api.register_body("t", imported(12, 1, numbered(1))).gives(200);
        api.put("/mode", json!({"mode": "READWRITE"})).gives(200);
        for id in [900, 12] {
            api.get(&format!("/schemas/ids/{id}/schema")).gives(200).is(numbered(1));
        }
        api.register("u", numbered(2)).gives(200).has(json!({"id": 901}));
        api.register("v", numbered(1)).gives(200).has(json!({"id": 12}));
    }
}

#[test]
fn every_id_fits_in_a_java_int() {
    let highest = i32::MAX as u64;
    for api in servers() {
        api.put_mode("s", "IMPORT").gives(200);
        let beyond = api.register_body("s", imported(highest + 1, 1, numbered(1))).send();
        assert!([400, 422].contains(&beyond.status), "{}", beyond.text);
        api.register_body("s", imported(highest, 1, numbered(1))).gives(200);
        api.register("t", numbered(2)).gives(422);
    }
}

#[test]
fn import_does_not_get_round_the_event_rules() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.put("/mode?force=true", json!({"mode": "IMPORT"})).gives(200);
        api.register_body(ORDER, imported(70, 2, json!({"type": "object"}))).fails(40901);
        api.delete(&format!("/subjects/{ORDER}")).fails(42206);
        api.versions(ORDER).gives(200).is(json!([1]));
    }
}
