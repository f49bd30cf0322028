//! Holds a new schema to a rule. What is not proved compatible is refused.

mod canonical;
mod changes;
mod closed;
mod cost;
mod event;
mod evident;
mod fields;
mod proof;
mod suspects;
mod variants;

use std::sync::Arc;

use super::{JsonSchema, budget::Budget, graph::Graph};
use crate::schema::{
    Comparison, Finding, FindingRule, InvalidSchema, Level, Loader, Policy, Rule, Schema, Source,
};
use proof::{Proof, Side};

/// The steps for one comparison, each of about a microsecond.
const MAX_STEPS: usize = 2_000_000;
/// The steps for finding the words, which must not depend on what the proofs have left.
const MAX_WORDING_STEPS: usize = 200_000;

/// Judges `new` as the successor of `earlier`, which is newest first. It stops at the first earlier
/// schema that gives a finding.
pub fn compare(
    new: &Source,
    earlier: &[Arc<Source>],
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    let new = loader.load(new)?;
    let (level, policy) = match rule {
        Rule::Level(level, policy) => (level, policy),
        Rule::Event => (Level::BackwardTransitive, Policy::Lenient),
    };
    let Some(latest) = earlier.first().filter(|_| level != Level::None) else {
        return Ok(Comparison::default());
    };
    let latest = loader.load(latest)?;
    let (new, latest) = (Side::new(graph_of(&new)), Side::new(graph_of(&latest)));
    let check = Check { new: &new, latest: &latest, level, policy, budget: Budget::new(MAX_STEPS) };

    let comparison = match rule {
        Rule::Level(..) => Comparison { findings: check.against_latest(), ..Comparison::default() },
        Rule::Event => event::compare(&check),
    };
    if !comparison.findings.is_empty() || check.history_follows() {
        return Ok(comparison);
    }
    for (against, source) in earlier.iter().enumerate().skip(1) {
        let older = loader.load(source)?;
        let findings = check.against_older(&Side::new(graph_of(&older)), against);
        if !findings.is_empty() {
            return Ok(Comparison { findings, ..Comparison::default() });
        }
    }
    Ok(comparison)
}

fn graph_of(schema: &Schema) -> &Graph {
    let Schema::Json(JsonSchema { graph, .. }) = schema;
    graph
}

/// Who reads whose payloads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    /// The earlier schema reads what the new one writes.
    Forward,
    /// The new schema reads what the earlier one wrote.
    Backward,
}

impl Direction {
    fn writer_and_reader<T>(self, later: T, earlier: T) -> (T, T) {
        match self {
            Self::Forward => (later, earlier),
            Self::Backward => (earlier, later),
        }
    }
}

struct Check<'a> {
    new: &'a Side<'a>,
    latest: &'a Side<'a>,
    level: Level,
    policy: Policy,
    budget: Budget,
}

impl Check<'_> {
    fn against_latest(&self) -> Vec<Finding> {
        let findings = |direction| {
            let proof = self.prove(direction, self.new, self.latest);
            self.findings(proof, direction, self.latest, 0)
        };
        self.directions().flat_map(findings).collect()
    }

    /// The declared reading is not transitive. So even at a level that looks at the latest schema
    /// alone, the new one must be compatible with each older one that the latest is.
    fn against_older(&self, older: &Side<'_>, against: usize) -> Vec<Finding> {
        let mut findings = Vec::new();
        for direction in self.directions() {
            let proof = self.prove(direction, self.new, older);
            let excused = || {
                !self.level.is_transitive()
                    && self.prove(direction, self.latest, older) == Proof::NotFound
            };
            if proof != Proof::Found && !excused() {
                findings.extend(self.findings(proof, direction, older, against));
            }
        }
        findings
    }

    /// Whether passing against the latest schema leaves nothing to ask of the older ones.
    fn history_follows(&self) -> bool {
        self.policy == Policy::Strict && !self.level.is_transitive()
    }

    fn directions(&self) -> impl Iterator<Item = Direction> {
        let forward = self.level.looks_forward().then_some(Direction::Forward);
        forward.into_iter().chain(self.level.looks_backward().then_some(Direction::Backward))
    }

    fn prove(&self, direction: Direction, later: &Side<'_>, earlier: &Side<'_>) -> Proof {
        let (writer, reader) = direction.writer_and_reader(later, earlier);
        proof::reads(reader, writer, self.policy, &self.budget)
    }

    fn findings(
        &self,
        proof: Proof,
        direction: Direction,
        earlier: &Side<'_>,
        against: usize,
    ) -> Vec<Finding> {
        let fallback = match proof {
            Proof::Found => return Vec::new(),
            Proof::NotFound => "could not prove",
            Proof::OverBudget => "the schemas are too large or intricate to prove",
        };
        let (writer, reader) = direction.writer_and_reader(self.new, earlier);
        let suspects = suspects::find(writer.graph, reader.graph, self.policy, direction);
        if suspects.is_empty() {
            let (writer, reader) = direction.writer_and_reader("new", "earlier");
            let claim = format!("the {reader} schema accepts every payload of the {writer} one");
            return vec![unproven(String::new(), format!("{fallback} that {claim}"), against)];
        }
        suspects.into_iter().map(|it| unproven(it.path, it.message, against)).collect()
    }
}

fn unproven(path: String, message: String, against: usize) -> Finding {
    Finding { rule: FindingRule::Unproven, path, message, example: None, against, waivable: true }
}
