//! Checks a value against any one subschema, fault by fault.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
};

use jsonschema::json::{Array as _, Json as _, JsonText, Node as _, NodeIdentity, Object as _};

use super::fault::{Child, Fault, Stop};
use crate::schema::json::{
    Node,
    budget::{Budget, Exhausted},
    graph::{Assertion, Choice, Graph, Id, Subschema, Types},
};

/// Verdicts that took fewer steps are cheaper to reach again than to keep.
const MIN_STEPS_REMEMBERED: usize = 64;

type Report<'r> = &'r mut dyn FnMut(Fault<'_>) -> Result<(), Stop>;

pub struct Judge<'g> {
    pub graph: &'g Graph,
    pub budget: &'g Budget,
    /// What a match that may backtrack costs. A payload's verdict has paid for that already.
    backtracking_steps: usize,
    /// Without these, unions over a recursive schema take exponential time.
    verdicts: RefCell<HashMap<(Id, NodeIdentity), bool>>,
}

impl<'g> Judge<'g> {
    /// A judge serves for one document, since it remembers values by their addresses.
    pub fn new(graph: &'g Graph, budget: &'g Budget) -> Self {
        Self { graph, budget, backtracking_steps: 0, verdicts: RefCell::default() }
    }

    /// A judge for values that a search makes up, of which there is no end.
    pub fn wary(graph: &'g Graph, budget: &'g Budget) -> Self {
        Self { backtracking_steps: 1 << 15, ..Self::new(graph, budget) }
    }

    pub fn asserts(&self, assertion: &Assertion, value: Node<'_>) -> Result<bool, Exhausted> {
        let length = value.as_string().map_or(0, |string| string.len());
        self.budget.spend(1 + length / 64)?;
        if self.backtracking_steps > 0 && assertion.may_backtrack() {
            self.budget.spend(self.backtracking_steps.min(1 << length.min(20)))?;
        }
        Ok(assertion.holds(value))
    }

    pub fn holds(&self, id: Id, value: Node<'_>) -> Result<bool, Exhausted> {
        let key = value.container_identity().map(|identity| (id, identity));
        let before = self.budget.left();
        self.budget.spend(1)?;
        if let Some(known) = key.and_then(|key| self.verdicts.borrow().get(&key).copied()) {
            return Ok(known);
        }
        let holds = match self.faults(id, value, &mut |_| Err(Stop::Enough)) {
            Ok(()) => true,
            Err(Stop::Enough) => false,
            Err(Stop::Exhausted) => return Err(Exhausted),
        };
        if before - self.budget.left() >= MIN_STEPS_REMEMBERED {
            self.verdicts.borrow_mut().extend(key.map(|key| (key, holds)));
        }
        Ok(holds)
    }

    /// The first `max` of the branches that the value passes.
    pub fn passed(&self, ids: &[Id], value: Node<'_>, max: usize) -> Result<Vec<Id>, Exhausted> {
        let passes = |id: &Id| self.holds(*id, value).map(|it| it.then_some(*id)).transpose();
        ids.iter().filter_map(passes).take(max).collect()
    }

    /// Reports each fault until `report` has had enough.
    pub fn faults(&self, id: Id, value: Node<'_>, report: Report<'_>) -> Result<(), Stop> {
        let schema = &self.graph[id];
        if !schema.types.includes(Types::of(&value)) {
            // What else is wrong with a value of the wrong type is of no help.
            return report(Fault::Type(schema.types));
        }
        for assertion in &schema.assertions {
            if !self.asserts(assertion, value)? {
                report(Fault::Assertion(assertion))?;
            }
        }
        self.missing_keys(schema, value, report)?;
        self.member_faults(id, value, report)?;
        self.element_faults(id, value, report)?;
        self.in_place_faults(schema, value, report)
    }

    fn missing_keys(
        &self,
        schema: &Subschema,
        value: Node<'_>,
        report: Report<'_>,
    ) -> Result<(), Stop> {
        let Some(object) = value.as_object() else { return Ok(()) };
        let has =
            |key| self.budget.spend(1 + object.len() / 16).map(|()| object.get(key).is_some());
        for key in &schema.required {
            if !has(key)? {
                report(Fault::Missing { key, because_of: None })?;
            }
        }
        for (present, keys) in &schema.dependent_required {
            for key in keys {
                if has(present)? && !has(key)? {
                    report(Fault::Missing { key, because_of: Some(present) })?;
                }
            }
        }
        Ok(())
    }

