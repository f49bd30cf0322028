//! The structural proof, which walks two graphs side by side and does not reason about values.
//!
//! It succeeds if the schemas differ only in annotations, references, optional fields and plainly
//! looser keywords. That covers most changes, at a cost so low that a long history can be checked.
//! When it fails, the claim may still hold.

use std::collections::HashSet;

use crate::{
    Policy,
    json::{
        budget::{Budget, Exhausted},
        declared::{Case, Position, Step},
        graph::{Choice, Graph, Id, Subschema, Types},
    },
};

/// Whether a subschema of the reader's accepts what one of the writer's sends.
pub fn accepts_all(
    reader: (&Graph, Id),
    writer: (&Graph, Id),
    policy: Policy,
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let root = Obligation {
        reader: reader.1,
        writer: writer.1,
        relation: SchemaRelation::Accepts(policy),
    };
    Prover { reader: reader.0, writer: writer.0, budget, pending: vec![root] }.run()
}

/// Whether a subschema of one graph is the same as a subschema of another.
pub fn are_same(
    left: (&Graph, Id),
    right: (&Graph, Id),
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let pending =
        vec![Obligation { reader: left.1, writer: right.1, relation: SchemaRelation::Same }];
    Prover { reader: left.0, writer: right.0, budget, pending }.run()
}

/// A relation between two subschemas that is still to be proved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Obligation {
    reader: Id,
    writer: Id,
    relation: SchemaRelation,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SchemaRelation {
    Same,
    /// The reader accepts what the writer sends. [`Policy::Lenient`] is used only where no other
    /// subschema describes the same value.
    Accepts(Policy),
}

struct Prover<'a> {
    reader: &'a Graph,
    writer: &'a Graph,
    budget: &'a Budget,
    pending: Vec<Obligation>,
}

