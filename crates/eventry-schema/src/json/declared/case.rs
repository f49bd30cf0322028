use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::Position;
use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph, Id, Keyword, Subschema, Types},
    pattern::Pattern,
};

/// A position whose references, `allOf`s and decided choices have all been followed.
#[derive(Clone)]
pub struct Case<'g> {
    pub graph: &'g Graph,
    pub applied: BTreeSet<Id>,
    pub mentioned: BTreeSet<Id>,
    /// The choices that were left undecided. Their subschemas count as mentioned.
    pub undecided: Vec<&'g Choice>,
}

/// A step from a value to some of its members or elements.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    /// Any key that matches the pattern.
    Matching(&'a Pattern),
    /// Any key that is not declared.
    OtherKey,
    Index(usize),
}

impl<'g> Case<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let (applied, mentioned) = Default::default();
        Self { graph, applied, mentioned, undecided: Vec::new() }
    }

    pub fn applied(&self) -> impl Iterator<Item = &'g Subschema> {
        self.applied.iter().map(|id| &self.graph[*id])
    }

    pub fn mentioned(&self) -> impl Iterator<Item = &'g Subschema> {
        self.mentioned.iter().map(|id| &self.graph[*id])
    }

    /// Adds subschemas that only declare names, and all those that look at the same value through
    /// them.
    pub fn mention(
        &mut self,
        ids: impl IntoIterator<Item = Id>,
        budget: &Budget,
    ) -> Result<(), Exhausted> {
        let mut pending = Vec::from_iter(ids);
        while let Some(id) = pending.pop() {
            budget.spend(1)?;
            if self.mentioned.insert(id) {
                pending.extend(self.graph[id].in_place());
            }
        }
        Ok(())
    }

    /// The steps that it takes to look up one key or index.
    pub fn breadth(&self) -> usize {
        self.all().map(|schema| 1 + schema.pattern_properties.len()).sum()
    }

    /// The keys that are declared by name.
    pub fn names(&self) -> IndexSet<&'g str> {
        self.all().flat_map(Subschema::names).collect()
    }

    pub fn patterns(&self) -> Vec<&'g Pattern> {
        let entries = self.all().flat_map(|schema| &schema.pattern_properties);
        let mut patterns: Vec<_> = entries.map(|(pattern, _)| &**pattern).collect();
        patterns.sort_by_key(|pattern| pattern.text());
        patterns.dedup_by_key(|pattern| pattern.text());
        patterns
    }

    pub fn declares(&self, key: &str) -> bool {
        self.all().any(|schema| {
            schema.declared_for(key).next().is_some()
                || schema.required.contains(key)
                || schema.dependency_names().any(|name| name == key)
        })
    }

    pub fn requires(&self, key: &str) -> bool {
        self.applied().any(|schema| schema.required.contains(key))
    }

    /// How many leading elements have a subschema of their own.
    pub fn tuple_len(&self) -> usize {
        self.all().map(|schema| schema.prefix_items.len()).max().unwrap_or(0)
    }

    /// Whether `const` or `enum` spells the value out, and so declares all that is in it.
    pub fn is_spelled_out(&self) -> bool {
        self.applied().any(|schema| schema.listed_values().is_some())
    }

    /// Whether an object or array here can be spelled out, if the mentioned subschemas apply too.
    pub fn may_be_spelled_out(&self) -> bool {
        let mut values = self.all().filter_map(Subschema::listed_values).flatten();
        values.any(|value| value.is_object() || value.is_array())
    }

    /// Whether an object here holds only declared keys. Any other object is a map.
    pub fn is_record(&self) -> bool {
        let lists_keys =
            |schema: &Subschema| schema.properties.len() + schema.pattern_properties.len() > 0;
        let least = self.applied().map(min_properties).max().unwrap_or(0);
        self.applied().any(lists_keys)
            && !self.applied().any(|schema| self.describes_other_keys(schema))
            && (least == 0 || least <= self.names().len() || !self.patterns().is_empty())
    }

    /// Whether an object here is a record whichever of the mentioned subschemas turn out to apply.
    pub fn is_surely_record(&self) -> bool {
        let least = self.all().map(min_properties).max().unwrap_or(0);
        self.is_record()
            && !self.mentioned().any(|schema| self.describes_other_keys(schema))
            && (least == 0
                || least
                    <= self.applied().flat_map(Subschema::names).collect::<BTreeSet<_>>().len()
                || self.applied().any(|schema| !schema.pattern_properties.is_empty()))
    }

    /// The position that a step leads to. A subschema that may not apply there is only mentioned.
    pub fn child(&self, step: Step<'_>) -> Position {
        let mut child = Position::default();
        for schema in self.applied() {
            add_child_schemas(schema, step, &mut child);
        }
        let applied = std::mem::take(&mut child.applied);
        for schema in self.mentioned() {
            add_child_schemas(schema, step, &mut child);
        }
        child.mentioned.append(&mut child.applied);
        child.applied = applied;

        let unevaluated = |schema: &Subschema| match step {
            Step::Index(_) => schema.unevaluated_items,
            _ => schema.unevaluated_properties,
        };
        let mut fallbacks = BTreeSet::from_iter(self.all().filter_map(unevaluated));
        // An `anyOf` branch that holds evaluates its keys even where it is not applied.
        let has_any_of = |schema: &Subschema| {
            schema.choices.iter().any(|choice| matches!(choice, Choice::AnyOf(_)))
        };
        let is_only_candidate =
            child.is_empty() && fallbacks.len() == 1 && !self.all().any(has_any_of);
        if is_only_candidate && self.applied().any(|schema| unevaluated(schema).is_some()) {
            child.applied = fallbacks;
        } else {
            child.mentioned.append(&mut fallbacks);
        }
        child
    }

    pub fn all(&self) -> impl Iterator<Item = &'g Subschema> {
        self.applied().chain(self.mentioned())
    }

    fn describes_other_keys(&self, schema: &Subschema) -> bool {
        [schema.additional_properties, schema.unevaluated_properties, schema.property_names]
            .into_iter()
            .flatten()
            .any(|id| !self.graph[id].blank)
    }

    /// The JSON types here, by `type` and by the listed values.
    pub fn types(&self) -> Types {
        let named = self.applied().fold(Types::ANY, |types, schema| types & schema.types);
        let lists = self.applied().filter_map(Subschema::listed_values);
        let listed = lists.map(|values| values.iter().map(|value| Types::of(&value)).collect());
        match listed.fold(Types::ANY, |all, listed: Types| all & listed) {
            // A `number` stays one while its listed values happen to be whole.
            listed if named != Types::ANY && listed.overlaps(Types::INTEGER) => {
                named & (listed | Types::NUMBER)
            }
            listed => named & listed,
        }
    }
}

