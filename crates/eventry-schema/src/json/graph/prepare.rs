//! Works out the validation plan of each subschema.

use std::sync::Arc;

use super::{
    Choice, Graph, Id, Subschema, TagIndex, Types, ValidationPlan, members::PropertyTable,
};
use crate::json::pattern::Pattern;

impl Graph {
    /// Makes the graph ready to check values. It must have no cycle that stays on one value.
    pub fn prepare(&mut self) {
        self.plans = self.ids().map(|id| ValidationPlan::of(self, id)).collect();
        for (at, schema) in self.subschemas.iter().enumerate() {
            self.plans[at].rules = TagIndex::of_rules(self, &schema.all_of).map(Box::new);
            schema.assertions.iter().for_each(|assertion| assertion.prepare());
            for choice in &schema.choices {
                if let Choice::AnyOf(branches) | Choice::OneOf(branches) = choice
                    && let Some(index) = TagIndex::of_union(self, branches)
                {
                    self.plans[branches[0].0].union = Some(Box::new(index));
                }
            }
        }
    }

    #[inline]
    pub fn plan(&self, id: Id) -> &ValidationPlan {
        &self.plans[id.0]
    }
}

impl ValidationPlan {
    fn of(graph: &Graph, id: Id) -> Self {
        let (schema, target) = (&graph[id], graph.target(id));
        let Subschema { properties, required, .. } = schema;
        let for_any_key =
            [schema.additional_properties, schema.unevaluated_properties, schema.property_names];
        let constrains_members = properties.len() + schema.pattern_properties.len() > 0
            || for_any_key.iter().any(Option::is_some);
        Self {
            target,
            types: graph[target].types,
            is_type_only: graph[target].all_of.is_empty()
                && graph[target].has_only_types_and_all_of(),
            looks_at_members: constrains_members || !required.is_empty(),
            only_requires_one_key: !constrains_members && required.len() == 1,
            looks_at_elements: schema.item(0).or(schema.unevaluated_items).is_some()
                || schema.contains.is_some(),
            applies_in_place: schema.in_place().next().is_some(),
            members: PropertyTable::of(schema),
            name_pattern: schema.property_names.and_then(|names| sufficient_pattern(graph, names)),
            union: None,
            rules: None,
        }
    }
}

/// The pattern that is all that a subschema, or the first branch of its `anyOf`, asks of a string.
fn sufficient_pattern(graph: &Graph, id: Id) -> Option<Arc<Pattern>> {
    let schema = &graph[graph.target(id)];
    if !schema.types.includes(Types::STRING) || !schema.all_of.is_empty() || schema.not.is_some() {
        return None;
    }
    match (&schema.assertions[..], &schema.choices[..]) {
        ([only], []) => only.pattern().cloned(),
        ([], [Choice::AnyOf(branches)]) => sufficient_pattern(graph, *branches.first()?),
        _ => None,
    }
}
