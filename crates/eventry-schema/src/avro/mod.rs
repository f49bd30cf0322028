//! Avro schemas.
//!
//! `parse` reads a text into a `Model`, which serves all the rest: `print` gives the text to store,
//! `resolution` finds breaking changes, and `binary` and `json` validate the two encodings.

mod binary;
mod defaults;
mod fields;
mod identity;
mod json;
mod json_writer;
mod lenient_json;
mod logical;
mod model;
mod name;
mod parse;
mod print;
mod resolution;
mod schema;
mod strict;
mod tags;
#[cfg(test)]
mod tests;

pub use self::schema::{AvroSchema, breaking_changes, render};
pub(super) use self::tags::visit_tags;
pub use self::{lenient_json::standard_json, model::Primitive, name::Name};
