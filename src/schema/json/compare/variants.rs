//! The alternatives at a place, one for each branch of its unions, and how two schemas' pair up.

use crate::schema::json::{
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
    pub fn at(place: &Place, graph: &'g Graph, budget: &Budget) -> Result<Self, Exhausted> {
        let cases = place.cases(graph, budget, MAX_VARIANTS, |choice| {
            Ok(match choice {
                Choice::AnyOf(branches) | Choice::OneOf(branches) => {
                    Some(branches.iter().map(|id| vec![*id]).collect())
                }
                Choice::If(_) => None,
            })
        })?;
        let outlines = cases.iter().map(|case| Outline::of(case, budget));
        Ok(Self { union: Union::new(outlines.collect::<Result<_, _>>()?), cases })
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

    /// The variants that may stand for one of another schema: those that do not clash with it, or
    /// else the only one of its type.
    pub fn counterparts(
        &self,
        other: &Variant<'_, 'g>,
        budget: &Budget,
    ) -> Result<Vec<&Case<'g>>, Exhausted> {
        if let [only] = &Vec::from_iter(self.of_type(other.outline.types).take(2))[..] {
            return Ok(vec![only.case]);
        }
        let mut found = Vec::new();
        for at in self.union.like(other.outline) {
            if !self.union.outlines[at].clashes(other.outline, budget)? {
                found.push(&self.cases[at]);
            }
        }
        Ok(found)
    }
}
