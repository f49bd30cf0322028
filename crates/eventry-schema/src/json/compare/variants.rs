//! The alternatives at a place, one for each branch of its unions, and how two schemas' pair up.

use indexmap::IndexSet;

use super::dispatch::Arm;
use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph, Types},
    reading::{Case, Outline, Place, Union},
};

const MAX_VARIANTS: usize = 16_384;

pub struct Variants<'g> {
    cases: Vec<Case<'g>>,
    union: Union<'g>,
}

pub struct Variant<'v, 'g> {
    pub case: &'v Case<'g>,
    outline: &'v Outline<'g>,
}

impl<'g> Variants<'g> {
    /// All the variants, or those of one arm with its conditionals settled.
    pub fn at(
        place: &Place,
        graph: &'g Graph,
        arm: Option<Arm<'_, '_>>,
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        let all = place.cases(graph, budget, MAX_VARIANTS, |choice| {
            Ok(match choice {
                Choice::AnyOf(branches) | Choice::OneOf(branches) => {
                    Some(branches.iter().map(|id| vec![*id]).collect())
                }
                Choice::If(rule) => arm.and_then(|arm| {
                    let (_, values) =
                        graph.tag_test(rule.condition).filter(|it| it.0 == arm.dispatch.key)?;
                    Some(vec![Vec::from_iter(if arm.is_among(values) {
                        rule.then
                    } else {
                        rule.otherwise
                    })])
                }),
            })
        })?;
        let (mut cases, mut outlines) = (Vec::new(), Vec::new());
        for case in all {
            let outline = Outline::of(&case, budget)?;
            if arm.is_none_or(|arm| arm.reaches(&outline)) {
                cases.push(case);
                outlines.push(outline);
            }
        }
        Ok(Self { union: Union::new(outlines), cases })
    }

    pub fn types(&self) -> Types {
        self.union.outlines.iter().map(|outline| outline.types).collect()
    }

    pub fn of_type(&self, types: Types) -> impl Iterator<Item = Variant<'_, 'g>> {
        let all = self
            .cases
            .iter()
            .zip(&self.union.outlines)
            .map(|(case, outline)| Variant { case, outline });
        all.filter(move |variant| variant.outline.types.overlaps(types))
    }

    /// For each value of its tag, the variants that may stand for one of another schema: those that
    /// do not clash with it, or else the only one of its type.
    pub fn counterparts(
        &self,
        other: &Variant<'_, 'g>,
        budget: &Budget,
    ) -> Result<Vec<Vec<&Case<'g>>>, Exhausted> {
        if let [only] = &Vec::from_iter(self.of_type(other.outline.types).take(2))[..] {
            return Ok(vec![vec![only.case]]);
        }
        let groups: IndexSet<Vec<usize>> =
            match self.union.tag.and_then(|tag| other.outline.tag(tag)) {
                Some(tags) => tags
                    .chunks(1)
                    .map(|tag| self.union.branches(Types::NONE, Some(tag)).collect())
                    .collect(),
                None => [(0..self.cases.len()).collect()].into(),
            };
        let mut found = vec![Vec::new(); groups.len()];
        for (group, found) in groups.into_iter().zip(&mut found) {
            for at in group {
                if !self.union.outlines[at].clashes(other.outline, budget)? {
                    found.push(&self.cases[at]);
                }
            }
        }
        Ok(found)
    }
}
