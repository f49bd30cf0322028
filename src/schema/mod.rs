//! Schemas in themselves: render, parse, compare, validate. Nothing here knows of subjects or I/O.

mod comparison;
mod format;
pub mod json;
mod rule;
mod source;

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

pub use comparison::{Comparison, Finding, FindingRule, Verdict};
pub use format::Format;
pub use rule::{Level, Policy, Rule};
pub use source::{Fingerprint, Import, Source};

/// The stack that a thread needs to parse, compare or validate anything within the limits.
pub const STACK_BYTES: usize = 64 << 20;

/// Why a text is not a usable schema, in words for its author.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSchema(pub String);

/// Something that refuses nothing but that the caller should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Warning {
    /// A stable word to match on.
    #[schema(example = "widened")]
    pub code: &'static str,
    pub message: String,
}

impl Warning {
    /// The code for a text that is a schema only in that it constrains nothing.
    pub const NO_KEYWORDS: &str = "no_keywords";

    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }
}

/// One way in which a payload misses its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A JSON Pointer into the payload. For a missing or unwanted field it names that field.
    pub path: String,
    pub keyword: String,
    pub message: String,
}

/// A schema that is parsed, checked and ready to validate payloads.
pub enum Schema {
    Json(json::JsonSchema),
}

impl Schema {
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        match source.format() {
            Format::Json => json::JsonSchema::parse(source).map(Self::Json),
        }
    }

    /// What is legal in the schema but probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Json(schema) => schema.warnings(),
        }
    }

    /// Roughly the bytes of memory that the schema holds.
    pub fn weight(&self) -> usize {
        match self {
            Self::Json(schema) => schema.weight(),
        }
    }

    /// The first `limit` ways in which the payload is invalid.
    pub fn violations(&self, payload: json::Node<'_>, limit: usize) -> Vec<Violation> {
        match self {
            Self::Json(schema) => schema.violations(payload, limit),
        }
    }

    /// The first `limit` fields of the payload that the schema does not declare.
    pub fn undeclared(&self, payload: json::Node<'_>, limit: usize) -> Vec<Violation> {
        match self {
            Self::Json(schema) => schema.undeclared(payload, limit),
        }
    }
}

/// Gives the parsed form of a source, so that a caller with a cache parses each schema once.
pub trait Loader {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema>;
}

/// The text that the registry stores for what was submitted. It is part of a schema's identity.
pub fn render(format: Format, text: &str, normalize: bool) -> Result<String, InvalidSchema> {
    match format {
        Format::Json => json::render(text, normalize),
    }
}

/// Judges `new` as the successor of `earlier`, which is newest first.
pub fn compare(
    new: &Source,
    earlier: &[Arc<Source>],
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    match new.format() {
        Format::Json => json::compare(new, earlier, rule, loader),
    }
}