impl Prover<'_> {
    fn run(mut self) -> Result<bool, Exhausted> {
        // An obligation that comes up again may be assumed, because it is then about a smaller
        // value.
        let mut assumed = HashSet::with_capacity(self.reader.ids().len().min(64));
        while let Some(obligation) = self.pending.pop() {
            let (reader, writer) =
                (self.reader.target(obligation.reader), self.writer.target(obligation.writer));
            let obligation = Obligation { reader, writer, ..obligation };
            if assumed.insert(obligation) && !self.step(obligation)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Checks the two subschemas' own keywords, and queues obligations for the subschemas below
    /// them.
    fn step(&mut self, obligation: Obligation) -> Result<bool, Exhausted> {
        let (reader, writer) = (&self.reader[obligation.reader], &self.writer[obligation.writer]);
        self.budget.spend(1)?;
        if obligation.relation != SchemaRelation::Same && writer.types == Types::NONE {
            return Ok(true);
        }
        if !same_layout(reader, writer) {
            return Ok(false);
        }
        self.budget.spend((reader.size() + writer.size()) / 16)?;
        let keywords_agree = match obligation.relation {
            SchemaRelation::Same => same_keywords(reader, writer),
            SchemaRelation::Accepts(_) => asks_no_more(reader, writer),
        };
        if !keywords_agree {
            return Ok(false);
        }
        let plain = is_plain(writer);
        let relation = if plain { obligation.relation } else { SchemaRelation::Same };
        let pairs = unnamed_subschemas(reader).zip(unnamed_subschemas(writer));
        self.pending.extend(pairs.map(|(reader, writer)| Obligation { reader, writer, relation }));

        match obligation.relation {
            SchemaRelation::Accepts(policy) if !(plain && same_names(reader, writer)) => {
                self.check_properties(obligation, policy)
            }
            _ if same_names(reader, writer) => {
                self.pending.extend(writer.properties.iter().map(|(name, &writer)| Obligation {
                    reader: reader.properties[name],
                    writer,
                    relation,
                }));
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Checks `properties` where the names differ. The reader may lack a property that it then
    /// ignores. It may add one that is never sent, or one that accepts what the writer allows for
    /// other keys.
    fn check_properties(
        &mut self,
        obligation: Obligation,
        policy: Policy,
    ) -> Result<bool, Exhausted> {
        let (reader, writer) = (&self.reader[obligation.reader], &self.writer[obligation.writer]);
        // The writer is limited to its declared fields only under the lenient policy, and only
        // where no `const` or `enum` may declare a whole value.
        let is_lenient = policy == Policy::Lenient;
        let case =
            is_lenient.then(|| Position::of(obligation.writer).merged(self.writer, self.budget));
        let case = case.transpose()?.filter(|case| !case.may_be_spelled_out());
        let names = reader.properties.len() + writer.properties.len();
        self.budget.spend(names * case.as_ref().map_or(1, Case::breadth) / 4)?;
        let ignores_others =
            reader.additional_properties.or(reader.unevaluated_properties).is_none();

        for (name, &id) in &writer.properties {
            if let Some(&reader) = reader.properties.get(name) {
                let alone = case.as_ref().is_some_and(|case| {
                    is_plain(writer) || case.child(Step::Key(name)) == Position::of(id)
                });
                // Another subschema of the member may declare more, or make it a map.
                let relation = SchemaRelation::Accepts(if alone { policy } else { Policy::Strict });
                self.pending.push(Obligation { reader, writer: id, relation });
            } else if !ignores_others {
                return Ok(false);
            }
        }
        let record = case.filter(Case::is_surely_record);
        for (name, &reader) in &reader.properties {
            if writer.properties.contains_key(name)
                || record.as_ref().is_some_and(|record| !record.declares(name))
            {
                continue;
            }
            let is_additional = writer.declared_for(name).next().is_none();
            let Some(writer) = writer.additional_properties.filter(|_| is_additional) else {
                return Ok(false);
            };
            self.pending.push(Obligation {
                reader,
                writer,
                relation: SchemaRelation::Accepts(Policy::Strict),
            });
        }
        Ok(true)
    }
}

fn same_names(left: &Subschema, right: &Subschema) -> bool {
    left.properties.len() == right.properties.len()
        && left.properties.keys().all(|name| right.properties.contains_key(name))
}

/// Whether each member and element has one subschema at most, and nothing else looks at them.
fn is_plain(schema: &Subschema) -> bool {
    schema.in_place().next().is_none()
        && schema.listed_values().is_none()
        && schema.pattern_properties.is_empty()
        && schema.contains.is_none()
        && schema.unevaluated_properties.or(schema.unevaluated_items).is_none()
}

fn same_keywords(left: &Subschema, right: &Subschema) -> bool {
    left.types == right.types
        && left.assertions == right.assertions
        && left.required == right.required
        && left.dependent_required == right.dependent_required
}

fn asks_no_more(reader: &Subschema, writer: &Subschema) -> bool {
    let implied = |asked| writer.assertions.iter().any(|own| own.plainly_implies(asked));
    reader.types.includes(writer.types)
        && reader.assertions.iter().all(implied)
        && reader.required.is_subset(&writer.required)
        && reader.dependent_required == writer.dependent_required
}

/// Whether the two have subschemas under the same keywords, `properties` aside.
fn same_layout(left: &Subschema, right: &Subschema) -> bool {
    fn layout(schema: &Subschema) -> impl PartialEq {
        let choice = |choice: &Choice| match choice {
            Choice::AnyOf(branches) => ("anyOf", branches.len(), 0),
            Choice::OneOf(branches) => ("oneOf", branches.len(), 0),
            Choice::If(conditional) => {
                ("if", conditional.then.iter().len(), conditional.otherwise.iter().len())
            }
        };
        (
            single_subschemas(schema).map(|id| id.is_some()),
            (schema.all_of.len(), schema.prefix_items.len()),
            schema.contains.map(|contains| (contains.min, contains.max)),
            Vec::from_iter(schema.choices.iter().map(choice)),
            Vec::from_iter(schema.pattern_properties.iter().map(|(pattern, _)| pattern.text())),
        )
    }
    layout(left) == layout(right)
}

fn single_subschemas(schema: &Subschema) -> [Option<Id>; 6] {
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
fn unnamed_subschemas(schema: &Subschema) -> impl Iterator<Item = Id> {
    schema.children().skip(schema.properties.len()).chain(schema.in_place())
}
