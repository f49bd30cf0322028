//! What may change within one version of an event type, on every route that writes.

use serde_json::{Value, json};

use crate::support::{Edit, ORDER, order_schema, servers};

const ITEM: &str = "/properties/items/items/properties";

/// Changes that break consumers, with the finding's rule and path.
fn breaks_for_consumers() -> [(Value, &'static str, &'static str); 7] {
    let old = order_schema();
    [
        (old.without("/properties/note"), "property-removed", "/note"),
        (old.without(&format!("{ITEM}/sku")), "property-removed", "/items/*/sku"),
        (old.without("/properties/id").without("/required"), "property-removed", "/id"),
        (old.with("/properties/note/type", "integer"), "type-changed", "/note"),
        (old.with("/properties/note/type", json!(["string", "null"])), "type-changed", "/note"),
        (old.with(&format!("{ITEM}/quantity/type"), "number"), "type-changed", "/items/*/quantity"),
        (old.without("/required"), "required-removed", "/id"),
    ]
}

/// Changes that refuse payloads which producers send today.
fn breaks_for_producers() -> [Value; 6] {
    let old = order_schema();
    [
        old.with("/required", json!(["id", "note"])),
        old.with("/required", json!(["id", "tax"])).with("/properties/tax", json!({})),
        old.with("/properties/note/maxLength", 80),
        old.with("/properties/id/format", "uuid"),
        old.with("/properties/speed/enum", json!(["fast"])),
        old.with(&format!("{ITEM}/quantity/minimum"), 2),
    ]
}

fn all_breaks() -> impl Iterator<Item = Value> {
    breaks_for_consumers().into_iter().map(|(schema, ..)| schema).chain(breaks_for_producers())
}

#[test]
fn a_new_optional_field_passes_at_any_depth_on_either_api() {
    let first = order_schema().with("/properties/gift", json!({"type": "boolean"}));
    let second = first.with(&format!("{ITEM}/colour"), json!({"type": "string"}));
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 1, &first).gives(201).warns(&[]);
        api.check(ORDER, "latest", &second).gives(200).is(json!({"is_compatible": true}));
        api.register(ORDER, &second).gives(200).has(json!({"version": 3}));
    }
}

#[test]
fn other_widening_passes_with_a_warning() {
    let wider = order_schema().with("/properties/speed/enum", json!(["slow", "fast", "now"]));
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 1, &wider).gives(201).warns(&["widened"]);
    }
}

#[test]
fn a_new_field_in_a_closed_object_passes_with_a_warning() {
    let closed = json!({"properties": {"id": {}}, "additionalProperties": false});
    for api in servers() {
        api.declare(ORDER, json!({})).gives(201);
        api.revise(ORDER, 1, &closed).gives(201);
        let wider = api.revise(ORDER, 1, closed.with("/properties/gift", json!({})));
        wider.gives(201).warns(&["widened"]).mentions("`/gift`");
    }
}

#[test]
fn a_refusal_says_what_broke_where_and_what_to_do() {
    for api in servers() {
        api.set_up_order(json!({}));
        for (schema, rule, path) in breaks_for_consumers() {
            api.revise(ORDER, 1, schema).problem(409).finds(rule, path).mentions("version 2");
        }
        for schema in breaks_for_producers() {
            let refusal = api.revise(ORDER, 1, schema).problem(409).mentions("version 2");
            assert!(!refusal.each("findings", "rule").is_empty());
        }
    }
}

#[test]
fn every_route_refuses_every_break_whatever_the_config() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.put("/config", json!({"compatibility": "NONE"})).gives(200);
        api.set_level(ORDER, "NONE");
        for schema in all_breaks() {
            api.revise(ORDER, 1, &schema).problem(409);
            api.revise(ORDER, 1, &schema).query("dryRun=true").problem(409);
            api.register(ORDER, &schema).fails(40901);
            api.register(ORDER, &schema).query("force=true").fails(40901);
            api.check(ORDER, "latest", &schema).gives(200).is(json!({"is_compatible": false}));
        }
        api.versions(ORDER).gives(200).is(json!([1]));
    }
}

#[test]
fn the_next_version_may_break_anything_and_is_then_held_to_the_rules() {
    let second = json!({"type": "object", "properties": {"number": {"type": "integer"}}});
    for api in servers() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 2, &second).gives(201);
        api.register(&format!("{ORDER}.v2"), second.without("/properties/number")).fails(40901);
    }
}

#[test]
fn inherited_config_does_not_apply_but_the_subjects_own_level_adds() {
    let speeds = |speeds| order_schema().with("/properties/speed/enum", speeds);
    for api in servers() {
        api.set_up_order(json!({}));
        let strictest = json!({"compatibility": "FULL", "compatibilityPolicy": "STRICT"});
        api.put("/config", strictest).gives(200);
        api.revise(ORDER, 1, speeds(json!(["slow", "fast", "now"]))).gives(201);

        api.set_level(ORDER, "FULL");
        api.revise(ORDER, 1, speeds(json!(["slow", "fast", "now", "never"]))).problem(409);
    }
}

#[test]
fn confluents_deletes_are_refused_while_the_version_is_in_the_range() {
    for api in servers() {
        api.set_up_order(json!({}));
        api.delete(&format!("/subjects/{ORDER}")).fails(42206);
        api.delete(&format!("/subjects/{ORDER}/versions/1")).fails(42206);

        api.revise(ORDER, 2, "{}").gives(201);
        api.delete(&format!("/subjects/{ORDER}.v2")).gives(200);
    }
}

#[test]
fn force_waives_the_removal_of_a_deprecated_field_and_no_other_field_rule() {
    let removed = order_schema().without("/properties/note");
    for api in servers() {
        api.set_up_order(json!({}));
        for (schema, rule, path) in breaks_for_consumers() {
            api.revise(ORDER, 1, schema).query("force=true").problem(409).finds(rule, path);
        }
        api.revise(ORDER, 1, order_schema().with("/properties/note/deprecated", true)).gives(201);
        api.revise(ORDER, 1, &removed).problem(409);
        api.register(ORDER, &removed).query("force=true").fails(40901);
        api.revise(ORDER, 1, &removed).query("force=true").gives(201);

        // Producers on revision 1.0.0 still send a string under that name.
        api.revise(ORDER, 1, order_schema().with("/properties/note/type", "integer")).problem(409);
    }
}
