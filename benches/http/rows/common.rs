//! The rows and calls that several tables use.

use serde_json::{Value, json};

use crate::call::{Call, UNIQUE};
use crate::fixtures::{event, schema, titled};
use crate::row::Row;
use crate::support::{Edit, schema_body};

/// Enough that a server gains little from remembering its last few requests.
pub const MANY_SUBJECTS: usize = 500;

pub fn validate() -> Row {
    Row::new("Validate one event", |_| Call::post("/api/v1/validate", event()))
}

pub fn latest() -> Row {
    let row = Row::new("Latest, over 500 subjects", |sample| {
        let path = format!("/subjects/{}/versions/latest", sample.each_subject());
        Call::get(path).spread_over(MANY_SUBJECTS)
    });
    Row { subjects: MANY_SUBJECTS, ..row }
}

/// Unlike a subject's first schema, its second has to be checked for compatibility.
pub fn register() -> Row {
    let row = Row::new("Register a second schema, durably", |_| {
        let first = register_in_new_subject(titled(UNIQUE));
        register_in_new_subject(with_new_field(titled(UNIQUE))).prepared_by(first)
    });
    row.connections(16)
}

pub fn register_in_new_subject(schema: Value) -> Call {
    Call::post(format!("/subjects/bench-{UNIQUE}/versions"), schema_body(schema))
}

pub fn check(subject: &str, schema: Value) -> Call {
    Call::post(format!("/compatibility/subjects/{subject}/versions/latest"), schema_body(schema))
}

/// The sample's schema with another new field in each request, so that no cache can do the work.
pub fn new_schema() -> Value {
    with_new_field(schema())
}

fn with_new_field(schema: Value) -> Value {
    schema.with(&format!("/properties/field{UNIQUE}"), json!({"type": "string"}))
}
