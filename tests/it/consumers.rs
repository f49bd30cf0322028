//! No change moves a declared consumer, or cuts it off, as a side effect.

use serde_json::{Value, json};

use crate::support::{Client, Edit, ORDER, Workspace, servers};

const ORDER_PATH: &str = "/api/v1/event-types/shop.order.placed";

/// Past every sunset, so that only the consumers stand in the way of a change.
fn retired() -> Value {
    json!({
        "versions": {"min": 2, "max": 3},
        "consumers": ["Billing", "Depot", "Mail"],
        "consumerVersions": {"Depot": 3, "Mail": 2},
        "routing": {"exchange": "orders", "routingKey": "placed.{id}"},
        "deprecations": [{"sunset": "2020-01-01"}],
    })
}

fn bundle(definition: &Value) -> Value {
    json!({"eventTypes": [{"name": ORDER, "definition": definition}]})
}

fn binding_keys(api: &Client) -> Vec<String> {
    let definitions = api.get("/api/v1/rabbitmq-definitions").gives(200);
    definitions.each("bindings", "routing_key").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_side_effect_on_consumers_is_refused_by_name_on_every_route() {
    let (before, all) = (retired(), &["Billing", "Depot", "Mail"][..]);
    let cases = [
        (before.with("/versions/min", 3), &["Billing", "Mail"][..]),
        (before.with("/versions/min", 3).without("/consumerVersions"), &["Billing", "Mail"]),
        (before.with("/versions/min", 1), &["Billing"]),
        (before.with("/versions/min", 1).without("/consumerVersions"), all),
        (before.with("/versions/max", 2), &["Depot"]),
        (before.with("/versions/max", 2).without("/consumerVersions/Depot"), &["Depot"]),
        (before.with("/routing/exchange", "sales"), all),
        (before.with("/routing/routingKey", "made.{id}"), all),
        (before.with("/routing/routingKey", "placed.{sku}"), all),
        (before.without("/routing/routingKey"), all),
        (before.without("/routing"), all),
        (before.with("/envelope", "house"), all),
    ];
    for api in servers() {
        api.put("/api/v1/envelopes/house", json!({"pointers": {"payload": "/body"}})).gives(201);
        api.declare(ORDER, &before).gives(201);
        for (after, consumers) in &cases {
            let named = json!({"code": "stops_events", "consumers": consumers});
            api.declare(ORDER, after).problem(409).has(named.clone());
            api.declare(ORDER, after).query("dryRun=true").problem(409).has(named);
            let affected = format!("Consumers affected: {}.", consumers.join(", "));
            api.post("/api/v1/apply", bundle(after)).problem(409).mentions(&affected);
        }
        api.event_type(ORDER).gives(200).has(before.clone());
    }
}

#[test]
fn a_respelt_consumer_is_still_protected() {
    let after = retired().with("/consumers", json!(["BILLING", "Depot", "Mail"]));
    for api in servers() {
        api.declare(ORDER, retired()).gives(201);
        let refusal = api.declare(ORDER, after.with("/versions/min", 1)).problem(409);
        refusal.has(json!({"consumers": ["BILLING"]}));
        api.declare(ORDER, &after).gives(200).warns(&[]);
    }
}

#[test]
fn a_change_that_leaves_each_binding_as_it_is_passes() {
    let before = retired().without("/routing/routingKey");
    for api in servers() {
        api.declare(ORDER, &before).gives(201);
        let bound = binding_keys(&api);
        for after in [
            before.with("/versions/max", 4),
            before.with("/routing/routingKey", ORDER),
            before.with("/routing/retryDelaysSeconds", json!([5])),
            before.with("/aliases", json!(["legacy"])),
        ] {
            api.declare(ORDER, after).gives(200).warns(&[]);
            assert_eq!(binding_keys(&api), bound);
        }
        let widened = before.with("/versions/min", 1).with("/consumerVersions/Billing", 2);
        api.declare(ORDER, widened).gives(200).warns(&["consumer_kept"]);
        assert_eq!(binding_keys(&api), bound);
    }
}

#[test]
fn an_edit_of_a_consumers_own_entry_passes_and_is_named() {
    let before = retired();
    let all_on_third =
        before.with("/consumerVersions", json!({"Billing": 3, "Depot": 3, "Mail": 3}));
    let cases = [
        (before.with("/consumerVersions/Billing", 3), "Billing moves from version 2 to version 3"),
        (before.without("/consumerVersions/Depot"), "Depot moves from version 3 to version 2"),
        (
            all_on_third.with("/versions/min", 3),
            "remove the binding placed.*.v2 from orders to orders.mail.queue",
        ),
        (before.with("/consumers", json!(["Depot", "Mail"])), "Billing no longer reads version 2"),
        (before.with("/consumers", json!(["Billing", "Depot", "Mail", "Till"])), "Till now reads"),
    ];
    for api in servers() {
        api.declare(ORDER, &before).gives(201);
        for (after, news) in &cases {
            api.declare(ORDER, after).query("dryRun=true").gives(200).mentions(news);
            api.post("/api/v1/apply?dryRun=true", bundle(after)).gives(200).mentions(news);
        }
    }
}

#[test]
fn a_new_routing_key_is_refused_with_the_safe_order_and_forced_with_the_bindings() {
    let after = retired().with("/routing/routingKey", "made.{id}");
    for api in servers() {
        api.declare(ORDER, retired()).gives(201);
        api.declare(ORDER, &after).problem(409).mentions("first bind each consumer's queue");
        let forced = api.declare(ORDER, &after).query("force=true").gives(200);
        forced
            .warns(&["consumer_rerouted"; 3])
            .mentions("add the binding made.*.v3 from orders to orders.depot.queue");
    }
}

#[test]
fn a_retired_type_is_deleted_or_laid_out_anew_only_without_its_consumers() {
    let house = |payload| json!({"pointers": {"payload": payload}});
    let before = retired().with("/envelope", "house");
    let named = json!({"consumers": ["Billing", "Depot", "Mail"]});
    for api in servers() {
        api.put("/api/v1/envelopes/house", house("/body")).gives(201);
        api.declare(ORDER, &before).gives(201);
        api.delete(ORDER_PATH).problem(409).has(named.clone());
        api.put("/api/v1/envelopes/house", house("/data")).problem(409).has(named.clone());

        let unread = before.without("/consumers").without("/consumerVersions");
        api.declare(ORDER, unread).gives(200).warns(&["consumer_dropped"; 3]);
        api.put("/api/v1/envelopes/house", house("/data")).gives(200);
        api.delete(ORDER_PATH).gives(204);
    }
}

#[test]
fn a_plan_against_a_folder_names_the_consumers_too() {
    let file = |folder| format!("{folder}/event-types/{ORDER}/event-type.yaml");
    let work = Workspace::empty();
    work.write(&file("old"), retired()).write(&file("new"), retired().with("/versions/min", 1));
    let plan = || work.eventry("plan new --against old");
    plan().exits(1).mentions("Billing would be moved from version 2 to version 1");

    work.write(&file("new"), retired().with("/consumerVersions/Billing", 3));
    plan().exits(0).mentions("Billing moves from version 2 to version 3");
}

#[test]
fn two_spellings_of_a_consumer_read_one_version() {
    let definition = json!({
        "versions": {"max": 2}, "consumers": ["POS", "pos"], "consumerVersions": {"pos": 2},
        "routing": {"exchange": "orders", "routingKey": "placed"},
    });
    for api in servers() {
        api.declare(ORDER, &definition).problem(422).mentions("POS and pos are one consumer");
        api.declare(ORDER, definition.with("/consumerVersions/POS", 2)).gives(201);
        assert_eq!(binding_keys(&api), ["placed.v2"]);
        let document = api.get("/api/v1/asyncapi").gives(200);
        let operations = Vec::from_iter(document["operations"].as_object().unwrap().keys());
        assert_eq!(operations, ["POS.receive.shop.order.placed.v2"]);
    }
}