/// Adds what one subschema gives the members or elements that a step leads to.
fn add_child_schemas(schema: &Subschema, step: Step<'_>, child: &mut Position) {
    match step {
        Step::Key(key) => {
            let mut declared = schema.declared_for(key).peekable();
            let other = schema.additional_properties.filter(|_| declared.peek().is_none());
            child.applied.extend(declared.chain(other));
        }
        Step::Matching(pattern) => {
            let mut other = schema.additional_properties;
            for (own, id) in &schema.pattern_properties {
                if own.text() == pattern.text() {
                    child.applied.insert(*id);
                    other = None;
                } else {
                    child.mentioned.insert(*id);
                }
            }
            let named = schema.properties.iter().filter(|(name, _)| pattern.matches(name));
            child.mentioned.extend(named.map(|(_, id)| *id).chain(other));
        }
        Step::OtherKey => child.applied.extend(schema.additional_properties),
        Step::Index(index) => {
            child.applied.extend(schema.item(index));
            child.mentioned.extend(schema.contains.map(|contains| contains.schema));
        }
    }
}

fn min_properties(schema: &Subschema) -> usize {
    let least =
        schema.assertion(Keyword::MinProperties).and_then(|assertion| assertion.value.as_u64());
    least.unwrap_or(0) as usize
}
