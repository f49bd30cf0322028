use serde::Serialize;

use super::{Finding, Warning};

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
    pub fn verdict(&self) -> CompatibilityVerdict {
        let unproven = |finding: &Finding| finding.rule.is_undecided();
        if self.findings.is_empty() {
            CompatibilityVerdict::Compatible
        } else if self.findings.iter().all(unproven) {
            CompatibilityVerdict::Unproven
        } else {
            CompatibilityVerdict::Incompatible
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum CompatibilityVerdict {
    Compatible,
    Incompatible,
    Unproven,
}
