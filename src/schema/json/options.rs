//! How the library reads a schema. The checker takes the same settings, or its proofs would be
//! about another language than the one that is validated.

use jsonschema::{Draft, FancyRegex, PatternOptions, json::JsonText};
use serde_json::Value;

use super::{format::with_formats, number::with_exact_keyword, wording::cut};
use crate::schema::InvalidSchema;

pub type Validator = jsonschema::Validator<JsonText>;

/// The library sees only what a graph writes, which is always this draft.
pub const DRAFT: Draft = Draft::Draft202012;
pub const ASSERT_FORMATS: bool = true;

/// Only look-around and back-references backtrack. A string that needs more steps is invalid.
const MAX_BACKTRACKS: usize = 100_000;

pub fn patterns() -> PatternOptions<FancyRegex> {
    PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS)
}

pub fn compile(schema: &Value) -> Result<Validator, InvalidSchema> {
    with_formats(with_exact_keyword(jsonschema::options_for::<JsonText>()))
        .offline()
        .with_draft(DRAFT)
        .should_validate_formats(ASSERT_FORMATS)
        .with_pattern_options(patterns())
        .build(schema)
        .map_err(|error| InvalidSchema(cut(&format!("the schema does not compile: {error}"), 300)))
}
