use serde::Serialize;

use super::{Finding, Warning};

/// The result of checking a new schema against earlier ones, under a [`Rule`](super::Rule).
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Every reason to refuse the schema. If there is none, the schema is proved compatible.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    /// Whether the valid payloads and the declared fields are provably those of the newest earlier
    /// schema. Only the event rules set it.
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

/// Whether a new schema is compatible with the earlier ones. `unproven` means that the check found
/// neither a proof nor a break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum CompatibilityVerdict {
    Compatible,
    Incompatible,
    Unproven,
}
