//! The catalog's definitions, on a real RabbitMQ.

use serde_json::{Value, json};

use crate::support::{Client, Server, Store, Vhost, cloud_event, eventually, seed_file, serve};

fn empty_registry() -> Server {
    serve().on(&Store::each().next().unwrap())
}

fn publish(api: &Client, broker: &Vhost, event: Value) {
    let verdict = api.validate(event).query("normalize=true").valid();
    let [exchange, key] = ["exchange", "routingKey"].map(|field| verdict[field].as_str().unwrap());
    broker.publish(exchange, key, &verdict["event"].to_string(), json!({}));
}

fn routed(key: &str, consumers: &[&str]) -> Value {
    json!({"consumers": consumers, "routing": {"exchange": "x", "routingKey": key}})
}

#[test]
fn the_sample_events_reach_their_consumers_and_no_other() {
    let Some(broker) = Vhost::create() else { return };
    let api = serve().seeded().on(&Store::each().next().unwrap());
    let definitions = broker.definitions(&api).warns(&[]).mentions(r#""stock.updated.*""#);
    broker.import_with_rabbitmqctl(&api);
    let bindings = definitions.each("bindings", "source").len();
    eventually("the import ends", || broker.exported("bindings").len() == bindings);
    broker.import(&api);

    let samples: [(_, _, _, &[_]); 4] = [
        (
            "order.placed",
            "discounted-order",
            "orders",
            &["fulfillment", "inventory", "loyalty", "segment"],
        ),
        (
            "stock.updated",
            "order-fulfilled",
            "inventory",
            &["bookstore", "pos", "product+catalogue"],
        ),
        ("price.changed", "promotion", "catalog", &["bookstore", "pos"]),
        ("points.earned", "standard-purchase", "loyalty", &["bookstore", "segment"]),
    ];
    for (name, example, domain, consumers) in samples {
        let file = format!("examples/{example}.json");
        publish(&api, &broker, seed_file(&format!("com.acmeretail.{name}"), &file));
        let queues = consumers.iter().map(|consumer| format!("{domain}.events.{consumer}.queue"));
        assert_eq!(broker.drain(), Vec::from_iter(queues));
    }
}

#[test]
fn each_consumer_gets_one_of_two_versions_and_can_move() {
    let Some(broker) = Vhost::create() else { return };
    let api = empty_registry();
    let mut definition = routed("stock.wh-{id}", &["Old", "New"]);
    definition["versions"] = json!({"min": 1, "max": 2});
    api.declare("stock", &definition).gives(201);
    broker.import(&api).warns(&[]);

    definition["consumerVersions"] = json!({"New": 2});
    api.declare("stock", &definition).gives(200);
    broker.import(&api).warns(&["earlier_binding"]);
    broker.unbind("x.new.queue", "x", "stock.%2A");

    for (name, queue) in [("stock", "x.old.queue"), ("stock.v2", "x.new.queue")] {
        publish(&api, &broker, cloud_event(name, json!({"id": 7})));
        assert_eq!(broker.drain(), [queue]);
    }
}

#[test]
fn a_retry_returns_to_one_consumer_and_a_rejection_is_a_dead_letter() {
    let Some(broker) = Vhost::create() else { return };
    let api = empty_registry();
    let mut definition = routed("a", &["One", "Other"]);
    definition["routing"]["retryDelaysSeconds"] = json!([1]);
    api.declare("a", &definition).gives(201);
    broker.import(&api);

    broker.publish("amq.default", "x.one.retry-1s", "again", json!({}));
    eventually("the retry is back", || !broker.reject("x.one.queue").is_empty());
    assert_eq!(broker.take_one("x.dlq")["payload"], "again");
    assert!(broker.drain().is_empty());
}

#[test]
fn a_changed_policy_is_imported_over_the_old() {
    let Some(broker) = Vhost::create() else { return };
    let api = empty_registry();
    api.declare("brief", json!({"routing": {"exchange": "x", "deadLetterDays": 7}})).gives(201);
    let day = 86_400_000_u64;
    for (days, delay, ttl) in [
        (Some(30), 1, Some(30 * day)),
        (Some(1), 0, Some(7 * day)),
        (Some(u32::MAX), u32::MAX, Some(3650 * day)),
        (None, 5, None),
    ] {
        let routing =
            json!({"exchange": "x", "deadLetterDays": days, "retryDelaysSeconds": [delay]});
        assert!(
            api.declare("a", json!({"consumers": ["C"], "routing": routing})).send().status < 300
        );
        broker.import(&api).warns(if delay == u32::MAX { &["too_long"] } else { &[] });
        let policies = broker.exported("policies");
        let ttls = policies.iter().map(|policy| &policy["definition"]["message-ttl"]);
        assert_eq!(Vec::from_iter(ttls), [&json!(ttl); 2]);
        let delay_queue = format!("x.c.retry-{delay}s");
        assert!(broker.exported("queues").iter().any(|queue| queue["name"] == delay_queue));
    }
}

#[test]
fn the_broker_applies_the_retention() {
    let Some(broker) = Vhost::create() else { return };
    let api = empty_registry();
    for (name, exchange, days) in [("a", "gone(+)", 0), ("b", "kept", 1)] {
        let routing = json!({"exchange": exchange, "deadLetterDays": days});
        api.declare(name, json!({"routing": routing})).gives(201);
    }
    broker.import(&api);
    eventually("one dead letter expires at once", || {
        for queue in ["gone(+).dlq", "kept.dlq"] {
            broker.publish("amq.default", queue, "dead", json!({}));
        }
        broker.drain() == ["kept.dlq"]
    });
}

#[test]
fn a_dead_letter_outlasts_being_looked_at_and_has_its_retention_on_each_type_of_queue() {
    let api = empty_registry();
    api.declare("a", json!({"routing": {"exchange": "x", "deadLetterDays": 1}})).gives(201);
    for queue_type in ["classic", "quorum"] {
        // Before version 3.11, a virtual host has no default type.
        let machines_own = Vhost::create().inspect(|own| own.declare_queue("x.dlq", queue_type));
        for broker in machines_own.into_iter().chain(Vhost::on_version_4(queue_type)) {
            broker.import(&api);
            let policy = || broker.queue("x.dlq")["effective_policy_definition"].take();
            eventually("the retention applies", || policy()["message-ttl"] == 86_400_000);
            assert_eq!(broker.queue("x.dlq")["type"], queue_type);

            broker.publish("amq.default", "x.dlq", "dead", json!({}));
            for look in 1..=30 {
                eventually(&format!("look {look} finds it"), || broker.peek("x.dlq").len() == 1);
            }
            assert_eq!(broker.take_one("x.dlq")["payload"], "dead");
        }
    }
}

#[test]
fn a_routing_key_changes_in_the_safe_order_and_no_event_is_lost() {
    let Some(broker) = Vhost::create() else { return };
    let api = empty_registry();
    api.declare("a", routed("old", &["C"])).gives(201);
    broker.import(&api);
    let arrives = || {
        publish(&api, &broker, cloud_event("a", json!({})));
        assert_eq!(broker.drain(), ["x.c.queue"]);
    };

    api.declare("a", routed("new", &["C"])).problem(409);
    arrives();
    broker.bind("x.c.queue", "x", "new");
    api.declare("a", routed("new", &["C"])).query("force=true").gives(200);
    arrives();
    broker.import(&api);
    broker.unbind("x.c.queue", "x", "old");
    arrives();
}

#[test]
fn odd_names_are_imported_and_kept_apart() {
    let Some(broker) = Vhost::create() else { return };
    let api = empty_registry();
    let long = "é".repeat(127);
    let consumers = ["POS", "pos", "a b", "a+b", "a.b", "dlq", "", &long, &format!("{long}x")];
    for (name, exchange) in [("a", "amq.topic"), ("b", "amq"), ("c", &long), ("d", "amq.direct")] {
        let routing = json!({"exchange": exchange, "routingKey": "k.#"});
        api.declare(name, json!({"consumers": consumers, "routing": routing})).gives(201);
    }
    broker.import(&api).warns(&["left_out"]).mentions("amq.direct");
    for name in ["a", "b", "c"] {
        publish(&api, &broker, cloud_event(name, json!({})));
        assert_eq!(broker.drain().len(), consumers.len() - 1);
    }
    broker.publish("amq", "k.two.words", "stray", json!({}));
    assert!(broker.drain().is_empty());
}

#[test]
fn a_binding_that_catches_another_key_is_reported() {
    let api = empty_registry();
    let definitions = || api.get("/api/v1/rabbitmq-definitions").gives(200);
    api.declare("one", routed("k", &[])).gives(201);
    api.declare("two", routed("k", &[])).gives(201);
    for (one, two, reader_of_two, overlaps) in [
        ("order.{x}", "order.placed", "B", 2),
        ("order.{x}", "order.placed", "a", 0),
        ("order.wh-{x}", "order.placed", "B", 1),
        ("order.*", "order.placed", "B", 1),
        ("order.#", "order.placed.late", "B", 0),
        ("order.{x}", "stock.{x}", "B", 0),
    ] {
        api.declare("one", routed(one, &["A"])).query("force=true").gives(200);
        api.declare("two", routed(two, &[reader_of_two])).query("force=true").gives(200);
        definitions().warns(&vec!["overlap"; overlaps]);
    }

    api.declare("one", routed("a.{x}.{y}", &["A"])).query("force=true").gives(200);
    let mut two = routed("a.{x}", &["A"]);
    two["versions"] = json!({"min": 1, "max": 2});
    api.declare("two", two).gives(200);
    let answer = definitions().warns(&["overlap"]).mentions("catch version 2 of two");
    assert_eq!(answer.each("exchanges", "vhost"), ["/"]);
}
