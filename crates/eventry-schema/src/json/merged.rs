//! All that applies to one value for certain, seen as one schema, for tables and examples.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::{
    budget::Budget,
    graph::{Annotations, Assertion, Choice, Conditional, Graph, Id, Keyword, Subschema, Types},
};

pub struct Merged<'g> {
    /// The subschemas that apply. Each comes before those that it refers to.
    pub parts: Vec<&'g Subschema>,
    /// The parts that have members, elements or unions. A recursive type has the same list each
    /// time that it recurs.
    pub identity: Vec<Id>,
    pub types: Types,
    /// The unions with several branches besides `null`. A lone branch is among the parts.
    pub unions: Vec<MergedUnion>,
    pub conditionals: Vec<Conditional>,
}

pub struct MergedUnion {
    pub is_exclusive: bool,
    /// The branches other than `null`.
    pub branches: Vec<Id>,
    pub has_null: bool,
}

impl<'g> Merged<'g> {
    /// Merges the subschemas. The result is incomplete if the budget runs out.
    pub fn of(graph: &'g Graph, ids: &[Id], budget: &Budget) -> Self {
        let (parts, identity, unions, conditionals) = Default::default();
        let mut merged = Self { parts, identity, types: Types::ANY, unions, conditionals };
        // Each pending subschema comes with the types that the value may have without passing it.
        let mut pending: Vec<_> = ids.iter().rev().map(|id| (*id, Types::NONE)).collect();
        let mut seen = HashSet::new();
        while let Some((id, exempt)) = pending.pop().filter(|_| budget.left() > 0) {
            if !seen.insert(id) {
                continue;
            }
            let part = &graph[id];
            let names = part.properties.keys().chain(&part.required).map(String::len);
            budget.drain(part.size() + names.sum::<usize>() / 64);
            merged.parts.push(part);
            merged.types = merged.types & (admitted_types(part) | exempt);
            let unions = merged.unions.len();
            for choice in &part.choices {
                match choice {
                    Choice::If(conditional) => merged.conditionals.push(*conditional),
                    Choice::AnyOf(all) | Choice::OneOf(all) => {
                        let is_other = |id: &Id| !is_null(&graph[*id]);
                        let branches: Vec<_> = all.iter().copied().filter(is_other).collect();
                        let has_null = branches.len() < all.len();
                        let is_exclusive = matches!(choice, Choice::OneOf(_));
                        match branches[..] {
                            [] => merged.types = merged.types & Types::NULL,
                            [only] if has_null => pending.push((only, Types::NULL)),
                            [only] => pending.push((only, exempt)),
                            _ => {
                                let has_null = has_null || exempt == Types::NULL;
                                merged.unions.push(MergedUnion {
                                    is_exclusive,
                                    branches,
                                    has_null,
                                });
                            }
                        }
                    }
                }
            }
            if part.children().next().is_some() || merged.unions.len() > unions {
                merged.identity.push(id);
            }
            pending.extend(part.all_of.iter().rev().map(|id| (*id, exempt)));
        }
        merged.identity.sort_unstable();
        merged
    }

    /// The types that the author meant: a schema that has no `type` but describes members or
    /// elements means a container.
    pub fn meant_types(&self) -> Types {
        let hint = |part: &&Subschema| {
            if part.items.is_some() || !part.prefix_items.is_empty() || part.contains.is_some() {
                Types::ARRAY
            } else if part.children().next().is_some() || !part.required.is_empty() {
                Types::OBJECT
            } else {
                Types::NONE
            }
        };
        let hinted: Types = self.parts.iter().map(hint).collect();
        if self.types == Types::ANY && hinted != Types::NONE { hinted } else { self.types }
    }

    /// The subschemas of each named field, in the order of declaration.
    pub fn properties(&self) -> IndexMap<&'g str, Vec<Id>> {
        let mut all = IndexMap::<_, Vec<_>>::new();
        for part in &self.parts {
            let order = part.annotations.iter().flat_map(|annotations| &annotations.property_order);
            for (name, id) in order.filter_map(|at| part.properties.get_index(*at)) {
                all.entry(name.as_str()).or_default().push(*id);
            }
        }
        for name in self.required() {
            all.entry(name).or_default();
        }
        all
    }

    pub fn required(&self) -> impl Iterator<Item = &'g str> {
        self.parts.iter().flat_map(|part| &part.required).map(String::as_str)
    }

    /// What each part gives in one position, such as `items`.
    pub fn each(&self, position: impl Fn(&Subschema) -> Option<Id>) -> Vec<Id> {
        self.parts.iter().filter_map(|part| position(part)).collect()
    }

    pub fn tuple_length(&self) -> usize {
        self.parts.iter().map(|part| part.prefix_items.len()).max().unwrap_or(0)
    }

    pub fn assertions(&self, keyword: Keyword) -> impl Iterator<Item = &'g Assertion> {
        self.parts.iter().filter_map(move |part| part.assertion(keyword))
    }

    /// The bounds that a keyword sets on a size.
    pub fn size_bounds(&self, keyword: Keyword) -> impl Iterator<Item = u64> {
        self.assertions(keyword).filter_map(|bound| bound.value.as_u64())
    }

    /// The shortest of the lists that `const` and `enum` give.
    pub fn listed_values(&self) -> Option<&'g [Value]> {
        self.parts.iter().filter_map(|part| part.listed_values()).min_by_key(|list| list.len())
    }

    /// The nearest annotation of one kind, such as the title.
    pub fn annotation(
        &self,
        sort: impl Fn(&'g Annotations) -> &'g Option<String>,
    ) -> Option<&'g str> {
        self.parts.iter().find_map(|part| sort(part.annotations.as_deref()?).as_deref())
    }

    /// The nearest `default`, as JSON text.
    pub fn default(&self) -> Option<&'g str> {
        self.parts.iter().find_map(|part| examples_and_default(part).1.first()).map(String::as_str)
    }

    /// The `examples` of all the parts, as JSON texts.
    pub fn examples(&self) -> impl Iterator<Item = &'g str> {
        self.parts.iter().flat_map(|part| examples_and_default(part).0).map(String::as_str)
    }

    pub fn is_deprecated(&self) -> bool {
        self.parts.iter().any(|part| part.deprecated)
    }
}

fn examples_and_default(part: &Subschema) -> (&[String], &[String]) {
    let has_default = part.annotations.as_ref().is_some_and(|annotations| annotations.has_default);
    part.examples.split_at(part.examples.len() - usize::from(has_default))
}

fn admitted_types(part: &Subschema) -> Types {
    match part.listed_values() {
        Some(values) if part.types == Types::ANY => {
            values.iter().map(|value| Types::of(&value)).collect()
        }
        _ => part.types,
    }
}

fn is_null(part: &Subschema) -> bool {
    part.types == Types::NULL || matches!(part.listed_values(), Some([Value::Null]))
}
