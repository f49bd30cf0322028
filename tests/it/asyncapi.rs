//! The catalog as AsyncAPI. `tests/clients/node/asyncapi.test.js` gives it to the real parser.

use std::fs;

use jsonschema::Validator;
use serde_json::{Value, json};

use crate::support::{
    Client, ORDER, SEED, Server, Store, cloud_event, contains, order_schema, schema_body, serve,
};

const PATH: &str = "/api/v1/asyncapi";
const SCHEMAS: &str = include_str!("../cases/asyncapi.jsonl");

fn server() -> Server {
    serve().on(&Store::each().next().unwrap())
}

fn keys(section: &Value) -> Vec<&str> {
    section.as_object().unwrap().keys().map(String::as_str).collect()
}

/// A validator of draft 7 that has only the document to go by.
fn message_validator(api: &Client, key: &str) -> Validator {
    let components = &api.get(PATH).gives(200)["components"];
    let schema = json!({
        "allOf": [components["messages"][key]["payload"]],
        "components": components,
    });
    jsonschema::draft7::options().offline().build(&schema).expect(key)
}

#[test]
fn an_empty_registry_has_an_empty_document() {
    let api = server();
    let document = api.get(PATH).gives(200).has(json!({"asyncapi": "3.0.0"}));
    assert_eq!(document["channels"], json!({}));
    let problem = api.get(PATH).query("service=POS").problem(404);
    problem.has(json!({"code": "service_not_found"})).mentions("POS");
}

#[test]
fn each_version_has_a_channel_and_each_consumer_reads_one() {
    let api = server();
    api.declare("unrelated", "{}").gives(201);
    let definition = json!({
        "description": "An order.", "group": "Orders", "versions": {"max": 2},
        "publisher": "Shop", "consumers": ["Mail", "POS"], "consumerVersions": {"POS": 2},
        "routing": {"exchange": "orders", "routingKey": "placed.{id}", "deadLetterDays": 3},
        "deprecations": [{"version": 1, "sunset": "2099-01-01"}],
    });
    api.declare(ORDER, definition).gives(201);

    let whole = api.get(PATH).gives(200).has(json!({
        "channels": {
            "shop.order.placed.v1": {
                "address": "placed.{id}",
                "parameters": {"id": {"location": "$message.payload#/data/id"}},
                "bindings": {"amqp": {"exchange": {"name": "orders"}}},
                "tags": [{"name": "Orders"}],
            },
            "shop.order.placed.v2": {"address": "placed.{id}.v2", "description": "An order."},
            "unrelated.v1": {"address": "unrelated", "bindings": null},
        },
        "operations": {"Mail.receive.shop.order.placed.v1": {"x-dead-letter-days": 3}},
        "components": {"messages": {
            "shop.order.placed.v1": {"payload": {"deprecated": true}, "x-sunset": "2099-01-01"},
            "shop.order.placed.v2": {"payload": {"deprecated": null}},
        }},
    }));
    let operations = [
        "Shop.send.shop.order.placed.v1",
        "Mail.receive.shop.order.placed.v1",
        "Shop.send.shop.order.placed.v2",
        "POS.receive.shop.order.placed.v2",
    ];
    assert_eq!(keys(&whole["operations"]), operations);
    api.get(PATH).query("service=").gives(200).is(whole.json);

    let pos = api.get(PATH).query("service=pos").gives(200).has(json!({"info": {"title": "POS"}}));
    assert_eq!(keys(&pos["channels"]), ["shop.order.placed.v2"]);
    assert_eq!(keys(&pos["operations"]), ["POS.receive.shop.order.placed.v2"]);
}

#[test]
fn the_seeds_examples_pass_their_own_message_and_no_other() {
    let api = serve().seeded().on(&Store::each().next().unwrap());
    let other = message_validator(&api, "commerce.sync.failed.v1");
    let mut checked = 0;
    for folder in fs::read_dir(format!("{SEED}/event-types")).unwrap().map(Result::unwrap) {
        for file in fs::read_dir(folder.path().join("examples")).into_iter().flatten() {
            let event: Value =
                serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
            let version = &api.validate(&event).gives(200)["version"];
            let key = format!("{}.v{version}", folder.file_name().display());
            assert!(message_validator(&api, &key).is_valid(&event), "{event}");
            assert!(!other.is_valid(&event), "{event}");
            checked += 1;
        }
    }
    assert!(checked >= 5);
}

#[test]
fn the_parts_of_an_event_stand_at_its_envelopes_pointers() {
    let api = server();
    let pointers = json!({"type": "/meta/kind", "version": "/meta/v", "payload": "/body"});
    api.put("/api/v1/envelopes/nested", json!({"pointers": pointers})).gives(201);
    let definition =
        json!({"envelope": "nested", "versions": {"min": 2, "max": 2}, "aliases": ["old"]});
    api.declare(ORDER, definition).gives(201);
    api.revise(ORDER, 2, order_schema()).gives(201);

    let validator = message_validator(&api, "shop.order.placed.v2");
    let passes = |meta, body| validator.is_valid(&json!({"meta": meta, "body": body}));
    assert!(passes(json!({"kind": ORDER, "v": 2}), json!({"id": "1"})));
    assert!(passes(json!({"kind": "old", "v": 2}), json!({"id": "1"})));
    assert!(!passes(json!({"kind": ORDER, "v": 2}), json!({})));
    assert!(!passes(json!({"kind": ORDER}), json!({"id": "1"})));
    assert!(!passes(json!({"kind": "other", "v": 2}), json!({"id": "1"})));
}

/// `loose` payloads are those that the registry refuses and draft 7 cannot.
#[test]
fn schemas_keep_their_meaning_in_draft_7() {
    let api = server();
    for line in SCHEMAS.lines() {
        let case: Value = serde_json::from_str(line).expect(line);
        let name = case["name"].as_str().unwrap();
        api.declare(name, "{}").gives(201);
        api.revise(name, 1, &case["schema"]).gives(201);
        let validator = message_validator(&api, &format!("{name}.v1"));
        for (list, status) in [("valid", 200), ("invalid", 422), ("loose", 422)] {
            for payload in case[list].as_array().into_iter().flatten() {
                let event = cloud_event(name, payload.clone());
                api.validate(&event).gives(status);
                assert_eq!(validator.is_valid(&event), list != "invalid", "{event}");
            }
        }
    }
}

#[test]
fn a_referenced_subject_is_embedded_with_its_description_and_examples() {
    let api = server();
    let money = json!({"description": "In cents.", "examples": [250], "type": "integer"});
    api.register("money", &money).gives(200);
    api.declare(ORDER, "{}").gives(201);
    let mut body = schema_body(json!({"properties": {"total": {"$ref": "money.json"}}}));
    body["references"] = json!([{"name": "money.json", "subject": "money", "version": 1}]);
    api.register_body(ORDER, body).gives(200);

    let schemas = &api.get(PATH).gives(200)["components"]["schemas"];
    let total = &schemas["shop.order.placed.v1.payload"]["properties"]["total"];
    assert_eq!(total["$ref"], "#/components/schemas/shop.order.placed.v1.payload.1");
    assert!(contains(&schemas["shop.order.placed.v1.payload.1"], &money), "{schemas}");
}

#[test]
fn a_vast_document_is_refused_and_a_services_own_is_not() {
    let api = server();
    api.declare("small", json!({"publisher": "Shop"})).gives(201);
    let definition = json!({"versions": {"max": 1000}, "description": "x".repeat(100_000)});
    api.declare("vast", definition).gives(201);
    api.get(PATH).problem(422).mentions("?service=");
    api.get(PATH).query("service=Shop").gives(200);
}
