//! The proof that needs no reasoning about values: the schemas are the same, apart from
//! annotations, references and optional fields. That is most changes, at a cost so low that a long
//! history can be checked, and it also holds for schemas that the library cannot model.

use std::collections::HashSet;

use crate::schema::{
    Policy,
    json::{
        budget::{Budget, Exhausted},
        graph::{Choice, Graph, Id, Subschema, Types},
        reading::{Case, Place},
    },
};

pub fn reads(
    reader: &Graph,
    writer: &Graph,
    policy: Policy,
    unsent: &HashSet<Id>,
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let root =
        Claim { reader: Graph::ROOT, writer: Graph::ROOT, relation: Relation::Reads(policy) };
    Walk { reader, writer, unsent, budget, pending: vec![root] }.run()
}

/// Whether a subschema of one graph is the same as a subschema of another.
pub fn same(left: (&Graph, Id), right: (&Graph, Id), budget: &Budget) -> Result<bool, Exhausted> {
    let pending = vec![Claim { reader: left.1, writer: right.1, relation: Relation::Same }];
    Walk { reader: left.0, writer: right.0, unsent: &HashSet::new(), budget, pending }.run()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Claim {
    reader: Id,
    writer: Id,
    relation: Relation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    Same,
    /// The reader accepts what the writer sends, where no other subschema speaks of the value.
    Reads(Policy),
}

struct Walk<'a> {
    reader: &'a Graph,
    writer: &'a Graph,
    unsent: &'a HashSet<Id>,
    budget: &'a Budget,
    pending: Vec<Claim>,
}

impl Walk<'_> {
    fn run(mut self) -> Result<bool, Exhausted> {
        // A claim that comes up again may be assumed: it is then about a smaller value.
        let mut assumed = HashSet::new();
        while let Some(claim) = self.pending.pop() {
            let (reader, writer) =
                (self.reader.target(claim.reader), self.writer.target(claim.writer));
            let claim = Claim { reader, writer, ..claim };
            if assumed.insert(claim) && !self.step(claim)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Checks the part of a claim that is about the two subschemas themselves, and queues the rest.
    fn step(&mut self, claim: Claim) -> Result<bool, Exhausted> {
        let (reader, writer) = (&self.reader[claim.reader], &self.writer[claim.writer]);
        self.budget.spend(1 + (reader.size() + writer.size()) / 16)?;
        if !same_keywords(reader, writer) {
            return Ok(false);
        }
        let plain = is_plain(reader) && is_plain(writer);
        let relation = if plain { claim.relation } else { Relation::Same };
        let pairs = unnamed(reader).zip(unnamed(writer));
        self.pending.extend(pairs.map(|(reader, writer)| Claim { reader, writer, relation }));

        for (name, &id) in &writer.properties {
            match (reader.properties.get(name), relation) {
                (Some(&reader), _) => self.pending.push(Claim { reader, writer: id, relation }),
                (None, Relation::Reads(_)) if reader.additional_properties.is_none() => {}
                (None, Relation::Reads(Policy::Lenient)) if self.unsent.contains(&id) => {}
                (None, _) => return Ok(false),
            }
        }
        let added = reader.properties.keys().filter(|name| !writer.properties.contains_key(*name));
        let added: Vec<_> = added.collect();
        match relation {
            _ if added.is_empty() => Ok(true),
            Relation::Same => Ok(false),
            Relation::Reads(policy) => {
                let case = Place::of(claim.writer).merged(self.writer, self.budget)?;
                Ok(added.iter().all(|name| never_sends(&case, policy, name)))
            }
        }
    }
}

fn never_sends(writer: &Case<'_>, policy: Policy, name: &str) -> bool {
    let forbids = |id| writer.graph[id].types == Types::NONE;
    writer.applied().any(|schema| schema.additional_properties.is_some_and(forbids))
        || (policy == Policy::Lenient && writer.is_record() && !writer.declares(name))
}

/// Whether each member and element has one subschema at most, and nothing else looks at them.
fn is_plain(schema: &Subschema) -> bool {
    schema.in_place().next().is_none()
        && schema.listed_values().is_none()
        && schema.pattern_properties.is_empty()
        && schema.contains.is_none()
        && schema.unevaluated_properties.or(schema.unevaluated_items).is_none()
}

/// Whether the two are alike in all but `properties` and the content of their subschemas.
fn same_keywords(left: &Subschema, right: &Subschema) -> bool {
    fn layout(schema: &Subschema) -> impl PartialEq {
        let choice = |choice: &Choice| match choice {
            Choice::AnyOf(branches) => ("anyOf", branches.len(), 0),
            Choice::OneOf(branches) => ("oneOf", branches.len(), 0),
            Choice::If(rule) => ("if", rule.then.iter().len(), rule.otherwise.iter().len()),
        };
        (
            singles(schema).map(|id| id.is_some()),
            (schema.all_of.len(), schema.prefix_items.len()),
            schema.contains.map(|contains| (contains.min, contains.max)),
            Vec::from_iter(schema.choices.iter().map(choice)),
            Vec::from_iter(schema.pattern_properties.iter().map(|(pattern, _)| pattern.text())),
        )
    }
    left.types == right.types
        && left.assertions == right.assertions
        && left.required == right.required
        && left.dependent_required == right.dependent_required
        && layout(left) == layout(right)
}

fn singles(schema: &Subschema) -> [Option<Id>; 6] {
    [
        schema.additional_properties,
        schema.unevaluated_properties,
        schema.property_names,
        schema.items,
        schema.unevaluated_items,
        schema.not,
    ]
}

/// All the subschemas but those of `properties`, in an order that depends on the layout alone.
fn unnamed(schema: &Subschema) -> impl Iterator<Item = Id> {
    schema.children().skip(schema.properties.len()).chain(schema.in_place())
}
