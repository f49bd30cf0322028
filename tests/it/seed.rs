//! `registry-seed/` says what Acme's and Commerce's own catalogs say.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Edit, SEED, Store, seed_file, serve};

const ACME_WITH_SCHEMAS: [&str; 4] = [
    "com.acmeretail.order.placed",
    "com.acmeretail.points.earned",
    "com.acmeretail.price.changed",
    "com.acmeretail.stock.updated",
];

fn acme(name: &str, example: &str) -> Value {
    seed_file(&format!("com.acmeretail.{name}"), &format!("examples/{example}.json"))
}

fn commerce() -> Value {
    seed_file("commerce.order.fulfilled", "examples/whole-envelope.json")
}

#[test]
fn both_teams_types_are_declared() {
    for api in serve().seeded().on_each_store() {
        let list = |query| api.get("/api/v1/event-types").query(query).gives(200);
        list("").has(json!({"total": 42}));
        list("q=com.acmeretail.").has(json!({"total": 9}));
        list("publisher=Commerce").has(json!({"total": 33}));
        api.get("/subjects").gives(200).is(json!(ACME_WITH_SCHEMAS));
        api.event_type("commerce.return.approved").gives(200).has(json!({"group": "Returns"}));
        api.event_type("com.acmeretail.customer.registered").gives(200).has(json!({
            "envelope": "acme",
            "publisher": "BookStore",
            "consumers": ["Loyalty", "Segment", "SendGrid"],
            "routing": {
                "exchange": "customers.events", "routingKey": "customer.registered",
                "retryDelaysSeconds": [1, 5, 25, 125, 625], "deadLetterDays": 30,
            },
        }));
    }
}

#[test]
fn every_example_is_valid_and_uses_only_declared_fields() {
    let types = fs::read_dir(format!("{SEED}/event-types")).unwrap();
    let folders = types.flat_map(|folder| fs::read_dir(folder.unwrap().path().join("examples")));
    let examples = folders.flatten().map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let examples: Vec<_> = examples.collect();
    assert!(examples.len() > ACME_WITH_SCHEMAS.len());
    for api in serve().seeded().on_each_store() {
        for example in &examples {
            api.validate(example).query("strict=true&normalize=true").valid();
        }
    }
}

#[test]
fn acmes_events_are_held_to_its_tables() {
    let order = acme("order.placed", "discounted-order");
    let stock = acme("stock.updated", "order-fulfilled");
    let price = acme("price.changed", "promotion");
    let points = acme("points.earned", "standard-purchase");
    let wrong = [
        (&order, "payload", "/data/items", json!([])),
        (&order, "payload", "/data/items/0/quantity", json!(0)),
        (&order, "payload", "/data/deliveryMethod", json!("drone")),
        (&order, "payload", "/data/discount", json!(5)),
        (&order, "payload", "/data/loyaltyDiscount", json!(2.5)),
        (&order, "payload", "/data/currency", json!("dollars")),
        (&order, "payload", "/data/placedAt", json!("15 March")),
        (&order, "payload", "/data/promoCode", json!(null)),
        (&stock, "payload", "/data/newQuantity", json!(1.5)),
        (&stock, "payload", "/data/changeReason", json!("theft")),
        (&price, "payload", "/data/reason", json!("whim")),
        (&price, "payload", "/data/effectiveUntil", json!("never")),
        (&points, "payload", "/data/tier", json!("diamond")),
        (&points, "payload", "/data/earnRule", json!("luck")),
        (&order, "envelope", "/id", json!("550e8400-e29b-41d4-a716-446655440000")),
        (&order, "envelope", "/id", json!("evt_1")),
        (&order, "envelope", "/datacontenttype", json!("text/plain")),
    ];
    for api in serve().seeded().on_each_store() {
        for (event, code, path, value) in &wrong {
            api.validate(event.with(path, value.clone())).invalid(code, path);
        }
        for path in ["/time", "/datacontenttype"] {
            api.validate(order.without(path)).invalid("envelope", path);
        }
        for path in ["/data", "/data/total", "/data/items/0/sku"] {
            api.validate(order.without(path)).invalid("payload", path);
        }
        api.validate(price.with("/data/effectiveUntil", json!(null))).valid();
        api.validate(points.with("/data/orderId", json!(null))).valid();
        api.validate(order.with("/id", "evt_018f6d2e-7c3a-7b1e-9a4d-2f5c8e1b7a60")).valid();

        let routed = api.validate(&stock).query("normalize=true").valid();
        routed
            .has(json!({"exchange": "inventory.events", "routingKey": "stock.updated.wh-east-01"}));
    }
}

#[test]
fn commerces_events_are_held_to_its_envelope() {
    let event = commerce();
    for api in serve().seeded().on_each_store() {
        api.validate(&event).valid().warns(&["no_payload_schema"]);
        for path in ["/tenant_id", "/source", "/payload"] {
            api.validate(event.without(path)).invalid("envelope", path);
        }
        for path in ["/data", "/version", "/trace_id", "/attempt", "/id", "/created_at"] {
            api.validate(event.with(path, "wrong")).invalid("envelope", path);
        }
        for hints in [json!({"email": "no address"}), json!({"email": 7}), json!("?"), json!(null)]
        {
            api.validate(event.with("/contact_hints", hints)).valid();
        }

        let bare = event.without("/id").without("/created_at").without("/org_id").without("/v");
        let filled = api.validate(bare).query("normalize=true").valid();
        let filled = filled.has(json!({"event": {"org_id": event["tenant_id"], "v": 1}}));
        assert!(filled["event"]["id"].is_string() && filled["event"]["created_at"].is_string());
        api.validate(&filled["event"]).valid();
    }
}

#[test]
fn the_range_and_not_the_envelope_governs_commerces_version() {
    let (name, second) = ("commerce.order.fulfilled", commerce().with("/v", 2));
    for api in serve().seeded().on_each_store() {
        api.validate(&second).invalid("unsupported_version", "/v");
        let widened = api.event_type(name).gives(200).json.with("/versions/max", 2);
        api.declare(name, widened).gives(200);
        api.validate(&second).valid().has(json!({"version": 2}));
    }
}

#[test]
fn only_a_registry_that_was_never_written_to_is_seeded() {
    for store in Store::each() {
        serve().on(&store).set_level("s", "NONE");
        let api = serve().seeded().on(&store);
        api.get("/api/v1/event-types").gives(200).has(json!({"total": 0}));
    }
}
