//! One node of the graph.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Annotations, Assertion, Keyword, Types};
use crate::json::pattern::Pattern;

/// A subschema's position in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub usize);

/// One schema object or boolean. The default accepts everything.
#[derive(Default)]
pub struct Subschema {
    /// `false` is the schema with no types.
    pub types: Types,
    /// The assertions, sorted by keyword.
    pub assertions: Vec<Assertion>,

    pub required: IndexSet<String>,
    pub dependent_required: IndexMap<String, Vec<String>>,
    pub properties: IndexMap<String, Id>,
    pub pattern_properties: Vec<(Arc<Pattern>, Id)>,
    pub additional_properties: Option<Id>,
    pub unevaluated_properties: Option<Id>,
    pub property_names: Option<Id>,

    pub prefix_items: Vec<Id>,
    pub items: Option<Id>,
    pub unevaluated_items: Option<Id>,
    pub contains: Option<Contains>,

    /// The `allOf` branches and the targets of references.
    pub all_of: Vec<Id>,
    pub choices: Vec<Choice>,
    pub not: Option<Id>,

    /// The texts of its first few `examples`, and of its `default`.
    pub examples: Vec<String>,
    pub deprecated: bool,
    pub annotations: Option<Box<Annotations>>,
    /// Whether the subschema is written as `true`, `false` or `{}`.
    pub blank: bool,
    /// Whether a reference leads to this subschema. Every cycle passes through such a subschema.
    pub shared: bool,
}

#[derive(Clone, Copy)]
pub struct Contains {
    pub schema: Id,
    pub min: u64,
    pub max: Option<u64>,
}

/// A keyword whose subschemas apply or not, depending on the value.
#[derive(PartialEq, Eq)]
pub enum Choice {
    AnyOf(Vec<Id>),
    OneOf(Vec<Id>),
    /// An `if`, or a dependent schema, whose condition is that its key is present.
    If(Conditional),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Conditional {
    pub condition: Id,
    pub then: Option<Id>,
    pub otherwise: Option<Id>,
}

impl Subschema {
    /// The subschemas that look at the same value as this one.
    pub fn in_place(&self) -> impl Iterator<Item = Id> {
        let chosen = self.choices.iter().flat_map(Choice::subschemas);
        self.all_of.iter().copied().chain(chosen).chain(self.not)
    }

    /// The subschemas that look at the keys, members or elements of the value.
    pub fn children(&self) -> impl Iterator<Item = Id> {
        let single = [
            self.additional_properties,
            self.unevaluated_properties,
            self.property_names,
            self.items,
            self.unevaluated_items,
            self.contains.map(|contains| contains.schema),
        ];
        let by_pattern = self.pattern_properties.iter().map(|(_, id)| id);
        let listed = self.properties.values().chain(by_pattern).chain(&self.prefix_items);
        listed.copied().chain(single.into_iter().flatten())
    }

    /// What `properties` and `patternProperties` give a key.
    pub fn declared_for(&self, key: &str) -> impl Iterator<Item = Id> {
        let matching = self.pattern_properties.iter().filter(|(pattern, _)| pattern.matches(key));
        self.properties.get(key).copied().into_iter().chain(matching.map(|(_, id)| *id))
    }

    /// The keys that the subschema declares by name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let named = self.properties.keys().chain(&self.required);
        named.chain(self.dependency_names()).map(String::as_str)
    }

    pub fn dependency_names(&self) -> impl Iterator<Item = &String> {
        self.dependent_required.iter().flat_map(|(key, names)| names.iter().chain([key]))
    }

    /// What `prefixItems` and `items` give an index.
    pub fn item(&self, index: usize) -> Option<Id> {
        self.prefix_items.get(index).copied().or(self.items)
    }

    pub fn assertion(&self, keyword: Keyword) -> Option<&Assertion> {
        self.assertions.iter().find(|assertion| assertion.keyword == keyword)
    }

    /// The only values that `const` or `enum` admits.
    pub fn listed_values(&self) -> Option<&[serde_json::Value]> {
        self.assertions.iter().find_map(Assertion::listed_values)
    }

    /// Roughly the steps that it takes to read this subschema once.
    pub fn size(&self) -> usize {
        let lists = self.required.len() + self.properties.len() + self.pattern_properties.len();
        let dependents: usize = self.dependent_required.values().map(|names| names.len() + 1).sum();
        let applicators = self.prefix_items.len() + self.in_place().count();
        1 + lists + dependents + applicators + self.listed_values().map_or(0, <[_]>::len)
    }

    pub(super) fn is_only_all_of(&self) -> bool {
        self.types == Types::ANY && self.has_only_types_and_all_of()
    }

    pub(super) fn has_only_types_and_all_of(&self) -> bool {
        self.assertions.is_empty()
            && self.required.is_empty()
            && self.dependent_required.is_empty()
            && self.choices.is_empty()
            && self.not.is_none()
            && self.children().next().is_none()
    }
}

impl Choice {
    pub fn subschemas(&self) -> impl Iterator<Item = Id> + Clone {
        let (branches, parts) = match self {
            Self::AnyOf(branches) | Self::OneOf(branches) => (&branches[..], [None; 3]),
            Self::If(conditional) => {
                (&[][..], [Some(conditional.condition), conditional.then, conditional.otherwise])
            }
        };
        branches.iter().copied().chain(parts.into_iter().flatten())
    }
}
