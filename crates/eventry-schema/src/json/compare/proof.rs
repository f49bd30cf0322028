//! Proves a claim: structurally if that is possible, and otherwise by the search.

use crate::{
    Direction, Policy,
    json::{
        JsonSchema,
        budget::{Budget, Exhausted},
        declared::Position,
        graph::Graph,
        search::{Constraint, Found, Goal, SchemaRef, Search},
        structural,
    },
};

/// The claim that the reader accepts all that the writer sends.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub reader: &'a JsonSchema,
    pub writer: &'a JsonSchema,
    pub policy: Policy,
}

/// Why a claim is not proved.
pub struct FailedProof<'a> {
    /// The claim as it was searched, which is the strict one if the lenient one is vacuous.
    pub claim: Claim<'a>,
    pub outcome: Result<Found, Exhausted>,
    /// Whether the claim was lenient and holds only because the writer sends nothing: each of its
    /// valid payloads has an undeclared field.
    pub is_vacuous: bool,
}

impl Direction {
    /// The claim that compatibility in this direction makes about two schemas.
    pub(super) fn claim<'a>(
        self,
        later: &'a JsonSchema,
        earlier: &'a JsonSchema,
        policy: Policy,
    ) -> Claim<'a> {
        let (writer, reader) = self.writer_and_reader(later, earlier);
        Claim { reader, writer, policy }
    }
}

impl<'a> Claim<'a> {
    pub fn holds_structurally(self, budget: &Budget) -> bool {
        let [reader, writer] =
            [self.reader, self.writer].map(|schema| (&schema.graph, Graph::ROOT));
        let reads = || structural::accepts_all(reader, writer, self.policy, budget);
        budget.share(budget.left() / 4, reads) == Ok(true)
    }

    pub fn prove(self, budget: &Budget) -> Result<(), FailedProof<'a>> {
        if self.holds_structurally(budget) {
            return Ok(());
        }
        let mut search = Search::new(&self.writer.graph, budget);
        let outcome = search.find(self.goal(Constraint::Fail(SchemaRef::root(&self.reader.graph))));
        if outcome != Ok(Found::Nothing) {
            return Err(FailedProof { claim: self, outcome, is_vacuous: false });
        }
        // A writer with no valid payload of declared fields alone would pass any reader, so it is
        // held to the strict claim.
        let is_vacuous = self.policy == Policy::Lenient
            && budget.share(budget.left() / 8, || search.find(self.goal(Constraint::ANYTHING)))
                == Ok(Found::Nothing);
        if !is_vacuous {
            return Ok(());
        }
        let strict = Self { policy: Policy::Strict, ..self };
        strict.prove(budget).map_err(|failed_proof| FailedProof { is_vacuous, ..failed_proof })
    }

    /// The goal of finding a payload that the writer sends and that meets the constraint.
    pub fn goal(self, constraint: Constraint<'a>) -> Goal<'a> {
        match self.policy {
            Policy::Lenient => Goal { position: Position::root(), constraints: vec![constraint] },
            Policy::Strict => Goal {
                position: Position::default(),
                constraints: vec![
                    Constraint::Pass(SchemaRef::root(&self.writer.graph)),
                    constraint,
                ],
            },
        }
    }
}
