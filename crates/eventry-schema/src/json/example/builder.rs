//! Makes up a value field by field. Each is checked, and the search mends one that fails.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{
    overlay, scalars,
    solve::{find_value, passes},
};
use crate::{
    budget::Budget,
    json::{
        graph::{Graph, Id, Keyword, Types},
        merged::Merged,
        search::{Constraint, SchemaRef},
    },
};

const MAX_DEPTH: usize = 24;
/// After so many values, only what is required is added.
const AMPLE_VALUES: usize = 300;
const MAX_ELEMENTS: u64 = 20;
const MAX_NESTED_UNIONS: usize = 8;

/// Which fields an example has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExampleFields {
    Required,
    /// The required fields, and the optional ones that are not deprecated.
    All,
}

pub struct ExampleBuilder<'g> {
    graph: &'g Graph,
    fields: ExampleFields,
    budget: &'g Budget,
    /// The identities of the schemas that the value in hand is inside.
    ancestors: Vec<Vec<Id>>,
    values: usize,
    is_lenient: bool,
}

impl<'g> ExampleBuilder<'g> {
    pub fn new(graph: &'g Graph, fields: ExampleFields, budget: &'g Budget) -> Self {
        Self { graph, fields, budget, ancestors: Vec::new(), values: 0, is_lenient: false }
    }

    /// Keeps a wrong guess for a required value that the search cannot mend.
    pub fn lenient(self) -> Self {
        Self { is_lenient: true, ..self }
    }

    pub fn root(&mut self) -> Option<Value> {
        self.value(&[Graph::ROOT], "", true)
    }

    /// A value that passes the subschemas, for a field of that name.
    fn value(&mut self, ids: &[Id], name: &str, is_required: bool) -> Option<Value> {
        let (graph, budget) = (self.graph, self.budget);
        let merged = self.with_first_branches(ids);
        let is_repeat = !merged.identity.is_empty() && self.ancestors.contains(&merged.identity);
        let is_enough = self.fields == ExampleFields::Required || self.values >= AMPLE_VALUES;
        if budget.left() == 0 || !is_required && (is_repeat || is_enough || merged.is_deprecated())
        {
            return None;
        }
        self.values += 1;
        let is_valid = |value: &Value| passes(graph, ids, value, budget);
        let mut own = merged.examples().filter_map(|text| serde_json::from_str(text).ok());
        if let Some(example) = own.find(is_valid) {
            return Some(example);
        }

        let types = merged.meant_types();
        let is_container = types.overlaps(Types::CONTAINERS) && merged.listed_values().is_none();
        let guesses = if is_repeat || self.ancestors.len() == MAX_DEPTH {
            Vec::new()
        } else if is_container && (name.is_empty() || !types.overlaps(Types::STRING)) {
            self.ancestors.push(merged.identity.clone());
            let is_object = types.overlaps(Types::OBJECT);
            let guess = if is_object { self.object(&merged) } else { self.array(&merged, name) };
            self.ancestors.pop();
            vec![guess]
        } else {
            scalars::guesses(&merged, name)
        };
        if let Some(guess) = guesses.iter().find(|guess| is_valid(guess)) {
            return Some(guess.clone());
        }

        let search = |types| {
            let passed = ids.iter().map(|id| Constraint::Pass(SchemaRef::of(graph, *id)));
            let constraints = passed.chain([Constraint::OfType(types)]).collect();
            budget.share(budget.left() / 2, || find_value(graph, constraints, budget))
        };
        let Some(mut value) = search(types.without(Types::NULL)).or_else(|| search(Types::ANY))
        else {
            return guesses.into_iter().next().filter(|_| self.is_lenient && is_required);
        };
        if let Some(guess) = guesses.first() {
            budget.share(budget.left() / 2, || overlay(&mut value, "", guess, budget, &is_valid));
        }
        Some(value)
    }

    fn with_first_branches(&self, ids: &[Id]) -> Merged<'g> {
        let mut ids = ids.to_vec();
        let mut merged = Merged::of(self.graph, &ids, self.budget);
        for _ in 0..MAX_NESTED_UNIONS {
            let mut firsts = merged.unions.iter().map(|union| union.branches[0]);
            let Some(first) = firsts.find(|id| !ids.contains(id)) else { break };
            ids.push(first);
            merged = Merged::of(self.graph, &ids, self.budget);
        }
        merged
    }

    fn object(&mut self, merged: &Merged<'g>) -> Value {
        let required: HashSet<_> = merged.required().collect();
        let mut properties = merged.properties();
        let others = merged.each(|part| part.additional_properties);
        if properties.is_empty() && others.iter().any(|id| !self.graph[*id].blank) {
            properties.insert("key", others);
        }
        let members = properties.into_iter().filter_map(|(name, ids)| {
            Some((name.to_owned(), self.value(&ids, name, required.contains(name))?))
        });
        Map::from_iter(members).into()
    }

    fn array(&mut self, merged: &Merged<'g>, name: &str) -> Value {
        let min =
            merged.size_bounds(Keyword::MinItems).max().unwrap_or(0).min(MAX_ELEMENTS) as usize;
        let length = min.max(merged.tuple_length()).max(1);
        let name = name.strip_suffix('s').unwrap_or(name);
        let element = |index| self.value(&merged.each(|part| part.item(index)), name, index < min);
        (0..length).map_while(element).collect()
    }
}
