//! The keywords that apply other subschemas to the same value: `allOf`, unions, `if` and `not`.

use std::{borrow::Cow, collections::BTreeSet};

use jsonschema::json::{Node as _, Object as _};

use super::{
    fault::{Fault, Report, Stop},
    judge::Judge,
};
use crate::json::{
    Node,
    budget::Exhausted,
    document::bytes_of,
    graph::{Choice, Id, Subschema, TagIndex},
};

const STEPS_PER_EVALUATOR: usize = 8;

impl<'g> Judge<'g> {
    pub(super) fn in_place_faults(
        &self,
        id: Id,
        value: Node<'_>,
        report: &mut impl Report,
    ) -> Result<(), Stop> {
        let schema = &self.graph[id];
        for &id in self.all_of(id, value)?.iter() {
            if !self.holds(id, value)? {
                report(Fault::InPlace(id))?;
            }
        }
        for choice in &schema.choices {
            self.choice_fault(choice, value)?.map_or(Ok(()), &mut *report)?;
        }
        match schema.not {
            Some(id) if self.holds(id, value)? => report(Fault::Not),
            _ => Ok(()),
        }
    }

    /// The branches of an `allOf`, without the rules that are for other tags than the value's.
    #[inline]
    fn all_of(&self, id: Id, value: Node<'_>) -> Result<Cow<'g, [Id]>, Exhausted> {
        let graph = self.graph;
        let due =
            graph.plan(id).rules.as_deref().map_or(Ok(None), |index| self.by_tag(index, value))?;
        Ok(due.map_or(Cow::Borrowed(&graph[id].all_of[..]), Cow::Owned))
    }

    pub fn choice_fault<'c>(
        &self,
        choice: &'c Choice,
        value: Node<'_>,
    ) -> Result<Option<Fault<'c>>, Exhausted> {
        let (keyword, branches, worth_finding) = match choice {
            Choice::AnyOf(branches) => ("anyOf", branches, 1),
            Choice::OneOf(branches) => ("oneOf", branches, 2),
            Choice::If(rule) => {
                let due =
                    if self.holds(rule.condition, value)? { rule.then } else { rule.otherwise };
                let Some(due) = due else { return Ok(None) };
                return Ok((!self.holds(due, value)?).then_some(Fault::InPlace(due)));
            }
        };
        Ok(match self.count_passed(branches, value, worth_finding, drop)? {
            0 => Some(Fault::NoBranch { keyword, branches }),
            1 => None,
            _ => Some(Fault::SeveralBranches),
        })
    }

    /// The first `max` of the branches that the value passes.
    pub fn passed(&self, ids: &[Id], value: Node<'_>, max: usize) -> Result<Vec<Id>, Exhausted> {
        let mut passed = Vec::new();
        self.count_passed(ids, value, max, |id| passed.push(id)).map(|_| passed)
    }

    fn count_passed(
        &self,
        branches: &[Id],
        value: Node<'_>,
        max: usize,
        mut take: impl FnMut(Id),
    ) -> Result<usize, Exhausted> {
        let candidates = self.candidates(branches, value)?;
        let mut count = 0;
        for &id in candidates.as_deref().unwrap_or(branches) {
            if count == max {
                break;
            }
            if self.holds(id, value)? {
                take(id);
                count += 1;
            }
        }
        Ok(count)
    }

    /// The branches that the value's tag leaves, if the union has tags and the value has one.
    #[inline]
    pub(super) fn candidates(
        &self,
        branches: &[Id],
        value: Node<'_>,
    ) -> Result<Option<Vec<Id>>, Exhausted> {
        let index = branches.first().and_then(|first| self.graph.plan(*first).union.as_deref());
        let index = index.filter(|index| *index.branches == *branches);
        index.map_or(Ok(None), |index| self.by_tag(index, value))
    }

    fn by_tag(&self, index: &TagIndex, value: Node<'_>) -> Result<Option<Vec<Id>>, Exhausted> {
        let branches = &index.branches;
        let tag = match (&index.key, value.as_object()) {
            (None, _) => Some(value),
            (Some(key), Some(object)) => {
                self.pay_for_walk(value)?;
                self.budget.spend(object.len())?;
                object.get(key)
            }
            (Some(_), None) => None,
        };
        let Some(tag) = tag.filter(|tag| tag.container_identity().is_none()) else {
            return Ok(None);
        };
        let mut positions = [index.tagged.near(&tag), &index.untagged].concat();
        self.budget.spend(8 + bytes_of(tag).len() + positions.len() + branches.len() / 64)?;
        positions.sort();
        positions.dedup();
        Ok(Some(positions.into_iter().map(|position| branches[position]).collect()))
    }

    /// The subschemas below `id` that spare a member or element its `unevaluated` keyword.
    pub(super) fn evaluators(
        &self,
        id: Id,
        value: Node<'_>,
    ) -> Result<Vec<&'g Subschema>, Exhausted> {
        let (mut pending, mut found) = (vec![id], BTreeSet::new());
        while let Some(next) = pending.pop() {
            self.budget.spend(STEPS_PER_EVALUATOR)?;
            if !found.insert(next) {
                continue;
            }
            pending.extend_from_slice(&self.all_of(next, value)?);
            for choice in &self.graph[next].choices {
                match choice {
                    Choice::AnyOf(branches) | Choice::OneOf(branches) => {
                        self.count_passed(branches, value, usize::MAX, |id| pending.push(id))?;
                    }
                    Choice::If(rule) if self.holds(rule.condition, value)? => {
                        pending.extend(rule.then.into_iter().chain([rule.condition]));
                    }
                    Choice::If(rule) => pending.extend(rule.otherwise),
                }
            }
        }
        Ok(found.into_iter().filter(|other| *other != id).map(|id| &self.graph[id]).collect())
    }
}