    fn member_faults(&self, id: Id, value: Node<'_>, report: Report<'_>) -> Result<(), Stop> {
        let (schema, Some(object)) = (&self.graph[id], value.as_object()) else { return Ok(()) };
        let evaluators = self.evaluators(id, schema.unevaluated_properties, value)?;
        for (key, value) in object.members() {
            self.budget.spend(1 + schema.pattern_properties.len() + evaluators.len())?;
            if let Some(names) = schema.property_names {
                let buffer = &mut Default::default();
                if !JsonText::with_string_node(buffer, &key, |name| self.holds(names, name))? {
                    report(Fault::Name(&key))?;
                }
            }
            let evaluates = |other: &&Subschema| {
                other.additional_properties.or(other.unevaluated_properties).is_some()
                    || other.declared_for(&key).next().is_some()
            };
            let mut declared = schema.declared_for(&key).map(|id| ("properties", id)).peekable();
            let fallback = match (declared.peek(), schema.additional_properties) {
                (Some(_), _) => None,
                (None, Some(additional)) => Some(("additionalProperties", additional)),
                (None, None) if evaluators.iter().any(evaluates) => None,
                (None, None) => {
                    schema.unevaluated_properties.map(|it| ("unevaluatedProperties", it))
                }
            };
            for (keyword, schema) in declared.chain(fallback) {
                if !self.holds(schema, value)? {
                    report(Fault::Member { key: &key, child: Child { keyword, schema, value } })?;
                }
            }
        }
        Ok(())
    }

    fn element_faults(&self, id: Id, value: Node<'_>, report: Report<'_>) -> Result<(), Stop> {
        let (schema, Some(array)) = (&self.graph[id], value.as_array()) else { return Ok(()) };
        let evaluators = self.evaluators(id, schema.unevaluated_items, value)?;
        let mut found = 0;
        for (index, value) in array.elements().enumerate() {
            self.budget.spend(1 + evaluators.len())?;
            let contained = |by: &Subschema| {
                by.contains.map_or(Ok(false), |contains| self.holds(contains.schema, value))
            };
            let mut evaluated = contained(schema)?;
            found += u64::from(evaluated);
            for other in &evaluators {
                evaluated |= other.item(index).or(other.unevaluated_items).is_some();
                evaluated = evaluated || contained(other)?;
            }
            let unevaluated = schema.unevaluated_items.filter(|_| !evaluated);
            let given = schema.item(index).map(|id| ("items", id));
            if let Some((keyword, schema)) =
                given.or(unevaluated.map(|id| ("unevaluatedItems", id)))
                && !self.holds(schema, value)?
            {
                report(Fault::Element { index, child: Child { keyword, schema, value } })?;
            }
        }
        match schema.contains {
            Some(bounds) if found < bounds.min || bounds.max.is_some_and(|max| found > max) => {
                report(Fault::Contains { bounds, found })
            }
            _ => Ok(()),
        }
    }

    fn in_place_faults(
        &self,
        schema: &Subschema,
        value: Node<'_>,
        report: Report<'_>,
    ) -> Result<(), Stop> {
        for &id in &schema.all_of {
            if !self.holds(id, value)? {
                report(Fault::InPlace(id))?;
            }
        }
        for choice in &schema.choices {
            self.choice_fault(choice, value)?.map_or(Ok(()), &mut *report)?;
        }
        match schema.not {
            Some(id) if self.holds(id, value)? => report(Fault::Not),
            _ => Ok(()),
        }
    }

    pub fn choice_fault<'c>(
        &self,
        choice: &'c Choice,
        value: Node<'_>,
    ) -> Result<Option<Fault<'c>>, Exhausted> {
        let (keyword, branches, worth_finding) = match choice {
            Choice::AnyOf(branches) => ("anyOf", branches, 1),
            Choice::OneOf(branches) => ("oneOf", branches, 2),
            Choice::If(rule) => {
                let due =
                    if self.holds(rule.condition, value)? { rule.then } else { rule.otherwise };
                let Some(due) = due else { return Ok(None) };
                return Ok((!self.holds(due, value)?).then_some(Fault::InPlace(due)));
            }
        };
        Ok(match self.passed(branches, value, worth_finding)?.len() {
            0 => Some(Fault::NoBranch { keyword, branches }),
            1 => None,
            _ => Some(Fault::SeveralBranches),
        })
    }

    /// The subschemas below `id` that spare a member or element its `unevaluated` keyword.
    fn evaluators(
        &self,
        id: Id,
        unevaluated: Option<Id>,
        value: Node<'_>,
    ) -> Result<Vec<&'g Subschema>, Exhausted> {
        if unevaluated.is_none() {
            return Ok(Vec::new());
        }
        let (mut pending, mut found) = (vec![id], BTreeSet::new());
        while let Some(next) = pending.pop() {
            self.budget.spend(1)?;
            if !found.insert(next) {
                continue;
            }
            pending.extend(&self.graph[next].all_of);
            for choice in &self.graph[next].choices {
                match choice {
                    Choice::AnyOf(branches) | Choice::OneOf(branches) => {
                        pending.extend(self.passed(branches, value, usize::MAX)?);
                    }
                    Choice::If(rule) if self.holds(rule.condition, value)? => {
                        pending.extend(rule.then.into_iter().chain([rule.condition]));
                    }
                    Choice::If(rule) => pending.extend(rule.otherwise),
                }
            }
        }
        Ok(found.into_iter().filter(|other| *other != id).map(|id| &self.graph[id]).collect())
    }
}
