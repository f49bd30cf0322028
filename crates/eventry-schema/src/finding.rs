use std::fmt;

use serde::Serialize;
use strum::Display;

use super::Counterexample;

/// One reason to refuse a new schema.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    pub rule: FindingRule,
    /// A pointer into the payload, with `*` for any element of an array.
    #[cfg_attr(feature = "openapi", schema(example = "/items/*/quantity"))]
    pub path: String,
    /// What changed at that path, in one sentence.
    pub message: String,
    /// A whole payload that shows the break.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Value>))]
    pub example: Option<Counterexample>,
    /// The position, among the earlier schemas, of the one that the new schema conflicts with.
    #[serde(skip)]
    pub against: usize,
    /// Whether an admin may override the finding. That is so if it is unproven, or if it is about
    /// the removal of a field that was marked deprecated.
    #[serde(skip)]
    pub waivable: bool,
}

/// The kind of change that a finding reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingRule {
    /// A payload that the writer sends is invalid for the reader.
    PayloadRejected,
    /// A declared field is no longer declared.
    PropertyRemoved,
    /// A declared field's type differs in a way that the rules do not allow.
    TypeChanged,
    /// A required field became optional.
    RequiredRemoved,
    /// The check could not decide.
    Unproven,
    /// An earlier schema was imported and cannot be analysed, so there is nothing to compare with.
    Unanalysable,
    /// The `schemaType` differs.
    FormatChanged,
    /// A name that `confluent:reserved` lists is used, or no longer listed.
    ReservedField,
    /// Avro: a named type has another name, and no alias for the old one.
    NameChanged,
    /// Avro: the reader's aliases rename the writer's fields or types so that they cannot be read.
    AliasConflict,
    /// Avro: the reader has a field that the writer lacks, with no default that it can use.
    DefaultMissing,
    /// Avro: the reader lacks one of the writer's enum symbols, and has no default.
    SymbolMissing,
    /// Avro: no branch of the reader's union can read one of the writer's types.
    BranchMissing,
    /// Protobuf: the package differs.
    PackageChanged,
    /// Protobuf: a message is gone.
    MessageRemoved,
    /// Protobuf: a field's label differs, or a `required` field came or went.
    LabelChanged,
    /// Protobuf: a oneof lost a member, or fields that could be set together moved into one.
    OneofChanged,
}

impl FindingRule {
    /// Whether the rule says that no verdict was reached, and not that something breaks.
    pub fn is_undecided(self) -> bool {
        matches!(self, Self::Unproven | Self::Unanalysable)
    }
}

impl Finding {
    pub fn new(rule: FindingRule, path: impl Into<String>, message: impl Into<String>) -> Self {
        let (path, message, waivable) = (path.into(), message.into(), rule.is_undecided());
        Self { rule, path, message, example: None, against: 0, waivable }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] ", self.rule)?;
        if !self.path.is_empty() {
            write!(f, "`{}`: ", self.path)?;
        }
        f.write_str(&self.message)?;
        match &self.example {
            Some(example) => write!(f, " (example payload: {example})"),
            None => Ok(()),
        }
    }
}
