use std::sync::Arc;

use eventry_schema::{Comparison, Finding, FindingRule, Policy, Rule};

use crate::{
    events::EventVersion,
    registry::{Subject, Version},
};

/// The result of checking a schema's compatibility under the rules of a subject.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub subject: Subject,
    /// The event type that the subject belongs to, and the next of its versions that has no schema.
    pub owner: Option<(Subject, EventVersion)>,
    pub rules: Vec<Rule>,
    /// The versions that the schema was compared with, newest first.
    pub earlier: Vec<Arc<Version>>,
    pub comparison: Comparison,
}

impl Judgement {
    pub fn findings(&self) -> &[Finding] {
        &self.comparison.findings
    }

    /// The version that the first finding is about.
    pub fn conflicting_version(&self) -> Option<&Arc<Version>> {
        self.earlier.get(self.findings().first()?.against)
    }

    /// Whether all that stands in the schema's way is that an earlier one cannot be analysed.
    pub fn is_uncomparable(&self) -> bool {
        let is_fault_of_earlier = |finding: &Finding| finding.rule == FindingRule::Unanalysable;
        !self.findings().is_empty() && self.findings().iter().all(is_fault_of_earlier)
    }

    /// What the author of a refused schema can do next.
    pub fn advice(&self) -> String {
        if self.is_uncomparable() && self.owner.is_none() {
            return "Check the change yourself. Then an admin can register it with ?force=true, or set \
                    the subject's compatibility level to NONE for it. A transitive level needs that \
                    for each later version too, until the old one is soft-deleted."
                .to_owned();
        }
        let is_strict = |rule: &Rule| matches!(rule, Rule::Level(_, Policy::Strict));
        let mut advice = match &self.owner {
            Some((name, next)) => {
                format!("Register it as version {next} of {name} (subject '{name}.v{next}').")
            }
            None => "Undo these changes, or register it under a new subject.".to_owned(),
        };
        let has_example = |finding: &Finding| finding.example.is_some();
        if self.rules.iter().any(is_strict) && self.findings().iter().any(has_example) {
            advice += " If producers send only the properties that they declare, set \
                       compatibilityPolicy to LENIENT, under which a new optional property passes.";
        }
        let can_be_forced = |finding: &Finding| match self.owner {
            Some(_) => finding.waivable,
            None => finding.rule.is_undecided(),
        };
        if self.findings().iter().all(can_be_forced) {
            advice += " If you know that the change is safe, an admin can add ?force=true";
            advice += if self.owner.is_some() { " under /api/v1/event-types." } else { "." };
        }
        advice
    }

    pub fn summary(&self) -> String {
        let findings: Vec<_> = self.findings().iter().map(Finding::to_string).collect();
        let verdict = if self.is_uncomparable() { "cannot be compared" } else { "is incompatible" };
        format!(
            "The schema {verdict} with an earlier schema of '{}': {}. {}",
            self.subject,
            findings.join("; "),
            self.advice()
        )
    }
}
