//! Expands a position into its cases.

use super::{Case, Position};
use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph, Id},
};

/// One way to decide a choice, given as the subschemas that then apply.
pub type Selection = Vec<Id>;

impl Position {
    /// The one case in which all choices are left undecided, which is what holds for every value
    /// here.
    pub fn merged<'g>(&self, graph: &'g Graph, budget: &Budget) -> Result<Case<'g>, Exhausted> {
        Ok(self.cases(graph, budget, 1, |_| Ok(None))?.remove(0))
    }

    /// The cases at this position. `decide` gives the possible selections for a choice, or `None`
    /// to leave it undecided. A choice that would make more than `max` cases stays undecided too.
    pub fn cases<'g>(
        &self,
        graph: &'g Graph,
        budget: &Budget,
        max: usize,
        mut decide: impl FnMut(&Choice) -> Result<Option<Vec<Selection>>, Exhausted>,
    ) -> Result<Vec<Case<'g>>, Exhausted> {
        let mut first = PartialCase { case: Case::new(graph), choices: Vec::new() };
        first.case.mention(self.mentioned.iter().copied(), budget)?;
        first.apply(self.applied.iter().copied(), budget)?;

        let (mut partial, mut cases) = (vec![first], Vec::new());
        while let Some(mut next) = partial.pop() {
            let Some(choice) = next.choices.pop() else {
                cases.push(next.case);
                continue;
            };
            let room = max.saturating_sub(cases.len() + partial.len());
            let Some(selections) = decide(choice)?.filter(|selections| selections.len() <= room)
            else {
                next.case.undecided.push(choice);
                next.case.mention(choice.subschemas(), budget)?;
                partial.push(next);
                continue;
            };
            let copies = selections.len().saturating_sub(1);
            budget.spend(copies * (next.case.applied.len() + next.case.mentioned.len()))?;
            let forks = std::iter::repeat_n(next, selections.len());
            for (selection, mut fork) in selections.into_iter().rev().zip(forks) {
                if let Choice::If(conditional) = choice {
                    fork.case.mention([conditional.condition], budget)?;
                }
                fork.apply(selection, budget)?;
                partial.push(fork);
            }
        }
        Ok(cases)
    }
}

/// A case with choices that are still to be decided.
#[derive(Clone)]
struct PartialCase<'g> {
    case: Case<'g>,
    choices: Vec<&'g Choice>,
}

impl PartialCase<'_> {
    fn apply(
        &mut self,
        ids: impl IntoIterator<Item = Id>,
        budget: &Budget,
    ) -> Result<(), Exhausted> {
        let mut pending = Vec::from_iter(ids);
        while let Some(id) = pending.pop() {
            budget.spend(1)?;
            if self.case.applied.insert(id) {
                let schema = &self.case.graph[id];
                pending.extend(&schema.all_of);
                self.choices.extend(&schema.choices);
                self.case.mention(schema.not, budget)?;
            }
        }
        Ok(())
    }
}
