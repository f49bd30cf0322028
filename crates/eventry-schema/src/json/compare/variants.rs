//! The variants at a position, one for each branch of its unions, and how the variants of two
//! schemas pair up.

use indexmap::IndexSet;

use super::switch::SwitchArm;
use crate::json::{
    budget::{Budget, Exhausted},
    declared::{Case, Discriminant, Position, UnionIndex},
    graph::{Choice, Graph, Types},
};

const MAX_VARIANTS: usize = 16_384;

pub struct Variants<'g> {
    cases: Vec<Case<'g>>,
    union: UnionIndex<'g>,
}

pub struct Variant<'v, 'g> {
    pub case: &'v Case<'g>,
    discriminant: &'v Discriminant<'g>,
}

impl<'g> Variants<'g> {
    /// The variants at a position. With an `arm`, only those in that arm, whose conditionals are
    /// then decided.
    pub fn at(
        position: &Position,
        graph: &'g Graph,
        arm: Option<SwitchArm<'_, '_>>,
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        let all = position.cases(graph, budget, MAX_VARIANTS, |choice| {
            Ok(match choice {
                Choice::AnyOf(branches) | Choice::OneOf(branches) => {
                    Some(branches.iter().map(|id| vec![*id]).collect())
                }
                Choice::If(conditional) => arm.and_then(|arm| {
                    let (_, values) = graph
                        .tag_test(conditional.condition)
                        .filter(|(key, _)| *key == arm.switch.key)?;
                    let branch =
                        if arm.is_among(values) { conditional.then } else { conditional.otherwise };
                    Some(vec![Vec::from_iter(branch)])
                }),
            })
        })?;
        let (mut cases, mut discriminants) = (Vec::new(), Vec::new());
        for case in all {
            let discriminant = Discriminant::of(&case, budget)?;
            if arm.is_none_or(|arm| arm.reaches(&discriminant)) {
                cases.push(case);
                discriminants.push(discriminant);
            }
        }
        Ok(Self { union: UnionIndex::new(discriminants), cases })
    }

    pub fn types(&self) -> Types {
        self.union.discriminants.iter().map(|discriminant| discriminant.types).collect()
    }

    pub fn of_type(&self, types: Types) -> impl Iterator<Item = Variant<'_, 'g>> {
        let all = self
            .cases
            .iter()
            .zip(&self.union.discriminants)
            .map(|(case, discriminant)| Variant { case, discriminant });
        all.filter(move |variant| variant.discriminant.types.overlaps(types))
    }

    /// For each tag value of another schema's variant, the variants here that may stand for it: the
    /// only one of its type, or else those that do not clash with it.
    pub fn counterparts(
        &self,
        other: &Variant<'_, 'g>,
        budget: &Budget,
    ) -> Result<Vec<Vec<&Case<'g>>>, Exhausted> {
        if let [only] = &Vec::from_iter(self.of_type(other.discriminant.types).take(2))[..] {
            return Ok(vec![vec![only.case]]);
        }
        let groups: IndexSet<Vec<usize>> =
            match self.union.tag.and_then(|tag| other.discriminant.tag(tag)) {
                Some(tags) => tags
                    .chunks(1)
                    .map(|tag| self.union.branches(Types::NONE, Some(tag)).collect())
                    .collect(),
                None => [(0..self.cases.len()).collect()].into(),
            };
        let mut found = vec![Vec::new(); groups.len()];
        for (group, found) in groups.into_iter().zip(&mut found) {
            for at in group {
                if !self.union.discriminants[at].clashes(other.discriminant, budget)? {
                    found.push(&self.cases[at]);
                }
            }
        }
        Ok(found)
    }
}
