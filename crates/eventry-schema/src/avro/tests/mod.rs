mod compatibility;
mod confluent;
mod differential;
mod fields;
mod limits;
mod payloads;
mod properties;
mod rendering;

use std::sync::Arc;

use serde_json::{Value, json};

use super::AvroSchema;
use crate::{Encoding, Format, Import, Payload, Source, Violation, json::Document};

fn source(text: impl ToString, imports: &[&Value]) -> Source {
    let import = |(index, text): (usize, &&Value)| Import {
        name: index.to_string(),
        source: Arc::new(source(Value::to_string(text), &[])),
    };
    Source::new(Format::Avro, text.to_string(), imports.iter().enumerate().map(import).collect())
}

fn schema(text: impl ToString) -> AvroSchema {
    AvroSchema::parse(&source(text, &[])).unwrap()
}

fn record(name: &str, fields: Value) -> Value {
    json!({"type": "record", "name": name, "fields": fields})
}

/// The record `R` with the one field `a`.
fn holding(field_type: Value) -> Value {
    record("R", json!([{"name": "a", "type": field_type}]))
}

fn in_json(schema: &AvroSchema, payload: impl ToString, strict: bool) -> Vec<String> {
    let text = payload.to_string();
    let document = Document::parse(text.as_bytes()).unwrap();
    let payload = Payload { strict, ..Payload::new(Encoding::Json(document.root())) };
    places(schema.violations(payload, 10))
}

fn in_binary(schema: &AvroSchema, bytes: &[u8]) -> Vec<String> {
    places(schema.violations(Payload::new(Encoding::Binary(bytes)), 10))
}

fn places(violations: Vec<Violation>) -> Vec<String> {
    violations.iter().map(|violation| format!("{}@{}", violation.keyword, violation.path)).collect()
}
