//! Acme's producer and consumer, as processes.

use std::fs::File;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Example, Server, Store, Vhost, Workspace, contains, seed_file, serve};

const STOCK: &str = "com.acmeretail.stock.updated";
const EXCHANGE: &str = "inventory.events";
const KEY: &str = "stock.updated.wh-east-01";
const DEAD_LETTERS: &str = "inventory.events.dlq";

struct Acme {
    api: Server,
    broker: Vhost,
    folder: Workspace,
}

impl Acme {
    fn start() -> Option<Self> {
        let broker = Vhost::create()?;
        let api = serve().seeded().on(&Store::each().next().unwrap());
        Some(Self { api, broker, folder: Workspace::empty() })
    }

    fn set_delays(&self, delays: &[u32]) {
        let mut definition = self.api.event_type(STOCK).gives(200).json;
        definition["routing"]["retryDelaysSeconds"] = json!(delays);
        self.api.declare(STOCK, definition).gives(200);
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Example::command(name);
        command.env("EVENTRY_URL", self.api.url()).env("AMQP_URL", self.broker.url());
        command.current_dir(self.folder.path());
        command
    }

    fn produce(&self, event: &Value) -> Example {
        let input = File::open(self.folder.write("event.json", event).path().join("event.json"));
        Example::start(self.command("acme-producer").stdin(input.unwrap()))
    }

    fn consume(&self, options: &[&str]) -> Example {
        Example::start(self.command("acme-consumer").args(["POS", EXCHANGE]).args(options))
    }
}

fn stock_updated() -> Value {
    seed_file(STOCK, "examples/order-fulfilled.json")
}

#[test]
fn only_a_valid_event_is_published_and_it_is_handled_once() {
    let Some(acme) = Acme::start() else { return };
    acme.produce(&stock_updated()).exits(1);
    acme.broker.import(&acme.api);
    let mut invalid = stock_updated();
    invalid["data"]["newQuantity"] = json!("many");
    assert!(acme.produce(&invalid).exits(1).contains("/data/newQuantity"));
    assert!(acme.broker.drain().is_empty());

    assert!(acme.produce(&stock_updated()).exits(0).contains(KEY));
    let consumer = acme.consume(&[]);
    consumer.await_output("handled evt_");
    acme.produce(&stock_updated()).exits(0);
    consumer.await_output("skipped evt_");
    drop(consumer);

    acme.produce(&stock_updated()).exits(0);
    let restarted = acme.consume(&[]);
    restarted.await_output("skipped evt_");
    assert!(!restarted.output().contains("handled"));
}

#[test]
fn a_failure_is_retried_by_the_policy_and_then_dead_lettered() {
    let Some(acme) = Acme::start() else { return };
    acme.set_delays(&[1, 1, 2]);
    acme.broker.import(&acme.api);
    let consumer = acme.consume(&["--fail-on", "wh-east"]);
    let event = stock_updated().to_string();
    acme.broker.publish(EXCHANGE, KEY, &event, json!({"headers": {"traceparent": "t-1"}}));

    let dead = acme.broker.take_one(DEAD_LETTERS);
    let headers = json!({
        "traceparent": "t-1",
        "x-original-routing-key": KEY,
        "x-last-error": "cannot handle wh-east",
        "x-failed-queue": "inventory.events.pos.queue",
    });
    assert!(
        contains(&dead, &json!({"payload": event, "properties": {"headers": headers}})),
        "{dead}"
    );
    assert!(dead["properties"]["headers"]["x-death"].is_array());
    let output = consumer.output();
    let waits = output.lines().filter_map(|line| line.strip_prefix("retrying in ")?.get(..1));
    assert_eq!(Vec::from_iter(waits), ["1", "1", "2"]);
    let others =
        ["bookstore", "product+catalogue"].map(|service| format!("{EXCHANGE}.{service}.queue"));
    assert_eq!(acme.broker.drain(), others);
}

#[test]
fn what_cannot_be_retried_is_dead_lettered_at_once() {
    let Some(acme) = Acme::start() else { return };
    acme.broker.import(&acme.api);
    // It is not imported, so there is no such delay queue.
    acme.set_delays(&[999]);
    let _consumer = acme.consume(&["--fail-on", "wh-east"]);
    let unknown = json!({"id": "1", "type": "no/such type", "data": "wh-east"}).to_string();
    for body in ["{not json", "{}", &unknown, &stock_updated().to_string()] {
        acme.broker.publish(EXCHANGE, KEY, body, json!({}));
        assert_eq!(acme.broker.take_one(DEAD_LETTERS)["payload"], body);
    }
}
