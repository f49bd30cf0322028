//! A writer with prefixes, on an exchange that another team uses.

use serde_json::{Value, json};

use crate::support::{Client, Edit, Manner, Receiver, Server, servers};

fn routed(key: &str) -> Value {
    let routing = json!({"exchange": "events", "routingKey": key, "deadLetterDays": 30});
    json!({"consumers": ["Shop"], "routing": routing})
}

/// An admin and a `shop.` writer, once the bank has two types on the exchange.
fn admin_and_shop(server: &Server) -> (Client, Client) {
    let admin = server.make_key("admin", "admin", &[]);
    for (name, key) in [("bank.paid", "bank.paid"), ("bank.moved", "moved.{account}.out")] {
        admin.declare(name, routed(key).with("/consumers", json!(["Ledger"]))).gives(201);
    }
    let shop = admin.make_key("shop", "writer", &["shop."]);
    (admin, shop)
}

#[test]
fn a_key_that_meets_another_teams_is_forbidden() {
    for server in servers() {
        let (_, shop) = admin_and_shop(&server);
        for key in [
            "bank.paid",
            "bank.{x}",
            "{x}.{y}",
            "bank.*",
            "#.paid",
            "shop-{x}.paid",
            // The bank's later versions.
            "bank.paid.v7",
            "bank.paid.{x}",
            "moved.shop.out",
        ] {
            shop.declare("shop.a", routed(key)).problem(403).mentions("bank.");
            shop.declare("shop.a", routed(key).without("/consumers")).problem(403);
            let bundle = json!({"eventTypes": [{"name": "shop.a", "definition": routed(key)}]});
            shop.post("/api/v1/apply", bundle).problem(403);
        }
        shop.declare("shop.a", routed("bank.paid").with("/routing/exchange", "shop")).gives(201);
        shop.declare("shop.a", routed("bank.paid").without("/consumers")).problem(403);
    }
}

#[test]
fn a_key_of_its_own_shares_the_exchange() {
    for server in servers() {
        let (_, shop) = admin_and_shop(&server);
        for (n, key) in
            ["shop.{x}", "shop.sold", "bank.paid.late", "moved.{x}.in"].iter().enumerate()
        {
            shop.declare(&format!("shop.t{n}"), routed(key)).gives(201);
        }
    }
}

#[test]
fn another_teams_dead_letters_keep_their_retention() {
    let own = routed("shop.sold");
    for server in servers() {
        let (admin, shop) = admin_and_shop(&server);
        for status in [201, 200] {
            let for_ever = own.without("/routing/deadLetterDays");
            shop.declare("shop.a", for_ever).problem(403).mentions("at most 30");
            shop.declare("shop.a", own.with("/routing/deadLetterDays", 31)).problem(403);
            shop.declare("shop.a", own.with("/routing/deadLetterDays", 1)).gives(status);
        }
        let definitions = admin.get("/api/v1/rabbitmq-definitions").gives(200);
        assert_eq!(definitions["policies"][0]["definition"]["message-ttl"], 30 * 86_400_000_u64);
    }
}

#[test]
fn what_an_admin_has_placed_can_be_edited_but_not_made_to_catch_more() {
    let placed = routed("bank.{x}").without("/routing/deadLetterDays");
    for server in servers() {
        let (admin, shop) = admin_and_shop(&server);
        admin.declare("shop.a", &placed).gives(201);
        shop.declare("shop.a", placed.with("/group", "Shop")).gives(200);
        shop.declare("shop.a", placed.with("/consumers", json!(["Shop", "Till"]))).problem(403);

        admin
            .declare("bank.second", routed("k.v2").with("/consumers", json!(["Ledger"])))
            .gives(201);
        admin.declare("shop.b", routed("k")).gives(201);
        shop.declare("shop.b", routed("k").with("/versions", json!({"max": 2}))).problem(403);
    }
}

#[test]
fn the_exchange_of_the_change_events_is_no_writers() {
    let definition = routed("eventry.schema.{x}").with("/routing/exchange", "eventry.changes");
    for server in servers() {
        let (admin, shop) = admin_and_shop(&server);
        // It is sent nothing, since no schema is deleted.
        let receiver = Receiver::start(Manner::Forget);
        let url = receiver.url.replace("http:", "amqp:");
        let broker = json!({"url": url, "events": ["eventry.schema.deleted"]});
        admin.subscribe("broker", broker).gives(201);
        shop.declare("shop.a", &definition).problem(403).mentions("change events");
    }
}
