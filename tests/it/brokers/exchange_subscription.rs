//! Change events, delivered to a RabbitMQ exchange.

use serde_json::{Value, json};

use crate::support::{Client, Store, Vhost, eventually, serve};

const SUBSCRIPTION: &str = "/api/v1/subscriptions/broker";

/// Waits until the subscription's first event in this status has a field with this text in it.
fn await_delivery(api: &Client, status: &str, field: &str, text: &str) -> Value {
    let mut delivery = Value::Null;
    eventually(&format!("an event is {status} with `{text}` in its {field}"), || {
        let page = api.get(&format!("{SUBSCRIPTION}/deliveries?status={status}")).gives(200);
        delivery = page["items"][0].clone();
        delivery[field].as_str().is_some_and(|found| found.contains(text))
    });
    delivery
}

#[test]
fn an_event_waits_for_a_queue_and_delivery_outlives_a_connection() {
    for store in Store::each() {
        let Some(broker) = Vhost::create() else { return };
        let api = serve().on(&store);
        api.put(SUBSCRIPTION, json!({"url": broker.url()})).gives(201);
        api.declare("first", "{}").gives(201);
        let pending = await_delivery(&api, "pending", "lastError", "no queue is bound");

        broker.bind_new_queue("changes", "eventry.changes", "#");
        let message = broker.take_one("changes");
        let id = pending["id"].as_str().unwrap();
        assert_eq!(message["properties"]["message_id"], id);
        assert_eq!(message["properties"]["delivery_mode"], 2);
        assert_eq!(message["routing_key"], pending["event"]["type"]);
        await_delivery(&api, "delivered", "messageId", id);

        broker.close_connections();
        api.declare("second", "{}").gives(201);
        assert!(broker.take_one("changes")["payload"].as_str().unwrap().contains("second"));
        assert!(!api.log().contains(broker.password()));
    }
}

#[test]
fn a_refused_login_shows_no_password() {
    let Some(broker) = Vhost::create() else { return };
    let api = serve().env("RUST_LOG", "trace").on(&Store::each().next().unwrap());
    let url = broker.url().replace(broker.password(), "hunter2");
    let saved = api.put(SUBSCRIPTION, json!({"url": url})).gives(201);
    api.declare("first", "{}").gives(201);
    let pending = await_delivery(&api, "pending", "lastError", "REFUSED");
    for text in [saved.text, pending.to_string(), api.log()] {
        assert!(!text.contains("hunter2"), "{text}");
    }
}
