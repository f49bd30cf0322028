//! Schemas in themselves: render, parse, compare, validate. Nothing here knows of subjects or I/O.

pub mod avro;
pub mod bom;
mod budget;
mod comparison;
mod counterexample;
mod difference;
mod entity;
mod fields;
mod format;
mod identity;
mod jackson;
pub mod json;
mod payload;
pub mod pointer;
mod printed;
pub mod protobuf;
mod rule;
mod source;
mod tags;
pub mod wording;

use std::sync::Arc;

use serde::Serialize;

pub use budget::Budget;
pub use comparison::{Comparison, Finding, FindingRule, Verdict, compare, compare_submitted};
pub use counterexample::Counterexample;
pub use difference::{Difference, Edit, definition_differences, differences};
pub use fields::{Field, FieldTable, Presence};
pub use format::{Format, Style};
pub use identity::{Key, Origin, Sent};
pub use payload::{Encoding, Payload, Violation};
pub use printed::{render_imported, without_layout};
pub use rule::{Direction, Level, Policy, Rule};
pub use source::{Fingerprint, Identity, Import, Source};
pub use tags::{Retagged, SchemaTags, retag};

/// The stack that a thread needs to parse, compare or validate anything within the limits.
pub const STACK_BYTES: usize = 64 << 20;

const DECODING_STEPS_PER_BYTE: usize = 8;

/// Why a text is not a usable schema, in words for its author.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSchema(pub String);

/// Something that refuses nothing but that the caller should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Warning {
    /// A stable word to match on.
    #[cfg_attr(feature = "openapi", schema(example = "widened"))]
    pub code: &'static str,
    pub message: String,
}

impl Warning {
    pub const FIRST_SCHEMA: &str = "first_schema";
    /// The code for a text that is a schema only in that it constrains nothing.
    pub const NO_KEYWORDS: &str = "no_keywords";

    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }
}

/// A schema that is parsed, with its references resolved, and ready to validate payloads.
pub enum Schema {
    Avro(avro::AvroSchema),
    Json(json::JsonSchema),
    Protobuf(protobuf::ProtobufSchema),
}

impl Schema {
    /// Lenient, as for a schema that another registry has accepted: see [`Self::strict_faults`].
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        source.check_depth()?;
        match source.format() {
            Format::Avro => avro::AvroSchema::parse(source).map(Self::Avro),
            Format::Json => json::JsonSchema::parse(source).map(Self::Json),
            Format::Protobuf => protobuf::ProtobufSchema::parse(source).map(Self::Protobuf),
            Format::Unknown(name) => Err(Format::unknown(name)),
        }
    }

    /// Why the schema can be used but should not be registered anew. A fault has the same words in
    /// every version that has it.
    pub fn strict_faults(&self) -> Vec<InvalidSchema> {
        match self {
            Self::Avro(schema) => schema.strict_faults(),
            Self::Json(schema) => schema.strict_faults(),
            Self::Protobuf(schema) => schema.strict_faults(),
        }
    }

    /// Why it fails Confluent's `validateFields`, reserved names aside.
    pub fn field_fault(&self) -> Option<InvalidSchema> {
        match self {
            Self::Avro(_) => None,
            Self::Json(schema) => {
                let name = schema.field_names().into_iter().find(|name| name.starts_with("$$"))?;
                Some(InvalidSchema(format!("the field `{name}` starts with `$$`")))
            }
            Self::Protobuf(schema) => schema.strict_faults().into_iter().next(),
        }
    }

    /// The names of its top-level fields.
    pub fn field_names(&self) -> Vec<String> {
        match self {
            Self::Avro(schema) => schema.field_names(),
            Self::Json(schema) => schema.field_names(),
            Self::Protobuf(schema) => schema.field_names(),
        }
    }

    /// What is legal in the schema but probably not meant.
    pub fn warnings(&self) -> &[Warning] {
        match self {
            Self::Json(schema) => schema.warnings(),
            Self::Avro(_) | Self::Protobuf(_) => &[],
        }
    }

    /// Roughly the bytes of memory that the schema holds.
    pub fn weight(&self) -> usize {
        match self {
            Self::Avro(schema) => schema.weight(),
            Self::Json(schema) => schema.weight(),
            Self::Protobuf(schema) => schema.weight(),
        }
    }

    /// How many subschemas may each look at the same value. Only JSON Schema has those.
    pub fn subschemas(&self) -> usize {
        if let Self::Json(schema) = self { schema.subschemas() } else { 0 }
    }

    /// The first `limit` ways in which the payload is invalid, within a budget of its own.
    pub fn violations(&self, payload: Payload<'_>, limit: usize) -> Vec<Violation> {
        self.violations_within(payload, limit, &Budget::for_payload(payload.bytes()))
    }

    /// The first `limit` ways in which the payload is invalid. If the steps run out, the budget is
    /// left empty and the last violation has the keyword [`Violation::BUDGET`].
    pub fn violations_within(
        &self,
        payload: Payload<'_>,
        limit: usize,
        budget: &Budget,
    ) -> Vec<Violation> {
        // The work for Avro and Protobuf follows the payload's size, so they pay in advance.
        let is_paid = || budget.spend(payload.bytes() * DECODING_STEPS_PER_BYTE).is_ok();
        match self {
            Self::Avro(_) | Self::Protobuf(_) if !is_paid() => vec![Violation::unchecked(budget)],
            Self::Avro(schema) => schema.violations(payload, limit),
            Self::Json(schema) => schema.check(payload, limit, budget),
            Self::Protobuf(schema) => schema.violations(payload, limit),
        }
    }

    /// The text in another style, if the format has that style.
    pub fn styled(&self, style: Style) -> Option<Result<String, InvalidSchema>> {
        match (self, style) {
            (Self::Avro(schema), Style::Resolved) => Some(schema.resolved()),
            (Self::Protobuf(schema), Style::Serialized) => Some(schema.serialized()),
            (Self::Protobuf(schema), Style::IgnoreExtensions) => Some(schema.without_extensions()),
            _ => None,
        }
    }
}

/// Gives the parsed form of a source, so that a caller with a cache parses each schema once.
pub trait Loader {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema>;

    /// The same for a schema that may not be needed again, such as one that a request brings.
    fn load_once(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        self.load(source)
    }
}

/// Parses anew each time.
pub struct Uncached;

impl Loader for Uncached {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        Schema::parse(source).map(Arc::new)
    }
}

/// The warnings of a schema that passes even the strict parse, if it is small and nothing in it can
/// make that slow to tell. `None` says nothing about the schema.
pub fn check_at_a_glance(source: &Source) -> Option<Vec<Warning>> {
    const MAX_BYTES: usize = 8 << 10;
    match source.format() {
        Format::Json if source.bytes() <= MAX_BYTES && source.check_depth().is_ok() => {
            json::check_at_a_glance(source)
        }
        _ => None,
    }
}

/// The text that the registry stores for what was submitted. It is part of a schema's identity.
pub fn render(submitted: &Source, normalize: bool) -> Result<String, InvalidSchema> {
    submitted.check_depth()?;
    match submitted.format() {
        Format::Avro => avro::render(submitted, normalize),
        Format::Json => json::render(submitted.text(), normalize),
        Format::Protobuf => protobuf::render(submitted, normalize),
        Format::Unknown(name) => Err(Format::unknown(name)),
    }
}
