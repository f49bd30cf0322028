//! Writes the payloads that a writer sends under the declared reading as a schema of their own.
//!
//! The result may accept more than is sent, which only makes a proof harder. It must never accept
//! less, so whatever is in doubt stays open.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use crate::schema::json::{
    budget::{Budget, Exhausted},
    graph::{Choice, Graph, Id, Types, Writer, all_of, reference},
    reading::{Case, Outline, Place, Step, Way, compatible_sets},
};

const MAX_CASES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Choices stay as written, and a place allows the keys that any of their branches declares.
    Merged,
    /// Each way in which the choices can fall allows its own keys.
    ByCase,
}

/// The closed schema, or `None` if this detail has nothing to add to the coarser.
pub fn close(
    graph: &Graph,
    detail: Detail,
    unsent: &HashSet<Id>,
    budget: &Budget,
) -> Result<Option<Value>, Exhausted> {
    if detail == Detail::ByCase && graph.ids().all(|id| graph[id].choices.is_empty()) {
        return Ok(None);
    }
    let writer = Writer::new(graph);
    let mut closer = Closer { graph, detail, unsent, budget, writer, places: IndexSet::new() };
    let root = closer.refer(Place::root())?;
    let mut definitions = Map::new();
    while let Some(place) = closer.places.get_index(definitions.len()).cloned() {
        definitions.insert(definition_name(definitions.len()), closer.define(&place)?);
    }
    Ok(Some(closer.writer.finish(root, definitions)))
}

fn definition_name(index: usize) -> String {
    format!("closed{index}")
}

struct Closer<'a> {
    graph: &'a Graph,
    detail: Detail,
    unsent: &'a HashSet<Id>,
    budget: &'a Budget,
    writer: Writer<'a>,
    /// Each gets a definition, so a recursive schema closes to a recursive schema.
    places: IndexSet<Place>,
}

impl Closer<'_> {
    fn refer(&mut self, place: Place) -> Result<Value, Exhausted> {
        if place.applied.iter().any(|id| self.unsent.contains(id)) {
            return Ok(false.into());
        }
        let place = place.through_references(self.graph);
        if self.has_records(&place)? {
            return Ok(reference(&definition_name(self.places.insert_full(place).0)));
        }
        self.pay_for(place.applied.iter().copied())?;
        Ok(all_of(self.writer.list(&place.applied)))
    }

    /// Whether there may be anything to close at the place or below it.
    fn has_records(&self, place: &Place) -> Result<bool, Exhausted> {
        let case = place.merged(self.graph, self.budget)?;
        Ok(!place.applied.is_empty()
            && !case.may_be_spelled_out()
            && case.all().any(|schema| schema.children().next().is_some()))
    }

    fn define(&mut self, place: &Place) -> Result<Value, Exhausted> {
        let cases = place.cases(self.graph, self.budget, MAX_CASES, |choice| self.ways(choice))?;
        let mut cases = cases.iter().map(|case| self.case(case)).collect::<Result<Vec<_>, _>>()?;
        Ok(if cases.len() == 1 { cases.remove(0) } else { json!({ "anyOf": cases }) })
    }

    fn ways(&self, choice: &Choice) -> Result<Option<Vec<Way>>, Exhausted> {
        Ok(match choice {
            _ if self.detail == Detail::Merged => None,
            Choice::If(rule) => Some(vec![Way::of(rule, true), Way::of(rule, false)]),
            Choice::AnyOf(branches) => {
                compatible_sets(self.graph, branches, MAX_CASES, self.budget)?
                    .map(|sets| sets.into_iter().map(Way::applying).collect())
            }
            Choice::OneOf(branches) if branches.len() > MAX_CASES => None,
            Choice::OneOf(branches) => Some(self.exclusive_ways(branches)?),
        })
    }

    /// One branch holds and the others fail, which goes without saying for those that clash with it.
    fn exclusive_ways(&self, branches: &[Id]) -> Result<Vec<Way>, Exhausted> {
        let outlines = Outline::of_each(self.graph, branches, self.budget)?;
        let mut ways: Vec<_> = branches.iter().map(|id| Way::applying(vec![*id])).collect();
        for (index, way) in ways.iter_mut().enumerate() {
            for (other, outline) in outlines.iter().enumerate() {
                if other != index && !outline.clashes(&outlines[index], self.budget)? {
                    way.failed.push(branches[other]);
                }
            }
        }
        Ok(ways)
    }

    fn case(&mut self, case: &Case<'_>) -> Result<Value, Exhausted> {
        let copied = case.applied().flat_map(|schema| {
            [schema.not, schema.property_names, schema.contains.map(|it| it.schema)]
        });
        let open = case.open.iter().flat_map(|choice| choice.subschemas());
        let guards = case.passed.iter().chain(&case.failed).copied();
        self.pay_for(copied.flatten().chain(open).chain(guards))?;
        self.budget.spend(case.applied().map(|schema| schema.size()).sum())?;

        let writer = &mut self.writer;
        let mut parts: Vec<_> = case.applied.iter().map(|id| writer.constraints(*id)).collect();
        parts.extend(case.open.iter().map(|choice| writer.choice(choice)));
        parts.extend(writer.list(&case.passed));
        parts.extend(case.failed.iter().map(|id| json!({ "not": writer.subschema(*id) })));
        if case.types().overlaps(Types::OBJECT) {
            parts.push(self.members(case)?);
        }
        if case.types().overlaps(Types::ARRAY) {
            parts.push(self.elements(case)?);
        }
        Ok(all_of(parts))
    }

    fn members(&mut self, case: &Case<'_>) -> Result<Value, Exhausted> {
        let (names, patterns) = (case.names(), case.patterns());
        self.budget.spend(names.len() * patterns.len())?;
        let others =
            if case.is_surely_record() { false.into() } else { self.child(case, Step::OtherKey)? };
        let mut out = json!({ "additionalProperties": others });
        for name in names {
            let member = self.child(case, Step::Key(name))?;
            // The library does not see that a key which is both listed and forbidden is absent.
            if member != false || others != false || !patterns.is_empty() {
                out["properties"][name] = member;
            }
        }
        for pattern in patterns {
            out["patternProperties"][pattern.text()] = self.child(case, Step::Matching(pattern))?;
        }
        Ok(out)
    }

    fn elements(&mut self, case: &Case<'_>) -> Result<Value, Exhausted> {
        let length = case.tuple_len();
        let mut out = json!({ "items": self.child(case, Step::Index(length))? });
        if length > 0 {
            let prefix = (0..length).map(|index| self.child(case, Step::Index(index)));
            out["prefixItems"] = prefix.collect::<Result<_, _>>()?;
        }
        Ok(out)
    }

    fn child(&mut self, case: &Case<'_>, step: Step<'_>) -> Result<Value, Exhausted> {
        self.budget.spend(case.breadth())?;
        self.refer(case.child(step))
    }

    /// Pays for copying subschemas as they are written.
    fn pay_for(&self, ids: impl Iterator<Item = Id>) -> Result<(), Exhausted> {
        let mut pending = Vec::from_iter(ids);
        while let Some(id) = pending.pop() {
            let schema = &self.graph[id];
            if !schema.shared {
                self.budget.spend(schema.size())?;
                pending.extend(schema.children().chain(schema.in_place()));
            }
        }
        Ok(())
    }
}
