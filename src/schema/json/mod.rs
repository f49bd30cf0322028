//! JSON Schema, drafts 4 to 2020-12.
//!
//! `parse` links a schema and its imports, whatever their drafts, into one `graph` of subschemas.
//! Everything else reads that graph, so `validate` and `compare` cannot take a schema to mean
//! different things. `reading` defines which fields a schema declares, for both of them. `search`
//! finds a value with given properties, or proves that there is none, which is how `compare` decides.

mod budget;
mod compare;
mod document;
mod evident;
mod graph;
mod options;
mod parse;
mod reading;
mod render;
mod search;
#[cfg(test)]
mod tests;
mod validate;
mod wording;

use std::sync::OnceLock;

pub use compare::compare;
pub use document::{Document, Node, NotJson, text_of};
pub use parse::rounded_literal;
pub use render::render;

use super::{InvalidSchema, Source, Violation, Warning};
use graph::Graph;
use options::Validator;

/// Registering a schema does not need its validator, so the first payload compiles it. Above this
/// weight that would stall the payload's thread, and parsing does it.
const MAX_WEIGHT_COMPILED_LATE: usize = 512 << 10;

/// A JSON Schema that is checked, with every reference resolved.
pub struct JsonSchema {
    graph: Graph,
    validator: OnceLock<Result<Validator, InvalidSchema>>,
    warnings: Vec<Warning>,
    weight: usize,
}

impl JsonSchema {
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        let parse::Parsed { graph, warnings, weight } = parse::parse(source)?;
        let schema = Self { graph, validator: OnceLock::new(), warnings, weight };
        if weight > MAX_WEIGHT_COMPILED_LATE {
            schema.validator().map_err(Clone::clone)?;
        }
        Ok(schema)
    }

    /// What is legal in the schema but probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Roughly the bytes of memory that the schema holds once it has validated a payload.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// The first `limit` ways in which the payload is invalid. An invalid payload always gets one.
    pub fn violations(&self, payload: Node<'_>, limit: usize) -> Vec<Violation> {
        match self.validator() {
            Ok(validator) if validator.is_valid(payload) => Vec::new(),
            Ok(_) => validate::explain(&self.graph, payload, limit.max(1)),
            Err(error) => vec![validate::at_root("schema", &error.0)],
        }
    }

    /// The first `limit` fields of the payload that the schema does not declare.
    pub fn undeclared(&self, payload: Node<'_>, limit: usize) -> Vec<Violation> {
        validate::undeclared(&self.graph, payload, limit.max(1))
    }

    fn validator(&self) -> Result<&Validator, &InvalidSchema> {
        self.validator.get_or_init(|| options::compile(&self.graph.to_json())).as_ref()
    }
}
