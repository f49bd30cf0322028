//! Negation: the failures of a subschema, and the ways to differ from a value.

use std::rc::Rc;

use serde_json::Value;

use super::{
    Constraint, SchemaRef, Search,
    constraint::{ChoiceRef, CountRange, Indexes, Keys},
};
use crate::json::{
    budget::Exhausted,
    graph::{Choice, Id, Keyword, Types},
};

impl<'g> Search<'g> {
    /// The failures of a subschema. A value fails it if, and only if, it meets one of them.
    pub fn failures(&mut self, schema: SchemaRef<'g>) -> Result<Rc<[Constraint<'g>]>, Exhausted> {
        if let Some(known) = self.failures.get(&schema) {
            return Ok(known.clone());
        }
        let mut failures = own_failures(schema);
        failures.extend(object_failures(schema));
        failures.extend(array_failures(schema));
        failures.extend(schema.all_of.iter().map(|id| Constraint::Fail(schema.resolve(*id))));
        failures.extend(schema.choices().flat_map(choice_failures));
        failures.extend(schema.not.map(|id| Constraint::Pass(schema.resolve(id))));
        failures.extend(unevaluated_failures(schema));
        self.budget.spend(1 + failures.len() / 4)?;
        Ok(self.failures.entry(schema).or_insert(failures.into()).clone())
    }
}

fn own_failures(schema: SchemaRef<'_>) -> Vec<Constraint<'_>> {
    let mut failures =
        Vec::from_iter((schema.types != Types::ANY).then_some(Constraint::NotOfType(schema.types)));
    for assertion in &schema.assertions {
        let keyword = assertion.keyword;
        match CountRange::allowed_by(assertion) {
            Some(sizes) => failures
                .extend(sizes.outside().map(|range| Constraint::Size(keyword.applies_to(), range))),
            None if keyword == Keyword::UniqueItems => failures.push(Constraint::Repeats),
            None => failures.push(Constraint::Violates(schema, keyword)),
        }
    }
    failures
}

fn failing(schema: SchemaRef<'_>, id: Id) -> Rc<Constraint<'_>> {
    Rc::new(Constraint::Fail(schema.resolve(id)))
}

fn object_failures(schema: SchemaRef<'_>) -> Vec<Constraint<'_>> {
    let lacks = |key: &String| Constraint::Lacks(key.as_str().into());
    let mut failures = Vec::from_iter(schema.required.iter().map(lacks));
    for (key, dependents) in &schema.dependent_required {
        let has = Constraint::Member(key.as_str().into(), Rc::new(Constraint::ANYTHING));
        failures.extend(
            dependents.iter().map(|dependent| Constraint::all([has.clone(), lacks(dependent)])),
        );
    }
    for (key, id) in &schema.properties {
        failures.push(Constraint::Member(key.as_str().into(), failing(schema, *id)));
    }
    for (index, (_, id)) in schema.pattern_properties.iter().enumerate() {
        failures.push(Constraint::SomeMember(Keys::Matching(schema, index), failing(schema, *id)));
    }
    let additional = |id| Constraint::SomeMember(Keys::Additional(schema), failing(schema, id));
    let misnamed = |id| {
        Constraint::SomeMember(Keys::Misnamed(schema.resolve(id)), Rc::new(Constraint::ANYTHING))
    };
    failures.extend(schema.additional_properties.map(additional));
    failures.extend(schema.property_names.map(misnamed));
    failures
}

fn array_failures(schema: SchemaRef<'_>) -> Vec<Constraint<'_>> {
    let prefix = schema.prefix_items.iter().enumerate();
    let mut failures =
        Vec::from_iter(prefix.map(|(index, id)| Constraint::Element(index, failing(schema, *id))));
    let rest = Indexes::From(schema.prefix_items.len());
    failures.extend(schema.items.map(|id| Constraint::SomeElement(rest, failing(schema, id))));
    if let Some(contains) = schema.contains {
        let allowed = CountRange { min: contains.min, max: contains.max.unwrap_or(u64::MAX) };
        failures.extend(
            allowed
                .outside()
                .map(|counts| Constraint::Contains(schema.resolve(contains.schema), counts)),
        );
    }
    failures
}

fn choice_failures(union: ChoiceRef<'_>) -> Vec<Constraint<'_>> {
    let none = Constraint::NoBranch { union, except: None };
    match union.get() {
        Choice::AnyOf(_) => vec![none],
        Choice::OneOf(_) => vec![none, Constraint::Branches { union, from: 0, count: 2 }],
        Choice::If(conditional) => {
            let (owner, condition) = (union.owner, union.owner.resolve(conditional.condition));
            let due = [
                (Constraint::Pass(condition), conditional.then),
                (Constraint::Fail(condition), conditional.otherwise),
            ];
            let failure = |(given, id): (_, Option<Id>)| {
                Some(Constraint::all([given, Constraint::Fail(owner.resolve(id?))]))
            };
            due.into_iter().filter_map(failure).collect()
        }
    }
}

/// The failures of the `unevaluated` keywords, which depend on the other subschemas of the same
/// value. Those may be assumed to pass, since each has a failure of its own.
fn unevaluated_failures(schema: SchemaRef<'_>) -> impl Iterator<Item = Constraint<'_>> {
    let member = |id| Constraint::SomeMember(Keys::Unevaluated(schema), failing(schema, id));
    let element = |id| Constraint::SomeElement(Indexes::Unevaluated(schema), failing(schema, id));
    let failures = schema
        .unevaluated_properties
        .map(member)
        .into_iter()
        .chain(schema.unevaluated_items.map(element));
    failures.map(move |failure| {
        let parts = schema.all_of.iter().map(|id| Constraint::Pass(schema.resolve(*id)));
        Constraint::all(parts.chain(schema.choices().map(Constraint::Choose)).chain([failure]))
    })
}

/// The ways to differ from an array or an object. Another of its type differs if, and only if, it
/// meets one of them.
pub fn differences<'g>(from: &Value) -> Vec<Constraint<'g>> {
    let differs = |value: &Value| Rc::new(Constraint::IsNot(Rc::new(value.clone())));
    let resized = |types, size: usize| {
        CountRange { min: size as u64, max: size as u64 }
            .outside()
            .map(move |range| Constraint::Size(types, range))
    };
    match from {
        Value::Array(elements) => {
            let changed = elements
                .iter()
                .enumerate()
                .map(|(index, element)| Constraint::Element(index, differs(element)));
            changed.chain(resized(Types::ARRAY, elements.len())).collect()
        }
        Value::Object(members) => {
            let changed = members
                .iter()
                .map(|(key, member)| Constraint::Member(key.as_str().into(), differs(member)));
            let missing = members.keys().map(|key| Constraint::Lacks(key.as_str().into()));
            changed.chain(missing).chain(resized(Types::OBJECT, members.len())).collect()
        }
        _ => Vec::new(),
    }
}
