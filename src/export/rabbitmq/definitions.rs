//! RabbitMQ's file format.

use eventry_core::events::routing::RESERVED_PREFIX;
use serde::Serialize;
use serde_json::{Value, json};

/// The longest time to live that RabbitMQ takes: ten years.
pub const MAX_TTL_SECONDS: u64 = 3650 * 86_400;
/// One policy applies to a queue, and a catch-all usually has priority 0.
const POLICY_PRIORITY: u8 = 1;
/// RabbitMQ 4 takes -1 for "no limit", but RabbitMQ 3 refuses a whole file that has it.
const ENDLESS_DELIVERIES: i32 = i32::MAX;

/// What `rabbitmqctl import_definitions` and the management API take.
#[derive(Default, Serialize)]
pub struct Definitions {
    #[serde(skip)]
    vhost: String,
    /// Warnings for whoever reads the file. RabbitMQ ignores this field.
    pub(super) warnings: Vec<TopologyWarning>,
    exchanges: Vec<Value>,
    queues: Vec<Value>,
    bindings: Vec<Value>,
    policies: Vec<Value>,
}

#[derive(Serialize)]
pub struct TopologyWarning {
    code: WarningCode,
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningCode {
    Overlap,
    Unchecked,
    EarlierBinding,
    LeftOut,
    TooLong,
}

impl WarningCode {
    pub fn with_message(self, message: String) -> TopologyWarning {
        TopologyWarning { code: self, message }
    }
}

impl Definitions {
    pub(super) fn new(vhost: &str) -> Self {
        Self { vhost: vhost.to_owned(), ..Self::default() }
    }

    pub(super) fn add_exchange(&mut self, name: &str) {
        if !name.starts_with(RESERVED_PREFIX) {
            self.exchanges.push(json!({
                "vhost": self.vhost, "name": name, "type": "topic",
                "durable": true, "auto_delete": false, "internal": false, "arguments": {},
            }));
        }
    }

    pub(super) fn add_binding(&mut self, exchange: &str, key: &str, queue: &str) {
        self.bindings.push(json!({
            "vhost": self.vhost, "source": exchange, "routing_key": key,
            "destination": queue, "destination_type": "queue", "arguments": {},
        }));
    }

    pub(super) fn add_consumer_queue(&mut self, name: &str, dead_letter_queue: &str) {
        self.add_queue(name, dead_letter_to(dead_letter_queue));
    }

    pub(super) fn add_delay_queue(&mut self, name: &str, seconds: u32, consumer_queue: &str) {
        let mut arguments = dead_letter_to(consumer_queue);
        arguments["x-message-ttl"] = milliseconds(seconds.into()).into();
        self.add_queue(name, arguments);
    }

    /// Retention is a policy, because a queue's arguments can never change.
    pub(super) fn add_dead_letter_queue(&mut self, name: &str, retention_seconds: Option<u64>) {
        self.add_queue(name, json!({}));
        // Without retention there is still a policy to replace the last, and it may not be empty.
        let mut definition = json!({"overflow": "reject-publish"});
        if let Some(seconds) = retention_seconds {
            definition["message-ttl"] = milliseconds(seconds).into();
        }
        self.add_policy(name, name, POLICY_PRIORITY, &definition);

        // From RabbitMQ 4, a quorum queue drops a message that is looked at and put back 21 times.
        // A classic queue passes over any policy with this key, and so takes the one above.
        definition["delivery-limit"] = ENDLESS_DELIVERIES.into();
        self.add_policy(&format!("{name}.quorum"), name, POLICY_PRIORITY + 1, &definition);
    }

    fn add_policy(&mut self, name: &str, queue: &str, priority: u8, definition: &Value) {
        // Older brokers refuse `quorum_queues` and `classic_queues` in `apply-to`.
        self.policies.push(json!({
            "vhost": self.vhost, "name": name, "pattern": format!("^{}$", regex::escape(queue)),
            "apply-to": "queues", "priority": priority, "definition": definition,
        }));
    }

    fn add_queue(&mut self, name: &str, arguments: Value) {
        self.queues.push(json!({
            "vhost": self.vhost, "name": name,
            "durable": true, "auto_delete": false, "arguments": arguments,
        }));
    }
}

/// The nameless exchange takes what expires or is rejected to this one queue.
fn dead_letter_to(queue: &str) -> Value {
    json!({"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue})
}

fn milliseconds(seconds: u64) -> u64 {
    seconds.min(MAX_TTL_SECONDS) * 1000
}
