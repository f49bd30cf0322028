//! Writes a graph in draft 7, for documents that embed schemas and for the tools that read those.
//!
//! Where draft 7 has no way to say something, the result accepts more than the schema, never less.

mod annotations;
mod literal;
mod loss;
mod unevaluated;
mod write;

use serde_json::Value;

use super::JsonSchema;
pub use literal::{confuses_tools, set_property};

impl JsonSchema {
    /// The schema under `name`, then each part that it refers to under `name.1`, `name.2` and so
    /// on. A `$ref` is `base` followed by one of these names, and there is no `$id`.
    pub fn to_draft7(&self, base: &str, name: &str) -> Vec<(String, Value)> {
        write::definitions(&self.graph, base, name)
    }
}
