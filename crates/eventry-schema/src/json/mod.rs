//! JSON Schema, drafts 4 to 2020-12.
//!
//! `parse` links a schema and its imports, whatever their drafts, into one `graph` of subschemas.
//! Everything else reads that graph, so the validator (`validate`) and the compatibility checker
//! (`compare`) cannot take a schema to mean different things. They also share the definition of
//! which fields a schema declares (`declared`), and one implementation each of regular expressions
//! (`pattern`), numbers (`number`) and formats (`format`).
//!
//! To read the checker, start with the glossary in `compare`.

mod compare;
mod declared;
mod document;
pub mod draft7;
mod example;
mod fields;
mod format;
mod graph;
mod merged;
mod number;
mod parse;
mod pattern;
mod pattern_cache;
mod render;
mod schema;
mod search;
mod structural;
mod tags;
#[cfg(test)]
mod tests;
mod tree;
mod typing;
mod validate;

pub use compare::{compare, widened};
pub use document::{Document, Node, NotJson, bytes_of, text_of};
pub use example::{
    ExampleFields, RequiredValue, Requirement, SAMPLE_TIME, SAMPLE_UUID, sample_text,
};
pub use number::{Decimal, as_u32};
pub use parse::{DEFAULT_BASE, join_address, rounded_literal, standard_json};
pub use pattern_cache::PatternCache;
pub use render::render;
pub use schema::JsonSchema;
pub(super) use tags::{visit_attribute, visit_tags};
pub(super) use tree::Tree;
pub use typing::{Typing, is_literal};

use super::{budget, wording};
