//! Turns refusals into a plan's problems, and a plan with problems into a refusal.

use eventry_schema::Finding;
use indexmap::IndexMap;

use super::{Cause, Item, Obstacle, Plan};
use crate::Refusal;

impl Plan {
    pub fn require_clear(self) -> Result<Self, Refusal> {
        if self.problems.is_empty() { Ok(self) } else { Err(Refusal::Blocked(Box::new(self))) }
    }

    pub(crate) fn add_refusal(&mut self, item: &Item, refusal: &Refusal) {
        let of_finding = |finding: &Finding, advice: String| Obstacle {
            rule: Some(finding.rule.to_string()),
            path: Some(finding.path.clone()),
            example: finding.example.clone(),
            advice: Some(advice),
            ..Obstacle::new(item, Cause::Breaking, &finding.message)
        };
        match refusal {
            Refusal::Incompatible(judgement) => {
                // Two rules may find one change. It is told once, with an example if either has one.
                let mut findings = IndexMap::new();
                for finding in judgement.findings() {
                    let kept = findings.entry((&finding.path, &finding.message)).or_insert(finding);
                    if kept.example.is_none() {
                        *kept = finding;
                    }
                }
                self.problems.extend(
                    findings.values().map(|finding| of_finding(finding, judgement.advice())),
                );
            }
            Refusal::StopsEvents { findings, .. } => {
                let example = findings.iter().find_map(|finding| finding.example.clone());
                self.problems
                    .push(Obstacle { example, ..Obstacle::new(item, Cause::Breaking, refusal) });
            }
            Refusal::NoRevisionLeft { .. } => {
                self.problems.push(Obstacle::new(item, Cause::Breaking, refusal))
            }
            Refusal::Forbidden(_) => {
                self.problems.push(Obstacle::new(item, Cause::Forbidden, refusal))
            }
            _ => self.problems.push(Obstacle::new(item, Cause::Invalid, refusal)),
        }
    }
}
