//! Finds all the breaks of a claim whose proof has failed.
//!
//! The search stops at the first witness, so the diagnosis walks down the reader and searches for
//! each of its failures in turn. It only adds findings, and never makes a claim hold.

use std::rc::Rc;

use super::{
    changes::MAX_FINDINGS,
    findings::{self, unproven},
    proof::{Claim, FailedProof},
    witness::Witness,
};
use crate::{
    Direction, Finding, FindingRule,
    json::{
        budget::{Budget, Exhausted},
        search::{Constraint, Found, SchemaRef, Search},
    },
    pointer::pointer_to,
};

const MAX_STEPS: usize = 1_000_000;
const MAX_WORDING_STEPS: usize = 5_000_000;

/// The steps for diagnoses, and for confirming and wording their witnesses. They are kept apart
/// from the steps for proofs, so that a hard proof still gets its explanation.
pub struct DiagnosisBudget {
    search: Budget,
    wording: Budget,
}

impl DiagnosisBudget {
    pub fn new() -> Self {
        Self { search: Budget::new(MAX_STEPS), wording: Budget::new(MAX_WORDING_STEPS) }
    }

    /// Whether a diagnosis may have been cut short.
    pub fn is_spent(&self) -> bool {
        self.search.left() < MAX_STEPS / 20 || self.wording.left() < MAX_WORDING_STEPS / 20
    }
}

/// Explains a failed proof with at least one finding, and at most `limit`.
pub fn findings(
    failed_proof: &FailedProof<'_>,
    direction: Direction,
    limit: usize,
    diagnosis_budget: &DiagnosisBudget,
) -> Vec<Finding> {
    let FailedProof { claim, outcome, is_vacuous } = failed_proof;
    let DiagnosisBudget { search: budget, wording } = diagnosis_budget;
    let search = Search::new(&claim.writer.graph, budget);
    let limit = limit.min(MAX_FINDINGS);
    let mut diagnosis = Diagnosis {
        claim: *claim,
        direction,
        search,
        budget,
        wording,
        limit,
        ancestors: Vec::new(),
        found: Vec::new(),
    };

    // The findings so far are the answer, also if the steps run out.
    let _ = diagnosis.visit(SchemaRef::root(&claim.reader.graph));
    let mut found = std::mem::take(&mut diagnosis.found);
    // The proof's own witness gets fresh steps, so that the break is not reported as unproven.
    let reserve = Budget::new(MAX_WORDING_STEPS);
    if let Ok(Found::Value(payload)) = outcome
        && found.iter().all(|finding| finding.waivable)
    {
        let mut diagnosis = Diagnosis { wording: &reserve, ..diagnosis };
        diagnosis.report(payload);
        found.splice(0..0, diagnosis.found);
    }
    if found.is_empty() {
        found.push(unproven(String::new(), findings::gave_up(direction, outcome.is_err())));
    }
    found.truncate(limit);
    // A payload with an undeclared field refutes no lenient claim.
    for finding in found.iter_mut().filter(|finding| *is_vacuous && finding.example.is_some()) {
        let message = findings::for_vacuous_claim(&finding.message, direction);
        *finding = unproven(finding.path.clone(), message);
    }
    found
}

struct Diagnosis<'a, 'w> {
    claim: Claim<'a>,
    direction: Direction,
    search: Search<'a>,
    budget: &'a Budget,
    wording: &'w Budget,
    limit: usize,
    /// The failures that lead from the reader's root to the subschema being visited.
    ancestors: Vec<Constraint<'a>>,
    found: Vec<Finding>,
}

