//! Change events, delivered to a RabbitMQ exchange.

use serde_json::json;

use crate::support::{Store, Vhost, serve};

const SUBSCRIPTION: &str = "/api/v1/subscriptions/broker";

#[test]
fn an_event_waits_for_a_queue_and_delivery_outlives_a_connection() {
    for store in Store::each() {
        let Some(broker) = Vhost::create() else { return };
        let api = serve().on(&store);
        api.put(SUBSCRIPTION, json!({"url": broker.url()})).gives(201);
        api.declare("first", "{}").gives(201);
        let pending = api.await_delivery("broker", "pending", "lastError", "no queue is bound");

        broker.bind_new_queue("changes", "eventry.changes", "#");
        let message = broker.take_one("changes");
        let id = pending["id"].as_str().unwrap();
        assert_eq!(message["properties"]["message_id"], id);
        assert_eq!(message["properties"]["delivery_mode"], 2);
        assert_eq!(message["routing_key"], pending["event"]["type"]);
        api.await_delivery("broker", "delivered", "messageId", id);

        broker.close_connections();
        api.declare("second", "{}").gives(201);
        assert!(broker.take_one("changes")["payload"].as_str().unwrap().contains("second"));
        assert!(!api.log().contains(broker.password()));
    }
}

#[test]
fn a_refused_login_shows_no_password() {
    let Some(broker) = Vhost::create() else { return };
    let api = serve().env("EVENTRY_LOG", "trace").on(&Store::each().next().unwrap());
    let url = broker.url().replace(broker.password(), "hunter2");
    let saved = api.put(SUBSCRIPTION, json!({"url": url})).gives(201);
    api.declare("first", "{}").gives(201);
    let pending = api.await_delivery("broker", "pending", "lastError", "REFUSED");
    for text in [saved.text, pending.to_string(), api.log()] {
        assert!(!text.contains("hunter2"), "{text}");
    }
}
