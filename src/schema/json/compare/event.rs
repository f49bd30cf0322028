//! The event rules, as far as they concern the newest earlier schema.

use super::{
    Check, Direction,
    changes::Changes,
    evident, fields,
    proof::{self, Proof},
    suspects, unproven,
};
use crate::schema::{
    Comparison, Finding, FindingRule, Policy, Warning,
    json::{budget::Budget, graph::Graph},
};

/// The steps for the questions that refuse nothing, kept apart from those that do.
const MAX_REMARK_STEPS: usize = 400_000;

pub fn compare(check: &Check<'_>) -> Comparison {
    let Check { new, latest, budget, .. } = check;
    if evident::same((new.graph, Graph::ROOT), (latest.graph, Graph::ROOT), budget) == Ok(true) {
        return Comparison { equivalent: true, ..Comparison::default() };
    }
    let mut changes = fields::changes(latest.graph, new.graph, budget).unwrap_or_else(|_| {
        let message = "the schemas are too large or intricate to compare their fields".to_owned();
        Changes { findings: vec![unproven(String::new(), message, 0)], ..Changes::default() }
    });

    let mut findings = std::mem::take(&mut changes.findings);
    let mut doubts = check.against_latest();
    // Where a field is certainly refused, a doubt about the same field adds nothing.
    let certain = |it: &&Finding| !it.waivable && it.rule != FindingRule::RequiredRemoved;
    doubts.retain(|doubt| !findings.iter().filter(certain).any(|it| it.path == doubt.path));
    findings.extend(doubts);

    // An admin may still let waivable findings pass, and should then hear of widening too.
    if findings.iter().any(|finding| !finding.waivable) {
        return Comparison { findings, ..Comparison::default() };
    }
    let budget = &Budget::new(MAX_REMARK_STEPS);
    let reads_all = |reader, writer| proof::reads(reader, writer, Policy::Strict, budget);
    let equivalent = findings.is_empty()
        && !changes.grew
        && reads_all(latest, new) == Proof::Found
        && reads_all(new, latest) == Proof::Found;
    let widened = !equivalent
        && proof::reads_without(latest, new, Policy::Lenient, &changes.added, budget)
            != Proof::Found;
    Comparison { findings, warnings: Vec::from_iter(widened.then(|| widening(check))), equivalent }
}

fn widening(Check { new, latest, .. }: &Check<'_>) -> Warning {
    let mut message = "new events may be invalid for consumers of the earlier revision".to_owned();
    let suspects = suspects::find(new.graph, latest.graph, Policy::Lenient, Direction::Forward);
    if let Some(first) = suspects.first() {
        let place = if first.path.is_empty() { "the root" } else { &format!("`{}`", first.path) };
        message.push_str(&format!(": at {place}, {}", first.message));
    }
    Warning::new("widened", message)
}
