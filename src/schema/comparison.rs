use std::fmt;

use serde::Serialize;
use serde_json::Value;
use strum::Display;
use utoipa::ToSchema;

use super::Warning;

/// What came of holding a new schema to a [`Rule`](super::Rule).
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Every reason to refuse the schema. None means that it is proved compatible.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    /// Under the event rules: the valid payloads and the declared fields are provably those of
    /// the newest earlier schema.
    pub equivalent: bool,
}

impl Comparison {
    pub fn verdict(&self) -> Verdict {
        let unproven = |finding: &Finding| finding.rule == FindingRule::Unproven;
        if self.findings.is_empty() {
            Verdict::Compatible
        } else if self.findings.iter().all(unproven) {
            Verdict::Unproven
        } else {
            Verdict::Incompatible
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = CompatibilityVerdict)]
pub enum Verdict {
    Compatible,
    Incompatible,
    Unproven,
}

/// One reason to refuse a new schema.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Finding {
    pub rule: FindingRule,
    /// A pointer into the payload, with `*` for any element of an array.
    #[schema(example = "/items/*/quantity")]
    pub path: String,
    /// What changed there, in one sentence.
    pub message: String,
    /// A whole payload that shows the break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Value>,
    /// The position, among the earlier schemas, of the one that the new schema conflicts with.
    #[serde(skip)]
    pub against: usize,
    /// Whether an admin may override it: it is unproven, or removes a field marked deprecated.
    #[serde(skip)]
    pub waivable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingRule {
    /// A payload that the writer sends is invalid for the reader.
    PayloadRejected,
    /// A declared field is no longer declared.
    PropertyRemoved,
    /// The JSON types of a declared field differ.
    TypeChanged,
    /// A required field became optional.
    RequiredRemoved,
    /// The check could not decide.
    Unproven,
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
