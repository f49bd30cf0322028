//! Change events to a Redis stream.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    Client, Redis, Relay, Store, eventually, make_certificates, numbered, serve, servers,
};

const STREAM: &str = "eventry.changes";

/// Waits until the subscription has so many deliveries in this status.
#[track_caller]
fn deliveries(api: &Client, status: &str, count: usize) -> Vec<Value> {
    api.await_deliveries("x", status, count)["items"].as_array().unwrap().clone()
}

#[test]
fn a_change_becomes_an_entry_whose_id_is_recorded() {
    for api in servers() {
        let Some(redis) = Redis::start() else { return };
        api.subscribe("x", json!({"url": redis.url(), "stream": "changes"})).gives(201);
        for number in 0..3 {
            api.register(&format!("subject-{number}"), numbered(number)).gives(200);
        }
        let (delivered, entries) = (deliveries(&api, "delivered", 3), redis.entries("changes"));
        assert_eq!(entries.len(), 3);
        for (delivery, entry) in delivered.iter().zip(entries) {
            let event: Value = serde_json::from_str(&entry.fields["event"]).unwrap();
            assert_eq!(delivery["messageId"], entry.id);
            assert_eq!(delivery["event"], event);
            assert_eq!(event["id"], entry.fields["id"]);
            assert_eq!(event["type"], entry.fields["type"]);
        }
    }
}

#[test]
fn a_change_made_while_redis_is_down_arrives_when_it_is_back() {
    for api in servers() {
        let Some(mut redis) = Redis::start() else { return };
        api.subscribe("x", json!({"url": redis.url()})).gives(201);
        api.register("before", numbered(1)).gives(200);
        deliveries(&api, "delivered", 1);

        redis.kill();
        api.register("during", numbered(2)).gives(200);
        api.await_delivery("x", "pending", "lastError", "");
        redis.boot();
        deliveries(&api, "delivered", 2);
        assert_eq!(redis.entries(STREAM).len(), 2);
        assert!(!api.log().contains(&redis.password));
    }
}

#[test]
fn a_connection_that_was_closed_while_idle_costs_no_attempt() {
    for api in servers() {
        let Some(redis) = Redis::start() else { return };
        api.subscribe("x", json!({"url": redis.url(), "maxAttempts": 1})).gives(201);
        for number in 1..=3 {
            api.register(&format!("subject-{number}"), numbered(number)).gives(200);
            deliveries(&api, "delivered", number);
            assert!(redis.run::<usize>(&["CLIENT", "KILL", "TYPE", "normal"]) >= 1);
        }
    }
}

#[test]
fn a_connection_that_fell_silent_while_idle_costs_no_attempt() {
    for api in servers() {
        let Some(redis) = Redis::start() else { return };
        let relay = Relay::to_port(redis.port);
        api.subscribe("x", json!({"url": redis.url_through(relay.port), "maxAttempts": 1}))
            .gives(201);
        api.register("before", numbered(1)).gives(200);
        deliveries(&api, "delivered", 1);

        relay.go_silent();
        relay.come_back();
        api.register("after", numbered(2)).gives(200);
        deliveries(&api, "delivered", 2);
    }
}

#[test]
fn a_wrong_password_is_reported_and_never_shown() {
    const WRONG: &str = "not-the-word";
    for api in serve().env("EVENTRY_LOG", "trace").on_each_store() {
        let Some(redis) = Redis::start() else { return };
        let to = |url: String| api.subscribe("x", json!({"url": url, "maxAttempts": 1}));
        let created = to(redis.url().replace(&redis.password, WRONG)).gives(201);
        api.register("subject", numbered(1)).gives(200);
        let dead = deliveries(&api, "dead_letter", 1)[0].to_string();
        assert!(dead.contains("WRONGPASS"), "{dead}");

        let mended = to(redis.url()).gives(200);
        // The dispatcher may make one more attempt with the old URL.
        eventually("the replayed event arrives", || {
            api.post("/api/v1/subscriptions/x/replay", "").gives(200);
            api.deliveries("x", "delivered").len() == 1
        });
        let shown = [created.text, dead, mended.text, api.log()].concat();
        assert!(!shown.contains(WRONG) && !shown.contains(&redis.password), "{shown}");
    }
}

#[test]
fn rediss_talks_only_to_a_server_that_is_trusted() {
    let Some(mut redis) = Redis::start() else { return };
    let folder = TempDir::new().unwrap();
    let file = |name: &str| folder.path().join(name);
    make_certificates(folder.path());
    let url = redis.offer_tls(&file("server.crt"), &file("server.key"));
    let deliver = |authority: &str, status: &str, store: &Store| {
        let api = serve().env("SSL_CERT_FILE", file(authority).to_str().unwrap()).on(store);
        api.subscribe("x", json!({"url": url, "maxAttempts": 1})).gives(201);
        api.register("subject", numbered(1)).gives(200);
        deliveries(&api, status, 1).remove(0)
    };
    for store in Store::each() {
        let refused = deliver("wrong.crt", "dead_letter", &store).to_string();
        assert!(
            refused.contains("UnknownIssuer") && !refused.contains(&redis.password),
            "{refused}"
        );
    }
    assert!(redis.entries(STREAM).is_empty());
    for store in Store::each() {
        let delivered = deliver("right.crt", "delivered", &store);
        assert_eq!(delivered["messageId"], redis.entries(STREAM).pop().unwrap().id);
    }
}
