//! `/api/v1/event-types`: declaring, finding and deleting types.

use serde_json::json;

use crate::support::{Edit, ORDER, order, order_schema, servers};

const ORDER_PATH: &str = "/api/v1/event-types/shop.order.placed";

#[test]
fn an_empty_definition_declares_a_type() {
    for api in servers() {
        api.event_type(ORDER).problem(404);
        api.declare(ORDER, "{}").gives(201);
        api.declare(ORDER, "{}").gives(200);
        api.event_type(ORDER).gives(200).has(json!({
            "name": ORDER, "envelope": "cloudevents", "versions": {"min": 1, "max": 1},
        }));
    }
}

#[test]
fn a_type_can_be_read_edited_and_put_back() {
    let definition = json!({
        "description": "An order was placed.",
        "group": "Orders",
        "envelope": "cloudevents",
        "versions": {"min": 1, "max": 2},
        "aliases": ["order.placed"],
        "publisher": "Shop",
        "consumers": ["Billing", "Depot"],
        "consumerVersions": {"Depot": 2},
        "routing": {
            "exchange": "orders", "routingKey": "placed.{id}",
            "retryDelaysSeconds": [1, 5, 25], "deadLetterDays": 30,
        },
        "deprecations": [
            {"version": 1, "sunset": "2099-06-01", "successor": "Version 2", "reason": "No tax."},
        ],
    });
    for api in servers() {
        api.declare(ORDER, &definition).gives(201);
        let edited = api.event_type(ORDER).gives(200).has(definition.clone()).json;
        let edited = edited.with("/group", "Sales").without("/description");
        api.declare(ORDER, &edited).gives(200);
        api.event_type(ORDER).gives(200).has(edited.with("/description", json!(null)));
    }
}

#[test]
fn a_bad_definition_is_refused_and_leaves_nothing() {
    let cases = [
        // The name, the definition, and what the refusal must mention.
        (ORDER, json!({"publsher": "Shop"}), "publsher"),
        (ORDER, json!({"routing": {"exchange": "x", "routingKey": "k", "ttl": 1}}), "ttl"),
        (ORDER, json!({"consumers": "Billing"}), "consumers"),
        (ORDER, json!({"versions": {"min": 0, "max": 1}}), "min"),
        (ORDER, json!({"versions": {"min": 3, "max": 2}}), "min"),
        (ORDER, json!({"envelope": "unheard-of"}), "unheard-of"),
        (ORDER, json!({"consumers": ["Depot"], "consumerVersions": {"Depot": 2}}), "Depot"),
        (ORDER, json!({"aliases": ["legacy.v2"]}), "legacy"),
        (ORDER, json!({"aliases": [":legacy"]}), ":legacy"),
        ("shop.order.placed.v2", json!({}), ORDER),
        (":shop", json!({}), ":shop"),
    ];
    for api in servers() {
        for (name, definition, culprit) in &cases {
            api.declare(name, definition).problem(422).mentions(culprit);
        }
        api.declare(ORDER, "{not json").problem(400);
        api.get("/api/v1/event-types").gives(200).is(json!({"items": [], "total": 0}));
    }
}

#[test]
fn a_name_or_alias_belongs_to_one_type() {
    for api in servers() {
        api.declare(ORDER, json!({"aliases": ["legacy"]})).gives(201);
        api.declare("legacy", "{}").problem(409);
        api.declare("other", json!({"aliases": ["legacy"]})).problem(409);
        api.declare("other", json!({"aliases": [ORDER]})).problem(409);

        api.declare(ORDER, "{}").query("force=true").gives(200);
        api.declare("other", json!({"aliases": ["legacy"]})).gives(201);
    }
}

#[test]
fn the_list_is_filtered_and_paged() {
    let cases: [(&str, &[&str], u32); 7] = [
        ("", &["order.paid", "order.sent", "stock.low"], 3),
        ("q=order", &["order.paid", "order.sent"], 2),
        ("publisher=Depot", &["order.sent", "stock.low"], 2),
        ("consumer=Mail", &["order.paid", "stock.low"], 2),
        ("publisher=Depot&consumer=Mail", &["stock.low"], 1),
        ("offset=1&limit=1", &["order.sent"], 3),
        ("offset=9", &[], 3),
    ];
    for api in servers() {
        api.declare("stock.low", json!({"publisher": "Depot", "consumers": ["Mail"]})).gives(201);
        api.declare("order.paid", json!({"publisher": "Shop", "consumers": ["Mail"]})).gives(201);
        api.declare("order.sent", json!({"publisher": "Depot"})).gives(201);
        for (query, names, total) in cases {
            let list = api.get("/api/v1/event-types").query(query).gives(200);
            assert_eq!(list.has(json!({"total": total})).each("items", "name"), names, "{query}");
        }
    }
}

#[test]
fn a_type_takes_over_a_subject_of_its_name() {
    for api in servers() {
        api.register(ORDER, order_schema()).gives(200);
        api.declare(ORDER, "{}").gives(201);
        api.validate(order()).valid().has(json!({"revision": "1.0.0", "schemaId": 1}));
        api.register(ORDER, order_schema().without("/properties/note")).fails(40901);
    }
}

#[test]
fn the_range_widens_only_onto_a_version_that_has_a_schema() {
    let both = json!({"versions": {"min": 1, "max": 2}});
    for api in servers() {
        api.set_up_order(json!({}));
        api.declare(ORDER, &both).problem(409);
        api.revise(ORDER, 2, json!({"type": "object"})).gives(201);
        api.declare(ORDER, &both).gives(200);

        // With no schema at all there is no check to lose.
        api.declare("unchecked", "{}").gives(201);
        api.declare("unchecked", &both).gives(200);
    }
}

#[test]
fn deleting_a_type_needs_force() {
    for api in servers() {
        api.delete(ORDER_PATH).problem(404);
        api.set_up_order(json!({"consumers": ["Depot"]}));
        api.delete(ORDER_PATH).problem(409).has(json!({"consumers": ["Depot"]}));
        api.validate(order()).valid();

        api.delete(ORDER_PATH).query("force=true").gives(204);
        api.event_type(ORDER).problem(404);
        api.validate(order()).invalid("unknown_type", "/type");
    }
}

#[test]
fn what_curl_sends_by_default_counts_as_json() {
    let form = "application/x-www-form-urlencoded";
    for api in servers() {
        api.declare(ORDER, "{}").without_header("content-type").gives(201);
        api.declare(ORDER, "{}").header("content-type", form).gives(200);
        api.validate(order()).header("content-type", form).valid();
    }
}

#[test]
fn a_wrong_path_or_method_is_a_problem_document_too() {
    for api in servers() {
        api.get("/api/v1/nothing").problem(404);
        api.delete("/api/v1/validate").problem(405);
    }
}
