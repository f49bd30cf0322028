//! The event rules, as far as they concern the newest earlier schema.

use super::{Check, Direction, changes::Changes, fields, unproven};
use crate::{
    Comparison, FindingRule, Policy,
    json::{budget::Budget, evident, graph::Graph},
};

/// The steps for proving two schemas equivalent, kept apart from those of the rules.
const MAX_EQUIVALENCE_STEPS: usize = 1_000_000;

pub fn compare(check: &Check<'_>) -> Comparison {
    let Check { new, latest, budget, .. } = check;
    if evident::same((&new.graph, Graph::ROOT), (&latest.graph, Graph::ROOT), budget) == Ok(true) {
        return Comparison { equivalent: true, ..Comparison::default() };
    }
    let changes =
        budget.share(budget.left() / 2, || fields::changes(&latest.graph, &new.graph, budget));
    let mut changes = changes.unwrap_or_else(|_| {
        let message = "the schemas are too large or intricate to compare their fields".to_owned();
        Changes { findings: vec![unproven(String::new(), message)], ..Changes::default() }
    });

    let mut findings = std::mem::take(&mut changes.findings);
    for mut finding in check.against_latest() {
        let at_same_field = findings
            .iter()
            .find(|it| it.path == finding.path && it.rule != FindingRule::RequiredRemoved);
        match at_same_field {
            // Where a field is certainly refused, a doubt about it adds nothing.
            Some(known) if !known.waivable && finding.example.is_none() => continue,
            // To waive a field's removal from a closed object is to accept that it is now refused.
            Some(known) if known.rule == FindingRule::PropertyRemoved => {
                finding.waivable = known.waivable
            }
            _ => {}
        }
        findings.push(finding);
    }

    let budget = &Budget::new(MAX_EQUIVALENCE_STEPS);
    let holds =
        |direction: Direction| direction.claim(new, latest, Policy::Strict).prove(budget).is_ok();
    let equivalent = findings.is_empty()
        && !changes.grew
        && holds(Direction::Forward)
        && holds(Direction::Backward);
    Comparison { findings, equivalent, ..Comparison::default() }
}