impl<'a> Diagnosis<'a, '_> {
    fn visit(&mut self, schema: SchemaRef<'a>) -> Result<(), Exhausted> {
        self.search.failures(schema)?.iter().try_for_each(|failure| self.try_failure(failure))
    }

    fn try_failure(&mut self, failure: &Constraint<'a>) -> Result<(), Exhausted> {
        let inner = failed_subschema(failure);
        // A break in a recursive schema is reported where it first shows.
        let mut above = self
            .ancestors
            .iter()
            .filter_map(failed_subschema)
            .chain([SchemaRef::root(&self.claim.reader.graph)]);
        if above.any(|schema| Some(schema) == inner) {
            return Ok(());
        }
        if self.found.len() >= self.limit {
            return Err(Exhausted);
        }
        self.budget.spend(1 + self.ancestors.len())?;
        let constraint =
            self.ancestors.iter().rev().fold(failure.clone(), |inner, outer| narrow(outer, inner));
        // One hard search must leave steps for the easy ones after it.
        let outcome = self
            .budget
            .share(self.budget.left() / 3, || self.search.find(self.claim.goal(constraint)));
        match &outcome {
            Ok(Found::Nothing) => return Ok(()),
            Ok(Found::Value(payload)) => self.report(payload),
            Err(Exhausted) if self.budget.left() < MAX_STEPS / 20 => return Err(Exhausted),
            _ => {}
        }

        let before = self.found.len();
        self.ancestors.push(failure.clone());
        match failure {
            Constraint::NoBranch { union, .. } => {
                let branches = self.search.branch_failures(*union)?;
                branches.iter().try_for_each(|branch| self.try_failure(branch))?;
            }
            _ => inner.map_or(Ok(()), |inner| self.visit(inner))?,
        }
        if !matches!(outcome, Ok(Found::Value(_))) && self.found.len() == before {
            let path = self.ancestors.iter().map(path_of).collect();
            if self.found.iter().all(|known| known.path != path) {
                let message = findings::undecided(failure, self.direction, outcome.is_err());
                self.found.push(unproven(path, message));
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    /// Adds a finding for each break that the payload shows and that is not known yet.
    fn report(&mut self, payload: &str) {
        let Some(witness) = Witness::confirmed(self.claim, payload, self.wording) else { return };
        for reason in witness.reasons() {
            let (path, message) = findings::describe(&witness, &reason, self.direction);
            if self.found.iter().all(|known| (&known.path, &known.message) != (&path, &message)) {
                let finding = Finding::new(FindingRule::PayloadRejected, path, message);
                let example = Some(witness.to_counterexample(&reason));
                self.found.push(Finding { example, ..finding });
            }
        }
    }
}

/// The nested subschema that a value fails when it meets this failure, if there is one.
fn failed_subschema<'a>(failure: &Constraint<'a>) -> Option<SchemaRef<'a>> {
    match failure {
        Constraint::Fail(schema) => Some(*schema),
        Constraint::All(constraints) => failed_subschema(constraints.last()?),
        Constraint::Member(_, constraint) | Constraint::SomeMember(_, constraint) => {
            failed_subschema(constraint)
        }
        Constraint::Element(_, constraint) | Constraint::SomeElement(_, constraint) => {
            failed_subschema(constraint)
        }
        _ => None,
    }
}

/// Narrows a failure, so that its nested subschema fails by `inner` and not in just any way.
fn narrow<'a>(failure: &Constraint<'a>, inner: Constraint<'a>) -> Constraint<'a> {
    match failure {
        Constraint::Fail(_) => inner,
        Constraint::All(constraints) => {
            let (last, given) = constraints.split_last().expect("a failure is not empty");
            Constraint::all(given.iter().cloned().chain([narrow(last, inner)]))
        }
        Constraint::Member(key, _) => Constraint::Member(key.clone(), Rc::new(inner)),
        Constraint::SomeMember(keys, _) => Constraint::SomeMember(*keys, Rc::new(inner)),
        Constraint::Element(index, _) => Constraint::Element(*index, Rc::new(inner)),
        Constraint::SomeElement(indexes, _) => Constraint::SomeElement(*indexes, Rc::new(inner)),
        union => Constraint::all([union.clone(), inner]),
    }
}

fn path_of(failure: &Constraint<'_>) -> String {
    match failure {
        Constraint::All(constraints) => constraints.last().map(path_of).unwrap_or_default(),
        Constraint::Member(key, _) | Constraint::Lacks(key) => pointer_to(key),
        Constraint::Element(index, _) => format!("/{index}"),
        Constraint::SomeMember(..) | Constraint::SomeElement(..) => "/*".to_owned(),
        _ => String::new(),
    }
}
