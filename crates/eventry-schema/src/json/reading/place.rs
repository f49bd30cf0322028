use std::collections::BTreeSet;

use super::Case;
use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph, Id},
};

/// A position in a payload, as the subschemas that its parent gives it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// The value here is valid under each of these.
    pub applied: BTreeSet<Id>,
    /// These only declare names: they are under `if`, `not` or `contains`, or may not apply.
    pub mentioned: BTreeSet<Id>,
}

/// One way for a choice to fall: the subschemas that it then applies.
pub type Way = Vec<Id>;

impl Place {
    pub fn root() -> Self {
        Self::of(Graph::ROOT)
    }

    pub fn of(id: Id) -> Self {
        Self { applied: [id].into(), mentioned: BTreeSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.applied.is_empty() && self.mentioned.is_empty()
    }

    /// The same place without bare references, so that all uses of a definition are one place.
    pub fn through_references(&self, graph: &Graph) -> Self {
        let targets = |ids: &BTreeSet<Id>| ids.iter().map(|id| graph.target(*id)).collect();
        Self { applied: targets(&self.applied), mentioned: targets(&self.mentioned) }
    }

    /// What holds here however the choices fall: all of them are left open.
    pub fn merged<'g>(&self, graph: &'g Graph, budget: &Budget) -> Result<Case<'g>, Exhausted> {
        Ok(self.cases(graph, budget, 1, |_| Ok(None))?.remove(0))
    }

    /// The outcomes of the choices here. `settle` gives the ways in which a choice can fall, or
    /// `None` to leave it open. A choice that would make more than `max` cases stays open too.
    pub fn cases<'g>(
        &self,
        graph: &'g Graph,
        budget: &Budget,
        max: usize,
        mut settle: impl FnMut(&Choice) -> Result<Option<Vec<Way>>, Exhausted>,
    ) -> Result<Vec<Case<'g>>, Exhausted> {
        let mut first = Unsettled { case: Case::new(graph), choices: Vec::new() };
        first.case.mention(self.mentioned.iter().copied(), budget)?;
        first.apply(self.applied.iter().copied(), budget)?;

        let (mut unsettled, mut cases) = (vec![first], Vec::new());
        while let Some(mut next) = unsettled.pop() {
            let Some(choice) = next.choices.pop() else {
                cases.push(next.case);
                continue;
            };
            let room = max.saturating_sub(cases.len() + unsettled.len());
            let Some(ways) = settle(choice)?.filter(|ways| ways.len() <= room) else {
                next.case.open.push(choice);
                next.case.mention(choice.subschemas(), budget)?;
                unsettled.push(next);
                continue;
            };
            let copies = ways.len().saturating_sub(1);
            budget.spend(copies * (next.case.applied.len() + next.case.mentioned.len()))?;
            let forks = std::iter::repeat_n(next, ways.len());
            for (way, mut fork) in ways.into_iter().rev().zip(forks) {
                if let Choice::If(rule) = choice {
                    fork.case.mention([rule.condition], budget)?;
                }
                fork.apply(way, budget)?;
                unsettled.push(fork);
            }
        }
        Ok(cases)
    }
}

/// A case with choices still to settle.
#[derive(Clone)]
struct Unsettled<'g> {
    case: Case<'g>,
    choices: Vec<&'g Choice>,
}

impl Unsettled<'_> {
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
