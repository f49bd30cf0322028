//! How the library reads a schema. The checker takes the same settings, or its proofs would be
//! about another language than the one that is validated.

use std::sync::LazyLock;

use jsonschema::{
    Draft, EmailOptions, FancyRegex, PatternOptions, ValidationOptions, json::JsonText,
};
use serde_json::Value;

use super::wording::cut;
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
    jsonschema::options_for::<JsonText>()
        .offline()
        .with_draft(DRAFT)
        .should_validate_formats(ASSERT_FORMATS)
        .with_pattern_options(patterns())
        // By default `Name <name@example.com>` would be an email address.
        .with_email_options(EmailOptions::default().without_display_text())
        .build(schema)
        .map_err(|error| InvalidSchema(cut(&format!("the schema does not compile: {error}"), 300)))
}

pub fn is_known_format(name: &str) -> bool {
    static DEFAULTS: LazyLock<ValidationOptions<'static>> = LazyLock::new(jsonschema::options);
    DEFAULTS.is_known_format(DRAFT, name)
}
