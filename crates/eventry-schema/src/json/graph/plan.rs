//! What is worked out once about each subschema, so that checking a value against it is quick.

use std::sync::Arc;

use super::{Choice, Graph, Id, Subschema, Types, members::Members, tags::TagIndex};
use crate::json::pattern::Pattern;

pub struct Plan {
    /// The [`Graph::target`], and the types that it admits.
    pub target: Id,
    pub types: Types,
    /// The target asks for nothing but a type.
    pub is_type_only: bool,
    pub looks_at_members: bool,
    pub looks_at_elements: bool,
    pub applies_in_place: bool,
    pub members: Members,
    /// A key that matches this passes its `propertyNames`, which saves making a value of the key.
    pub name_pattern: Option<Arc<Pattern>>,
    /// The index of the union whose first branch it is.
    pub union: Option<Box<TagIndex>>,
    /// The index of its `allOf`, if that has many rules that each apply to some tags.
    pub rules: Option<Box<TagIndex>>,
}

impl Graph {
    /// Makes the graph ready to check values. It must have no cycle that stays on one value.
    pub fn prepare(&mut self) {
        self.plans = self.ids().map(|id| Plan::of(self, id)).collect();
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
    pub fn plan(&self, id: Id) -> &Plan {
        &self.plans[id.0]
    }
}

impl Plan {
    fn of(graph: &Graph, id: Id) -> Self {
        let (schema, target) = (&graph[id], graph.target(id));
        let Subschema { properties, required, .. } = schema;
        Self {
            target,
            types: graph[target].types,
            is_type_only: graph[target].all_of.is_empty()
                && graph[target].has_only_types_and_all_of(),
            looks_at_members: properties.len() + required.len() + schema.pattern_properties.len()
                > 0
                || schema
                    .additional_properties
                    .or(schema.unevaluated_properties)
                    .or(schema.property_names)
                    .is_some(),
            looks_at_elements: schema.item(0).or(schema.unevaluated_items).is_some()
                || schema.contains.is_some(),
            applies_in_place: schema.in_place().next().is_some(),
            members: Members::of(schema),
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
