//! Conditionals that only test a tag. They are a union written another way, so fields are compared
//! one tag value at a time.

use indexmap::IndexSet;
use serde_json::Value;

use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph},
    number::equals,
    reading::{Outline, Place},
};

/// With more values, each conditional is only compared with its twin.
const MAX_VALUES: usize = 64;

/// A tag, and the values that conditionals of either schema test it for.
pub struct Dispatch<'g> {
    pub key: &'g str,
    values: IndexSet<&'g Value>,
}

/// The payloads whose tag has one of those values or, with `None`, any other.
#[derive(Clone, Copy)]
pub struct Arm<'d, 'g> {
    pub dispatch: &'d Dispatch<'g>,
    value: Option<&'g Value>,
}

impl<'g> Dispatch<'g> {
    pub fn at(sides: [(&Place, &'g Graph); 2], budget: &Budget) -> Result<Option<Self>, Exhausted> {
        let mut tests = Vec::new();
        for (place, graph) in sides {
            for choice in place.merged(graph, budget)?.all().flat_map(|schema| &schema.choices) {
                if let Choice::If(rule) = choice {
                    tests.extend(graph.tag_test(rule.condition));
                }
            }
        }
        let Some(&(key, _)) = tests.first() else { return Ok(None) };
        let values = tests.iter().filter(|test| test.0 == key).flat_map(|test| test.1).collect();
        Ok(Some(Self { key, values }).filter(|dispatch| dispatch.values.len() <= MAX_VALUES))
    }

    pub fn arms(&self) -> impl Iterator<Item = Arm<'_, 'g>> {
        let values = self.values.iter().copied().map(Some).chain([None]);
        values.map(|value| Arm { dispatch: self, value })
    }
}

impl Arm<'_, '_> {
    pub fn is_among(self, values: &[Value]) -> bool {
        self.value.is_some_and(|value| values.iter().any(|listed| equals(&listed, value)))
    }

    /// Whether a variant has payloads in this arm.
    pub fn reaches(self, variant: &Outline<'_>) -> bool {
        variant.tag(self.dispatch.key).is_none_or(|own| match self.value {
            Some(_) => self.is_among(own),
            None => own
                .iter()
                .any(|value| !self.dispatch.values.iter().any(|tested| equals(tested, value))),
        })
    }
}
