//! The alternatives at a place, one for each branch of its unions, and how two schemas' pair up.

use crate::schema::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph, Types},
    reading::{Case, Outline, Place, Way},
};

const MAX_VARIANTS: usize = 4096;

pub struct Variant<'g> {
    pub case: Case<'g>,
    pub outline: Outline<'g>,
}

pub struct Variants<'g>(pub Vec<Variant<'g>>);

impl<'g> Variants<'g> {
    pub fn at(place: &Place, graph: &'g Graph, budget: &Budget) -> Result<Self, Exhausted> {
        let cases = place.cases(graph, budget, MAX_VARIANTS, |choice| {
            Ok(match choice {
                Choice::AnyOf(branches) | Choice::OneOf(branches) => {
                    Some(branches.iter().map(|id| Way::applying(vec![*id])).collect())
                }
                Choice::If(_) => None,
            })
        })?;
        let variant = |case| Ok(Variant { outline: Outline::of(&case, budget)?, case });
        cases.into_iter().map(variant).collect::<Result<_, _>>().map(Self)
    }

    pub fn types(&self) -> Types {
        self.0.iter().map(|variant| variant.outline.types).collect()
    }

    pub fn of_type(&self, types: Types) -> impl Iterator<Item = &Variant<'g>> {
        self.0.iter().filter(move |variant| variant.outline.types.overlaps(types))
    }

    /// The variants that may stand for one of another schema: those that do not clash with it, or
    /// else the only one of its type.
    pub fn counterparts(
        &self,
        other: &Variant<'g>,
        budget: &Budget,
    ) -> Result<Vec<&Case<'g>>, Exhausted> {
        let same_type: Vec<_> = self.of_type(other.outline.types).collect();
        let mut found = Vec::new();
        for variant in &same_type {
            if same_type.len() == 1 || !variant.outline.clashes(&other.outline, budget)? {
                found.push(&variant.case);
            }
        }
        Ok(found)
    }
}
