//! The event rules, as far as they concern the newest earlier schema.

use super::{changes::FieldChanges, checker::Checker, fields, findings::unproven};
use crate::{
    Comparison, Direction, FindingRule, Policy,
    json::{budget::Budget, graph::Graph, structural},
};

/// The steps for proving two schemas equivalent, kept apart from those of the rules.
const MAX_EQUIVALENCE_STEPS: usize = 1_000_000;

pub fn compare(checker: &Checker<'_>) -> Comparison {
    let Checker { new, latest, budget, .. } = checker;
    if structural::are_same((&new.graph, Graph::ROOT), (&latest.graph, Graph::ROOT), budget)
        == Ok(true)
    {
        return Comparison { equivalent: true, ..Comparison::default() };
    }
    let changes =
        budget.share(budget.left() / 2, || fields::changes(&latest.graph, &new.graph, budget));
    let mut changes = changes.unwrap_or_else(|_| {
        let message = "the schemas are too large or intricate to compare their fields".to_owned();
        FieldChanges { findings: vec![unproven(String::new(), message)], ..FieldChanges::default() }
    });

    let mut findings = std::mem::take(&mut changes.findings);
    for mut finding in checker.against_latest() {
        let at_same_field = findings
            .iter()
            .find(|known| known.path == finding.path && known.rule != FindingRule::RequiredRemoved);
        match at_same_field {
            // Where a field is certainly refused, an unproven finding there adds nothing.
            Some(known) if !known.waivable && finding.example.is_none() => continue,
            // A closed object refuses a removed field, so whoever may waive the removal may waive
            // that too.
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
        && !changes.has_new_fields
        && holds(Direction::Forward)
        && holds(Direction::Backward);
    Comparison { findings, equivalent, ..Comparison::default() }
}
