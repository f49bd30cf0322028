//! Whether a reader accepts all that a writer sends: the evident proof first, and then the search.

use crate::{
    Policy,
    json::{
        JsonSchema,
        budget::{Budget, Exhausted},
        evident,
        graph::Graph,
        reading::Place,
        search::{Found, Goal, Need, Search, Sub},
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
pub struct Doubt<'a> {
    /// The claim as it was searched, which is the strict one if the writer is mute.
    pub claim: Claim<'a>,
    pub outcome: Result<Found, Exhausted>,
    /// Whether the claim was lenient, and each payload of the writer's has an undeclared field.
    pub is_mute: bool,
}

impl<'a> Claim<'a> {
    pub fn is_evident(self, budget: &Budget) -> bool {
        let [reader, writer] = [self.reader, self.writer].map(|it| (&it.graph, Graph::ROOT));
        let reads = || evident::reads(reader, writer, self.policy, budget);
        budget.share(budget.left() / 4, reads) == Ok(true)
    }

    pub fn prove(self, budget: &Budget) -> Result<(), Doubt<'a>> {
        if self.is_evident(budget) {
            return Ok(());
        }
        let mut search = Search::new(&self.writer.graph, budget);
        let outcome = search.find(self.goal(Need::Fail(Sub::root(&self.reader.graph))));
        if outcome != Ok(Found::Nothing) {
            return Err(Doubt { claim: self, outcome, is_mute: false });
        }
        // A writer that the declared reading leaves with nothing to send would pass any reader.
        let is_mute = self.policy == Policy::Lenient
            && budget.share(budget.left() / 8, || search.find(self.goal(Need::ANYTHING)))
                == Ok(Found::Nothing);
        if !is_mute {
            return Ok(());
        }
        let strict = Self { policy: Policy::Strict, ..self };
        strict.prove(budget).map_err(|doubt| Doubt { is_mute, ..doubt })
    }

    /// A payload that the writer sends and that meets the need.
    pub fn goal(self, need: Need<'a>) -> Goal<'a> {
        match self.policy {
            Policy::Lenient => Goal { sent: Place::root(), needs: vec![need] },
            Policy::Strict => Goal {
                sent: Place::default(),
                needs: vec![Need::Pass(Sub::root(&self.writer.graph)), need],
            },
        }
    }
}
