//! One type for the parsed schemas of every format.

use std::collections::BTreeSet;

use super::{
    Budget, FieldTable, Format, InvalidSchema, Payload, Source, Style, Violation, Warning, avro,
    json, protobuf,
    stack::{with_large_stack, with_reserve},
};

/// What validating an Avro or Protobuf payload costs of the budget.
const DECODING_STEPS_PER_BYTE: usize = 8;

/// A schema that is parsed, with its references resolved, and ready to validate payloads.
pub enum Schema {
    Avro(avro::AvroSchema),
    Json(json::JsonSchema),
    Protobuf(protobuf::ProtobufSchema),
}

impl Schema {
    /// Parses leniently, so that a schema which another registry has accepted is usable. A new
    /// schema must also have no [`Self::strict_faults`].
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        Self::parse_with(source, None)
    }

    /// Does what [`Self::parse`] does, and takes compiled patterns from the cache if there is one.
    pub fn parse_with(
        source: &Source,
        patterns: Option<&json::PatternCache>,
    ) -> Result<Self, InvalidSchema> {
        source.check_depth()?;
        with_large_stack(|| match source.format() {
            Format::Avro => avro::AvroSchema::parse(source).map(Self::Avro),
            Format::Json => json::JsonSchema::parse_with(source, patterns).map(Self::Json),
            Format::Protobuf => protobuf::ProtobufSchema::parse(source).map(Self::Protobuf),
            Format::Unknown(name) => Err(Format::unknown(name)),
        })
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

    /// Why the schema fails Confluent's `validateFields`. Reserved names are checked elsewhere.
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

    /// The names of the top-level fields.
    pub fn field_names(&self) -> Vec<String> {
        match self {
            Self::Avro(schema) => schema.field_names(),
            Self::Json(schema) => schema.field_names(),
            Self::Protobuf(schema) => schema.field_names(),
        }
    }

    /// The names of the fields at any depth, even those that a table has no room for.
    pub fn all_field_names(&self) -> BTreeSet<String> {
        match self {
            Self::Avro(schema) => schema.all_field_names(),
            Self::Json(schema) => schema.all_field_names(),
            Self::Protobuf(schema) => schema.all_field_names(),
        }
    }

    /// The schema as a table of fields, for people to read.
    pub fn fields(&self) -> FieldTable {
        match self {
            Self::Avro(schema) => schema.fields(),
            Self::Json(schema) => schema.fields(),
            Self::Protobuf(schema) => schema.fields(),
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
            Self::Avro(schema) => with_reserve(|| schema.violations(payload, limit)),
            Self::Json(schema) => schema.check(payload, limit, budget),
            Self::Protobuf(schema) => with_reserve(|| schema.violations(payload, limit)),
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
