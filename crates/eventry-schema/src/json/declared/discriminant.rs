//! Tells the branches of a union apart without a search: by type, or by a tag.

use serde_json::Value;

use super::{Case, Position};
use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Graph, Id, Types},
    number::equals,
};

/// What tells a branch of a union from the others: its types and its tags.
pub struct Discriminant<'g> {
    pub types: Types,
    /// The keys that `const` or `enum` restricts, with their values.
    pub tags: Vec<(&'g str, &'g [Value])>,
}

impl<'g> Discriminant<'g> {
    pub fn of(case: &Case<'g>, budget: &Budget) -> Result<Self, Exhausted> {
        let graph = case.graph;
        let steps = case.applied().map(|schema| {
            let listed = schema.listed_values().map_or(0, <[_]>::len);
            1 + schema.properties.len() / 4 + listed / 16
        });
        budget.spend(steps.sum())?;
        let tags = case.applied().flat_map(|schema| &schema.properties).filter_map(|(key, id)| {
            let values = graph[*id].listed_values();
            Some((key.as_str(), values.or_else(|| graph[graph.target(*id)].listed_values())?))
        });
        Ok(Self { types: case.types(), tags: tags.collect() })
    }

    pub fn of_each(graph: &'g Graph, ids: &[Id], budget: &Budget) -> Result<Vec<Self>, Exhausted> {
        ids.iter().map(|id| Self::of(&Position::of(*id).merged(graph, budget)?, budget)).collect()
    }

    pub fn tag(&self, key: &str) -> Option<&'g [Value]> {
        let lists = self.tags.iter().filter(|(own, _)| *own == key).map(|(_, values)| *values);
        lists.min_by_key(|values| values.len())
    }

    /// Whether the two describe different things: no type, or no value of some tag, in common.
    pub fn clashes(&self, other: &Self, budget: &Budget) -> Result<bool, Exhausted> {
        if !self.types.overlaps(other.types) {
            return Ok(true);
        }
        budget.spend(1 + self.tags.len() * other.tags.len() / 16)?;
        for (key, ours) in &self.tags {
            for (_, theirs) in other.tags.iter().filter(|(other_key, _)| other_key == key) {
                if ours.first().is_some_and(|first| theirs.first() == Some(first)) {
                    continue;
                }
                budget.spend(ours.len() * theirs.len() / 16)?;
                if !ours.iter().any(|our| theirs.iter().any(|their| equals(&our, their))) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// The non-empty sets of `anyOf` branches in which no two clash, or `None` if there are over `max`.
pub fn compatible_sets(
    graph: &Graph,
    branches: &[Id],
    max: usize,
    budget: &Budget,
) -> Result<Option<Vec<Vec<Id>>>, Exhausted> {
    if branches.len() > max {
        return Ok(None);
    }
    let discriminants = Discriminant::of_each(graph, branches, budget)?;
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for (index, discriminant) in discriminants.iter().enumerate() {
        let earlier =
            discriminants[..index].iter().map(|other| discriminant.clashes(other, budget));
        let clashes = earlier.collect::<Result<Vec<_>, _>>()?;
        let joinable = sets.iter().filter(|set| !set.iter().any(|member| clashes[*member]));
        let grown: Vec<_> = joinable.map(|set| [set, &[index][..]].concat()).collect();
        sets.push(vec![index]);
        sets.extend(grown);
        if sets.len() > max {
            return Ok(None);
        }
    }
    Ok(Some(sets.iter().map(|set| set.iter().map(|index| branches[*index]).collect()).collect()))
}
