//! The library's reasoning about schemas. Its API is experimental, and no other file names it.
//!
//! It has no deadline, so it is asked only about single numbers, where its cost is small and known.

use jsonschema::canonical::{self, Satisfiability};
use serde_json::Value;

use crate::schema::json::options;

/// Whether the schema provably accepts no value.
pub fn is_empty(schema: &Value) -> bool {
    let set = canonical::options().offline().with_draft(options::DRAFT).canonicalize(schema);
    set.is_ok_and(|set| set.satisfiability() == Satisfiability::No)
}
