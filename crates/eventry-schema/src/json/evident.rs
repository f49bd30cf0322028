//! The proof that needs no reasoning about values: the schemas are the same, apart from
//! annotations, references, optional fields and plainly looser keywords. That is most changes, at a
//! cost so low that a long history can be checked.

use std::collections::HashSet;

use crate::{
    Policy,
    json::{
        budget::{Budget, Exhausted},
        graph::{Choice, Graph, Id, Subschema, Types},
        reading::{Case, Place, Step},
    },
};

/// Whether a subschema of the reader's accepts what one of the writer's sends.
pub fn reads(
    reader: (&Graph, Id),
    writer: (&Graph, Id),
    policy: Policy,
    budget: &Budget,
) -> Result<bool, Exhausted> {
    let root = Claim { reader: reader.1, writer: writer.1, relation: Relation::Reads(policy) };
    Walk { reader: reader.0, writer: writer.0, budget, pending: vec![root] }.run()
}

/// Whether a subschema of one graph is the same as a subschema of another.
pub fn same(left: (&Graph, Id), right: (&Graph, Id), budget: &Budget) -> Result<bool, Exhausted> {
    let pending = vec![Claim { reader: left.1, writer: right.1, relation: Relation::Same }];
    Walk { reader: left.0, writer: right.0, budget, pending }.run()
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
    /// The reader accepts what the writer sends. Under [`Policy::Lenient`] this is claimed only
    /// where no other subschema speaks of the value.
    Reads(Policy),
}

struct Walk<'a> {
    reader: &'a Graph,
    writer: &'a Graph,
    budget: &'a Budget,
    pending: Vec<Claim>,
}

impl Walk<'_> {
    fn run(mut self) -> Result<bool, Exhausted> {
        // A claim that comes up again may be assumed: it is then about a smaller value.
        let mut assumed = HashSet::with_capacity(self.reader.ids().len().min(64));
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
        self.budget.spend(1)?;
        if claim.relation != Relation::Same && writer.types == Types::NONE {
            return Ok(true);
        }
        if !same_layout(reader, writer) {
            return Ok(false);
        }
        self.budget.spend((reader.size() + writer.size()) / 16)?;
        let keywords_agree = match claim.relation {
            Relation::Same => same_keywords(reader, writer),
            Relation::Reads(_) => asks_no_more(reader, writer),
        };
        if !keywords_agree {
            return Ok(false);
        }
        let plain = is_plain(writer);
        let relation = if plain { claim.relation } else { Relation::Same };
        let pairs = unnamed(reader).zip(unnamed(writer));
        self.pending.extend(pairs.map(|(reader, writer)| Claim { reader, writer, relation }));

        match claim.relation {
            Relation::Reads(policy) if !(plain && same_names(reader, writer)) => {
                self.read_properties(claim, policy)
            }
            _ if same_names(reader, writer) => {
                self.pending.extend(writer.properties.iter().map(|(name, &writer)| Claim {
                    reader: reader.properties[name],
                    writer,
                    relation,
                }));
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// The reader may lack a property that it then ignores, and add one that is never sent or that
    /// reads what the writer allows for other keys.
    fn read_properties(&mut self, claim: Claim, policy: Policy) -> Result<bool, Exhausted> {
        let (reader, writer) = (&self.reader[claim.reader], &self.writer[claim.writer]);
        // The declared reading, where it is assumed and nothing else may declare all.
        let is_lenient = policy == Policy::Lenient;
        let case = is_lenient.then(|| Place::of(claim.writer).merged(self.writer, self.budget));
        let case = case.transpose()?.filter(|case| !case.may_be_spelled_out());
        let names = reader.properties.len() + writer.properties.len();
        self.budget.spend(names * case.as_ref().map_or(1, Case::breadth) / 4)?;
        let ignores_others =
            reader.additional_properties.or(reader.unevaluated_properties).is_none();

        for (name, &id) in &writer.properties {
            if let Some(&reader) = reader.properties.get(name) {
                let alone = case.as_ref().is_some_and(|case| {
                    is_plain(writer) || case.child(Step::Key(name)) == Place::of(id)
                });
                // Another subschema of the member may declare more, or make it a map.
                let relation = Relation::Reads(if alone { policy } else { Policy::Strict });
                self.pending.push(Claim { reader, writer: id, relation });
            } else if !ignores_others {
                return Ok(false);
            }
        }
        let record = case.filter(Case::is_surely_record);
        for (name, &reader) in &reader.properties {
            if writer.properties.contains_key(name)
                || record.as_ref().is_some_and(|it| !it.declares(name))
            {
                continue;
            }
            let is_additional = writer.declared_for(name).next().is_none();
            let Some(writer) = writer.additional_properties.filter(|_| is_additional) else {
                return Ok(false);
            };
            self.pending.push(Claim { reader, writer, relation: Relation::Reads(Policy::Strict) });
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
    layout(left) == layout(right)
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
