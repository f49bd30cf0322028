//! Conditionals that only test a tag. They are a union written another way, so fields are compared
//! one tag value at a time.

use indexmap::IndexSet;
use serde_json::Value;

use crate::json::{
    budget::{Budget, Exhausted},
    declared::{Discriminant, Position},
    graph::{Choice, Graph},
    number::equals,
};

/// A switch with more values is not split into arms. Each of its conditionals is then compared only
/// with those of the other schema that have the same condition.
const MAX_VALUES: usize = 64;

/// A tag, and the values that conditionals of either schema test it for.
pub struct TagSwitch<'g> {
    pub key: &'g str,
    values: IndexSet<&'g Value>,
}

/// The payloads whose tag has one of the values of a [`TagSwitch`] or, with `None`, any other
/// value.
#[derive(Clone, Copy)]
pub struct SwitchArm<'d, 'g> {
    pub switch: &'d TagSwitch<'g>,
    value: Option<&'g Value>,
}

impl<'g> TagSwitch<'g> {
    pub fn at(
        sides: [(&Position, &'g Graph); 2],
        budget: &Budget,
    ) -> Result<Option<Self>, Exhausted> {
        let mut tests = Vec::new();
        for (position, graph) in sides {
            for choice in position.merged(graph, budget)?.all().flat_map(|schema| &schema.choices) {
                if let Choice::If(conditional) = choice {
                    tests.extend(graph.tag_test(conditional.condition));
                }
            }
        }
        let Some(&(key, _)) = tests.first() else { return Ok(None) };
        let of_key = tests.iter().filter(|(tested, _)| *tested == key);
        let values: IndexSet<_> = of_key.flat_map(|(_, values)| *values).collect();
        Ok((values.len() <= MAX_VALUES).then_some(Self { key, values }))
    }

    pub fn arms(&self) -> impl Iterator<Item = SwitchArm<'_, 'g>> {
        let values = self.values.iter().copied().map(Some).chain([None]);
        values.map(|value| SwitchArm { switch: self, value })
    }
}

impl SwitchArm<'_, '_> {
    pub fn is_among(self, values: &[Value]) -> bool {
        self.value.is_some_and(|value| values.iter().any(|listed| equals(&listed, value)))
    }

    /// Whether a variant has payloads in this arm.
    pub fn reaches(self, variant: &Discriminant<'_>) -> bool {
        variant.tag(self.switch.key).is_none_or(|own| match self.value {
            Some(_) => self.is_among(own),
            None => own
                .iter()
                .any(|value| !self.switch.values.iter().any(|tested| equals(tested, value))),
        })
    }
}
