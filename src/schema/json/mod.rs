//! JSON Schema, drafts 4 to 2020-12.
//!
//! `parse` links a schema and its imports, whatever their drafts, into one `graph` of subschemas.
//! Everything else reads that graph, so `validate` and `compare` cannot take a schema to mean
//! different things. `reading` defines which fields a schema declares, for both of them. `search`
//! finds a value with given properties, or proves that there is none, which is how `compare` decides.

mod compare;
mod document;
pub mod draft7;
mod evident;
mod example;
mod fields;
mod format;
mod graph;
mod member;
mod merged;
mod number;
mod options;
mod parse;
mod reading;
mod render;
mod search;
#[cfg(test)]
mod tests;
mod validate;

use std::sync::OnceLock;

pub use compare::{compare, widened};
pub use document::{Document, Node, NotJson, text_of};
pub use example::{Demand, Extent, SAMPLE_TIME, SAMPLE_UUID, Wanted, sample_text};
pub use member::{Typing, is_literal};
pub use number::{Decimal, as_u32};
pub use parse::{DEFAULT_BASE, join_address, rounded_integer, rounded_literal};
pub use render::render;

use super::{
    Encoding, FieldTable, InvalidSchema, Payload, Source, Violation, Warning, budget, wording,
};
use graph::{Graph, Pattern};
use options::Validator;

/// Registering a schema does not need its validator, so the first payload compiles it. Above this
/// weight that would stall the payload's thread, and parsing does it.
const MAX_WEIGHT_COMPILED_LATE: usize = 512 << 10;

/// The warnings of a schema that is usable, if that can be told without compiling anything.
pub fn check_at_a_glance(source: &Source) -> Option<Vec<Warning>> {
    let parsed = parse::parse(source, Pattern::recall).ok()?;
    (parsed.weight <= MAX_WEIGHT_COMPILED_LATE).then_some(parsed.warnings)
}

/// A JSON Schema that is checked, with every reference resolved.
pub struct JsonSchema {
    graph: Graph,
    validator: OnceLock<Result<Validator, InvalidSchema>>,
    warnings: Vec<Warning>,
    weight: usize,
}

impl JsonSchema {
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        let parse::Parsed { graph, warnings, weight } = parse::parse(source, Pattern::compile)?;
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

    pub fn fields(&self) -> FieldTable {
        super::fields::table(&&self.graph, &fields::Node::of(vec![Graph::ROOT]))
    }

    /// The names that its root declares.
    pub fn field_names(&self) -> Vec<String> {
        let root = reading::Place::root().merged(&self.graph, &budget::Budget::new(usize::MAX));
        root.iter().flat_map(reading::Case::names).map(str::to_owned).collect()
    }

    /// The first `limit` violations and, if the check is strict, as many undeclared fields. The
    /// binary encoding of JSON is its text.
    pub fn check(&self, payload: Payload<'_>, limit: usize) -> Vec<Violation> {
        match payload.encoding {
            Encoding::Json(node) if payload.strict => {
                [self.violations(node, limit), self.undeclared(node, limit)].concat()
            }
            Encoding::Json(node) => self.violations(node, limit),
            Encoding::Binary(bytes) | Encoding::Framed(bytes) => match Document::parse(bytes) {
                Ok(document) => self
                    .check(Payload { encoding: Encoding::Json(document.root()), ..payload }, limit),
                Err(fault) => {
                    vec![validate::at_root("encoding", &format!("it is not JSON: {fault}"))]
                }
            },
        }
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
