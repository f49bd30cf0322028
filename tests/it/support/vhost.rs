//! One test's part of the shared RabbitMQ node, seen through the management API.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use uuid::Uuid;

use super::{Client, Request, Response, eventually, rabbit::Rabbit};

pub struct Vhost {
    node: &'static Rabbit,
    name: String,
}

impl Vhost {
    /// `None` if RabbitMQ is not installed.
    pub fn create() -> Option<Self> {
        Some(Self::on(Rabbit::shared()?, json!({})))
    }

    /// One on RabbitMQ 4, whose queues are `classic` or `quorum` unless they say otherwise.
    pub fn on_version_4(queue_type: &str) -> Option<Self> {
        Some(Self::on(Rabbit::version_4()?, json!({"default_queue_type": queue_type})))
    }

    fn on(node: &'static Rabbit, settings: Value) -> Self {
        let vhost = Self { node, name: Uuid::new_v4().to_string() };
        vhost.put("vhosts", &[], settings);
        let everything = json!({"configure": ".*", "write": ".*", "read": ".*"});
        vhost.put("permissions", &[Rabbit::USER], everything);
        vhost
    }

    pub fn password(&self) -> &str {
        &self.node.password
    }

    pub fn url(&self) -> String {
        let Rabbit { password, amqp_port, .. } = self.node;
        format!("amqp://{}:{password}@127.0.0.1:{amqp_port}/{}", Rabbit::USER, self.name)
    }

    pub fn definitions(&self, registry: &Client) -> Response {
        let query = format!("vhost={}", self.name);
        registry.get("/api/v1/rabbitmq-definitions").query(&query).gives(200)
    }

    /// Returns what it imported.
    pub fn import(&self, registry: &Client) -> Response {
        let definitions = self.definitions(registry);
        self.call(self.node.management.post("/definitions", &definitions.text));
        definitions
    }

    /// The import may still be under way when this returns.
    pub fn import_with_rabbitmqctl(&self, registry: &Client) {
        let file = NamedTempFile::with_suffix(".json").unwrap();
        fs::write(&file, self.definitions(registry).text).unwrap();
        self.node.rabbitmqctl(&["import_definitions", file.path().to_str().unwrap()]);
    }

    pub fn close_connections(&self) {
        self.node.rabbitmqctl(&["close_all_connections", "--vhost", &self.name, "a test"]);
    }

    /// The broker's own export of one kind of thing, such as `queues`.
    pub fn exported(&self, kind: &str) -> Vec<Value> {
        let export = self.call(self.node.management.get(&self.path("definitions", &[])));
        export[kind].as_array().unwrap().clone()
    }

    pub fn declare_queue(&self, queue: &str, queue_type: &str) {
        let settings = json!({"durable": true, "arguments": {"x-queue-type": queue_type}});
        self.put("queues", &[queue], settings);
    }

    /// What the broker reports of a queue, some seconds late.
    pub fn queue(&self, queue: &str) -> Value {
        self.call(self.node.management.get(&self.path("queues", &[queue])))
    }

    pub fn bind_new_queue(&self, queue: &str, exchange: &str, key: &str) {
        self.put("queues", &[queue], json!({"durable": true}));
        self.bind(queue, exchange, key);
    }

    pub fn bind(&self, queue: &str, exchange: &str, key: &str) {
        self.post("bindings", &["e", exchange, "q", queue], json!({"routing_key": key}));
    }

    pub fn unbind(&self, queue: &str, exchange: &str, key: &str) {
        let path = self.path("bindings", &["e", exchange, "q", queue, key]);
        self.call(self.node.management.delete(&path));
    }

    /// Returns once the broker has confirmed it.
    pub fn publish(&self, exchange: &str, key: &str, body: &str, properties: Value) {
        let message = json!({
            "routing_key": key, "payload": body, "payload_encoding": "string",
            "properties": properties,
        });
        self.post("exchanges", &[exchange, "publish"], message);
    }

    /// Takes the messages that are in a queue now.
    pub fn take(&self, queue: &str) -> Vec<Value> {
        self.get_messages(queue, "ack_requeue_false")
    }

    /// Looks at the messages and puts them back, as the management UI does.
    pub fn peek(&self, queue: &str) -> Vec<Value> {
        self.get_messages(queue, "reject_requeue_true")
    }

    pub fn reject(&self, queue: &str) -> Vec<Value> {
        self.get_messages(queue, "reject_requeue_false")
    }

    /// Waits for a message, and expects no other with it.
    #[track_caller]
    pub fn take_one(&self, queue: &str) -> Value {
        let mut messages = Vec::new();
        eventually(&format!("{queue} has a message"), || {
            messages = self.take(queue);
            !messages.is_empty()
        });
        assert_eq!(messages.len(), 1, "{messages:?}");
        messages.remove(0)
    }

    /// Empties every queue, and names the queue of each message, in order.
    pub fn drain(&self) -> Vec<String> {
        let mut holders = Vec::new();
        for queue in self.exported("queues") {
            let name = queue["name"].as_str().unwrap();
            holders.extend(self.take(name).iter().map(|_| name.to_owned()));
        }
        holders.sort();
        holders
    }

    fn get_messages(&self, queue: &str, mode: &str) -> Vec<Value> {
        let request = json!({"count": 100, "ackmode": mode, "encoding": "auto"});
        serde_json::from_value(self.post("queues", &[queue, "get"], request)).unwrap()
    }

    fn put(&self, kind: &str, steps: &[&str], body: Value) {
        self.call(self.node.management.put(&self.path(kind, steps), body));
    }

    fn post(&self, kind: &str, steps: &[&str], body: Value) -> Value {
        self.call(self.node.management.post(&self.path(kind, steps), body))
    }

    fn path(&self, kind: &str, steps: &[&str]) -> String {
        let steps =
            steps.iter().map(|step| format!("/{}", utf8_percent_encode(step, NON_ALPHANUMERIC)));
        format!("/{kind}/{}{}", self.name, String::from_iter(steps))
    }

    fn call(&self, request: Request) -> Value {
        let login = BASE64_STANDARD.encode(format!("{}:{}", Rabbit::USER, self.password()));
        let asked = request.to_string();
        let response = request.header("authorization", &format!("Basic {login}")).send();
        assert!(response.status < 300, "{asked}\n{} {}", response.status, response.text);
        response.json
    }
}
