//! Finding all the breaks. The search stops at the first, so this walks down the reader and asks
//! about each of its demands in turn. It only adds to the findings of a claim that has failed.

use std::rc::Rc;

use super::{
    Direction,
    changes::MAX_FINDINGS,
    examples::Example,
    findings,
    proof::{Claim, Doubt},
    unproven,
};
use crate::{
    Finding, FindingRule,
    json::{
        budget::{Budget, Exhausted},
        search::{Found, Need, Search, Sub},
    },
    pointer::pointer_to,
};

const MAX_STEPS: usize = 1_000_000;
const MAX_WORDING_STEPS: usize = 5_000_000;

/// The steps for descents, and for confirming and wording their examples. Neither depends on what
/// the proofs have left.
pub struct Allowance {
    search: Budget,
    wording: Budget,
}

impl Allowance {
    pub fn new() -> Self {
        Self { search: Budget::new(MAX_STEPS), wording: Budget::new(MAX_WORDING_STEPS) }
    }

    /// Whether a descent may have been cut short.
    pub fn is_spent(&self) -> bool {
        self.search.left() < MAX_STEPS / 20 || self.wording.left() < MAX_WORDING_STEPS / 20
    }
}

/// At least one finding, and at most `limit`.
pub fn findings(
    doubt: &Doubt<'_>,
    direction: Direction,
    limit: usize,
    allowance: &Allowance,
) -> Vec<Finding> {
    let Doubt { claim, outcome, is_mute } = doubt;
    let Allowance { search: budget, wording } = allowance;
    let search = Search::new(&claim.writer.graph, budget);
    let limit = limit.min(MAX_FINDINGS);
    let mut descent = Descent {
        claim: *claim,
        direction,
        search,
        budget,
        wording,
        limit,
        trail: Vec::new(),
        found: Vec::new(),
    };

    // However the walk ends, what it has found is the answer.
    let _ = descent.visit(Sub::root(&claim.reader.graph));
    let (mut found, reserve) = (std::mem::take(&mut descent.found), Budget::new(MAX_WORDING_STEPS));
    if let Ok(Found::Value(payload)) = outcome
        && found.iter().all(|finding| finding.waivable)
    {
        let mut descent = Descent { wording: &reserve, ..descent };
        descent.report(payload);
        found.splice(0..0, descent.found);
    }
    if found.is_empty() {
        found.push(unproven(String::new(), findings::gave_up(direction, outcome.is_err())));
    }
    found.truncate(limit);
    // A payload with an undeclared field refutes no lenient claim.
    for finding in found.iter_mut().filter(|finding| *is_mute && finding.example.is_some()) {
        *finding =
            unproven(finding.path.clone(), findings::of_mute_writer(&finding.message, direction));
    }
    found
}

struct Descent<'a, 'w> {
    claim: Claim<'a>,
    direction: Direction,
    search: Search<'a>,
    budget: &'a Budget,
    wording: &'w Budget,
    limit: usize,
    /// The flaws that lead from the root to the subschema being visited.
    trail: Vec<Need<'a>>,
    found: Vec<Finding>,
}

impl<'a> Descent<'a, '_> {
    fn visit(&mut self, sub: Sub<'a>) -> Result<(), Exhausted> {
        self.search.flaws(sub)?.iter().try_for_each(|flaw| self.try_flaw(flaw))
    }

    fn try_flaw(&mut self, flaw: &Need<'a>) -> Result<(), Exhausted> {
        let inner = failed_within(flaw);
        // A break in a recursive schema is reported where it first shows.
        let mut above = self
            .trail
            .iter()
            .filter_map(failed_within)
            .chain([Sub::root(&self.claim.reader.graph)]);
        if above.any(|sub| Some(sub) == inner) {
            return Ok(());
        }
        if self.found.len() >= self.limit {
            return Err(Exhausted);
        }
        self.budget.spend(1 + self.trail.len())?;
        let need = self.trail.iter().rev().fold(flaw.clone(), |inner, outer| around(outer, inner));
        // One hard question must leave room for the easy ones after it.
        let outcome =
            self.budget.share(self.budget.left() / 3, || self.search.find(self.claim.goal(need)));
        match &outcome {
            Ok(Found::Nothing) => return Ok(()),
            Ok(Found::Value(payload)) => self.report(payload),
            Err(Exhausted) if self.budget.left() < MAX_STEPS / 20 => return Err(Exhausted),
            _ => {}
        }

        let before = self.found.len();
        self.trail.push(flaw.clone());
        match flaw {
            Need::NoBranch { union, .. } => {
                let branches = self.search.meant_and_failed(*union)?;
                branches.iter().try_for_each(|branch| self.try_flaw(branch))?;
            }
            _ => inner.map_or(Ok(()), |inner| self.visit(inner))?,
        }
        if !matches!(outcome, Ok(Found::Value(_))) && self.found.len() == before {
            let path = self.trail.iter().map(path_of).collect();
            if self.found.iter().all(|known| known.path != path) {
                self.found.push(unproven(
                    path,
                    findings::undecided(flaw, self.direction, outcome.is_err()),
                ));
            }
        }
        self.trail.pop();
        Ok(())
    }

    /// Adds a finding for each break that the payload shows and that is not known yet.
    fn report(&mut self, payload: &str) {
        let Some(example) = Example::confirmed(self.claim, payload, self.wording) else { return };
        for reason in example.reasons() {
            let (path, message) = findings::describe(&example, &reason, self.direction);
            if self.found.iter().all(|known| (&known.path, &known.message) != (&path, &message)) {
                let (rule, example) =
                    (FindingRule::PayloadRejected, Some(example.lifelike(&reason)));
                self.found.push(Finding {
                    rule,
                    path,
                    message,
                    example,
                    against: 0,
                    waivable: false,
                });
            }
        }
    }
}

/// The subschema further down whose failure makes this flaw.
fn failed_within<'a>(flaw: &Need<'a>) -> Option<Sub<'a>> {
    match flaw {
        Need::Fail(sub) => Some(*sub),
        Need::All(needs) => failed_within(needs.last()?),
        Need::Member(_, need) | Need::SomeMember(_, need) => failed_within(need),
        Need::Element(_, need) | Need::SomeElement(_, need) => failed_within(need),
        _ => None,
    }
}

/// The flaw, with one way for that subschema to fail in place of all of them.
fn around<'a>(flaw: &Need<'a>, way: Need<'a>) -> Need<'a> {
    match flaw {
        Need::Fail(_) => way,
        Need::All(needs) => {
            let (last, given) = needs.split_last().expect("a flaw is not empty");
            Need::all(given.iter().cloned().chain([around(last, way)]))
        }
        Need::Member(key, _) => Need::Member(key.clone(), Rc::new(way)),
        Need::SomeMember(keys, _) => Need::SomeMember(*keys, Rc::new(way)),
        Need::Element(at, _) => Need::Element(*at, Rc::new(way)),
        Need::SomeElement(indexes, _) => Need::SomeElement(*indexes, Rc::new(way)),
        union => Need::all([union.clone(), way]),
    }
}

fn path_of(flaw: &Need<'_>) -> String {
    match flaw {
        Need::All(needs) => needs.last().map(path_of).unwrap_or_default(),
        Need::Member(key, _) | Need::Lacks(key) => pointer_to(key),
        Need::Element(at, _) => format!("/{at}"),
        Need::SomeMember(..) | Need::SomeElement(..) => "/*".to_owned(),
        _ => String::new(),
    }
}
