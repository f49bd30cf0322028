//! Short names for the routes that most tests call.

use std::fmt::Display;

use serde_json::{Value, json};

use super::client::{Client, Request};
use super::{ORDER, Response, eventually, order_schema};

/// Eventry's own routes.
impl Client {
    pub fn declare(&self, event_type: &str, definition: impl Display) -> Request {
        self.put(&format!("/api/v1/event-types/{event_type}"), definition)
    }

    pub fn event_type(&self, event_type: &str) -> Request {
        self.get(&format!("/api/v1/event-types/{event_type}"))
    }

    /// Offers a payload schema as the next revision of a version.
    pub fn revise(&self, event_type: &str, version: u32, schema: impl Display) -> Request {
        self.post(&format!("/api/v1/event-types/{event_type}/versions/{version}/schemas"), schema)
    }

    pub fn validate(&self, event: impl Display) -> Request {
        self.post("/api/v1/validate", event)
    }

    /// Makes a key, and gives a client that sends it.
    #[track_caller]
    pub fn make_key(&self, name: &str, role: &str, prefixes: &[&str]) -> Client {
        let key = json!({"name": name, "role": role, "prefixes": prefixes});
        self.with_key(self.post("/api/v1/keys", key).gives(201)["secret"].as_str().unwrap())
    }

    pub fn subscribe(&self, name: &str, definition: impl Display) -> Request {
        self.put(&format!("/api/v1/subscriptions/{name}"), definition)
    }

    /// The first page of a subscription's deliveries in one status.
    #[track_caller]
    pub fn deliveries(&self, name: &str, status: &str) -> Vec<Value> {
        let page = self.get(&deliveries_path(name, status)).gives(200);
        page["items"].as_array().unwrap().clone()
    }

    /// A subscription's first delivery in one status, once a field of it has this text in it.
    #[track_caller]
    pub fn await_delivery(&self, name: &str, status: &str, field: &str, text: &str) -> Value {
        let mut delivery = Value::Null;
        eventually(&format!("an event is {status} with `{text}` in its {field}"), || {
            delivery = self.deliveries(name, status).into_iter().next().unwrap_or_default();
            delivery[field].as_str().is_some_and(|found| found.contains(text))
        });
        delivery
    }

    /// A subscription's deliveries in one status, once there are exactly so many.
    #[track_caller]
    pub fn await_deliveries(&self, name: &str, status: &str, count: usize) -> Response {
        let path = deliveries_path(name, status);
        let total = || self.get(&format!("{path}&limit=0")).gives(200).json["total"].take();
        eventually(&format!("{count} deliveries are {status}"), || total() == count);
        self.get(&path).gives(200)
    }

    /// Declares [`ORDER`], with [`order_schema`] as revision 1.0.0.
    #[track_caller]
    pub fn set_up_order(&self, definition: Value) {
        self.declare(ORDER, definition).gives(201);
        self.revise(ORDER, 1, order_schema()).gives(201);
    }
}

/// Confluent's routes.
impl Client {
    pub fn register(&self, subject: &str, schema: impl Display) -> Request {
        self.register_body(subject, schema_body(schema))
    }

    pub fn register_body(&self, subject: &str, body: impl Display) -> Request {
        self.post(&format!("/subjects/{subject}/versions"), body)
    }

    pub fn look_up(&self, subject: &str, schema: impl Display) -> Request {
        self.look_up_body(subject, schema_body(schema))
    }

    pub fn look_up_body(&self, subject: &str, body: impl Display) -> Request {
        self.post(&format!("/subjects/{subject}"), body)
    }

    pub fn check(&self, subject: &str, version: &str, schema: impl Display) -> Request {
        let path = format!("/compatibility/subjects/{subject}/versions/{version}");
        self.post(&path, schema_body(schema))
    }

    pub fn versions(&self, subject: &str) -> Request {
        self.get(&format!("/subjects/{subject}/versions"))
    }

    #[track_caller]
    pub fn set_level(&self, subject: &str, level: &str) {
        self.configure(subject, json!({"compatibility": level}));
    }

    #[track_caller]
    pub fn configure(&self, subject: &str, patch: Value) {
        self.put(&format!("/config/{subject}"), patch).gives(200);
    }

    pub fn put_mode(&self, subject: &str, mode: &str) -> Request {
        self.put(&format!("/mode/{subject}"), json!({"mode": mode}))
    }
}

/// A JSON Schema as Confluent's routes take it.
pub fn schema_body(schema: impl Display) -> Value {
    json!({"schemaType": "JSON", "schema": schema.to_string()})
}

pub fn avro_body(schema: impl Display) -> Value {
    json!({"schemaType": "AVRO", "schema": schema.to_string()})
}

/// A proto3 file with these declarations.
pub fn protobuf_body(declarations: impl Display) -> Value {
    json!({"schemaType": "PROTOBUF", "schema": format!(r#"syntax = "proto3"; {declarations}"#)})
}

fn deliveries_path(name: &str, status: &str) -> String {
    format!("/api/v1/subscriptions/{name}/deliveries?status={status}")
}
