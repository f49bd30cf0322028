//! How fast a backlog of change events is delivered.

use std::time::Instant;

use serde_json::{Value, json};

use crate::deployment::Bench;
use crate::support::{Manner, Receiver, Redis, Vhost, serve};

const EVENTS: usize = 2000;

pub fn print_rates(bench: &Bench) {
    let receiver = Receiver::start(Manner::Forget);
    let (redis, rabbit) = (Redis::start(), Vhost::create());
    if let Some(rabbit) = &rabbit {
        rabbit.bind_new_queue("changes", "amq.topic", "#");
    }
    let targets = [
        ("A webhook", Some(json!({"url": receiver.url}))),
        ("Redis", redis.as_ref().map(|redis| json!({"url": redis.url()}))),
        ("RabbitMQ", rabbit.map(|vhost| json!({"url": vhost.url(), "exchange": "amq.topic"}))),
    ];
    println!(
        "\n| Delivery to | Events a second, of {EVENTS} | Of ten times as many |\n|---|---:|---:|"
    );
    for (name, subscription) in targets {
        let Some(subscription) = subscription else { continue };
        let [few, many] = [EVENTS, 10 * EVENTS].map(|events| rate(bench, &subscription, events));
        println!("| {name} | {few:.0} | {many:.0} |");
    }
}

/// Makes many events with one write, and times the delivery of those still pending at its answer.
fn rate(bench: &Bench, subscription: &Value, events: usize) -> f64 {
    let server = bench.start(serve());
    server.subscribe("bench", subscription).gives(201);
    let types: Value =
        (0..events).map(|n| json!({"name": format!("t{n}"), "definition": {}})).collect();
    server.post("/api/v1/apply", json!({"eventTypes": types})).gives(200);
    let started = Instant::now();
    let pending = server.get("/api/v1/subscriptions/bench/deliveries?status=pending&limit=0");
    let pending = pending.gives(200)["total"].as_f64().unwrap();
    server.await_deliveries("bench", "pending", 0);
    pending / started.elapsed().as_secs_f64()
}
