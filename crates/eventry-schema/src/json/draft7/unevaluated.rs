//! What `unevaluatedProperties` and `unevaluatedItems` leave alone, worked out ahead of any value.

use indexmap::IndexSet;

use crate::json::{
    graph::{Choice, Graph, Id, Subschema},
    pattern::is_portable,
};

/// Keeps the work, and the names that are written twice, in proportion to the schema.
const MAX_SIZE: usize = 2000;

/// A subschema and all that may evaluate a part of the same value.
pub struct Evaluators<'g> {
    /// The subschema itself comes first.
    all: Vec<&'g Subschema>,
}

impl<'g> Evaluators<'g> {
    /// Collects the evaluators of a subschema, or returns `None` if they are too many.
    pub fn of(graph: &'g Graph, id: Id) -> Option<Self> {
        let (mut found, mut all, mut size) = (IndexSet::from([id]), Vec::new(), 0);
        while let Some(&next) = found.get_index(all.len()) {
            let schema = &graph[next];
            size += schema.size();
            if size > MAX_SIZE {
                return None;
            }
            found.extend(&schema.all_of);
            found.extend(schema.choices.iter().flat_map(Choice::subschemas));
            all.push(schema);
        }
        Some(Self { all })
    }

    /// Whether the same parts are evaluated whatever the value holds.
    pub fn are_fixed(&self) -> bool {
        self.all.iter().all(|schema| schema.choices.is_empty() && schema.contains.is_none())
    }

    /// The names and the patterns that may be evaluated, or `None` if any member may be.
    pub fn members(&self) -> Option<(IndexSet<&'g str>, IndexSet<&'g str>)> {
        let names = self.all.iter().flat_map(|schema| schema.properties.keys());
        let patterns = self.all.iter().flat_map(|schema| &schema.pattern_properties);
        let patterns: IndexSet<_> = patterns.map(|(pattern, _)| pattern.text()).collect();
        let takes_any = self.all.iter().any(|schema| schema.additional_properties.is_some())
            || self.all[1..].iter().any(|schema| schema.unevaluated_properties.is_some())
            || !patterns.iter().copied().all(is_portable);
        (!takes_any).then(|| (names.map(String::as_str).collect(), patterns))
    }

    /// How many leading elements may be evaluated, or `None` if any element may be.
    pub fn elements(&self) -> Option<usize> {
        let takes_any =
            self.all.iter().any(|schema| schema.items.is_some() || schema.contains.is_some())
                || self.all[1..].iter().any(|schema| schema.unevaluated_items.is_some());
        self.all.iter().map(|schema| schema.prefix_items.len()).max().filter(|_| !takes_any)
    }
}
