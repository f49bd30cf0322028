//! Negation: the ways in which a value can fail a subschema, or differ from another value.

use std::rc::Rc;

use serde_json::Value;

use super::{
    Need, Search, Sub,
    need::{ChoiceOf, Indexes, Keys, Span},
};
use crate::json::{
    budget::Exhausted,
    graph::{Choice, Id, Keyword, Types},
};

impl<'g> Search<'g> {
    /// A value fails the subschema if, and only if, it meets one of these.
    pub fn flaws(&mut self, sub: Sub<'g>) -> Result<Rc<[Need<'g>]>, Exhausted> {
        if let Some(known) = self.flaws.get(&sub) {
            return Ok(known.clone());
        }
        let mut flaws = own_flaws(sub);
        flaws.extend(object_flaws(sub));
        flaws.extend(array_flaws(sub));
        flaws.extend(sub.all_of.iter().map(|id| Need::Fail(sub.to(*id))));
        flaws.extend(sub.choices().flat_map(choice_flaws));
        flaws.extend(sub.not.map(|id| Need::Pass(sub.to(id))));
        flaws.extend(unevaluated_flaws(sub));
        self.budget.spend(1 + flaws.len() / 4)?;
        Ok(self.flaws.entry(sub).or_insert(flaws.into()).clone())
    }
}

fn own_flaws(sub: Sub<'_>) -> Vec<Need<'_>> {
    let mut flaws = Vec::from_iter((sub.types != Types::ANY).then_some(Need::NotOfType(sub.types)));
    for assertion in &sub.assertions {
        let keyword = assertion.keyword;
        match Span::allowed_by(assertion) {
            Some(sizes) => {
                flaws.extend(sizes.outside().map(|it| Need::Size(keyword.applies_to(), it)))
            }
            None if keyword == Keyword::UniqueItems => flaws.push(Need::Repeats),
            None => flaws.push(Need::Breaks(sub, keyword)),
        }
    }
    flaws
}

fn failing(sub: Sub<'_>, id: Id) -> Rc<Need<'_>> {
    Rc::new(Need::Fail(sub.to(id)))
}

fn object_flaws(sub: Sub<'_>) -> Vec<Need<'_>> {
    let lacks = |key: &String| Need::Lacks(key.as_str().into());
    let mut flaws = Vec::from_iter(sub.required.iter().map(lacks));
    for (key, dependents) in &sub.dependent_required {
        let has = Need::Member(key.as_str().into(), Rc::new(Need::ANYTHING));
        flaws.extend(dependents.iter().map(|dependent| Need::all([has.clone(), lacks(dependent)])));
    }
    for (key, id) in &sub.properties {
        flaws.push(Need::Member(key.as_str().into(), failing(sub, *id)));
    }
    for (index, (_, id)) in sub.pattern_properties.iter().enumerate() {
        flaws.push(Need::SomeMember(Keys::Matching(sub, index), failing(sub, *id)));
    }
    let additional = |id| Need::SomeMember(Keys::Additional(sub), failing(sub, id));
    let misnamed = |id| Need::SomeMember(Keys::Misnamed(sub.to(id)), Rc::new(Need::ANYTHING));
    flaws.extend(sub.additional_properties.map(additional));
    flaws.extend(sub.property_names.map(misnamed));
    flaws
}

fn array_flaws(sub: Sub<'_>) -> Vec<Need<'_>> {
    let prefix = sub.prefix_items.iter().enumerate();
    let mut flaws = Vec::from_iter(prefix.map(|(at, id)| Need::Element(at, failing(sub, *id))));
    let rest = Indexes::From(sub.prefix_items.len());
    flaws.extend(sub.items.map(|id| Need::SomeElement(rest, failing(sub, id))));
    if let Some(contains) = sub.contains {
        let allowed = Span { min: contains.min, max: contains.max.unwrap_or(u64::MAX) };
        flaws.extend(
            allowed.outside().map(|counts| Need::Contains(sub.to(contains.schema), counts)),
        );
    }
    flaws
}

fn choice_flaws(union: ChoiceOf<'_>) -> Vec<Need<'_>> {
    let none = Need::NoBranch { union, except: None };
    match union.choice() {
        Choice::AnyOf(_) => vec![none],
        Choice::OneOf(_) => vec![none, Need::Branches { union, from: 0, count: 2 }],
        Choice::If(rule) => {
            let (owner, condition) = (union.owner, union.owner.to(rule.condition));
            let due = [(Need::Pass(condition), rule.then), (Need::Fail(condition), rule.otherwise)];
            let flaw =
                |(given, id): (_, Option<Id>)| Some(Need::all([given, Need::Fail(owner.to(id?))]));
            due.into_iter().filter_map(flaw).collect()
        }
    }
}

/// What is evaluated depends on the subschemas in place. They may be taken to pass, since a value
/// that fails one of them has that other flaw.
fn unevaluated_flaws(sub: Sub<'_>) -> impl Iterator<Item = Need<'_>> {
    let member = |id| Need::SomeMember(Keys::Unevaluated(sub), failing(sub, id));
    let element = |id| Need::SomeElement(Indexes::Unevaluated(sub), failing(sub, id));
    let flaws = sub
        .unevaluated_properties
        .map(member)
        .into_iter()
        .chain(sub.unevaluated_items.map(element));
    flaws.map(move |flaw| {
        let parts = sub.all_of.iter().map(|id| Need::Pass(sub.to(*id)));
        Need::all(parts.chain(sub.choices().map(Need::Choose)).chain([flaw]))
    })
}

/// An array or an object differs from another of its type if, and only if, it meets one of these.
pub fn differences<'g>(from: &Value) -> Vec<Need<'g>> {
    let differs = |value: &Value| Rc::new(Need::IsNot(Rc::new(value.clone())));
    let resized = |types, size: usize| {
        Span { min: size as u64, max: size as u64 }.outside().map(move |it| Need::Size(types, it))
    };
    match from {
        Value::Array(elements) => {
            let changed =
                elements.iter().enumerate().map(|(at, it)| Need::Element(at, differs(it)));
            changed.chain(resized(Types::ARRAY, elements.len())).collect()
        }
        Value::Object(members) => {
            let changed =
                members.iter().map(|(key, it)| Need::Member(key.as_str().into(), differs(it)));
            let missing = members.keys().map(|key| Need::Lacks(key.as_str().into()));
            changed.chain(missing).chain(resized(Types::OBJECT, members.len())).collect()
        }
        _ => Vec::new(),
    }
}
