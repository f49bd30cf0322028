//! Checks a value against any one subschema: for its verdict, or fault by fault.
//!
//! Every part of the work spends steps, and a judge that runs out has no verdict. That passes up
//! through `not`, `if` and unions as an error, and so never turns into "valid".

use std::{cell::RefCell, collections::HashMap};

use foldhash::fast::FixedState;
use jsonschema::{
    JsonType,
    json::{Node as _, NodeIdentity},
};

use super::{
    exhaustion::ExhaustionSite,
    fault::{Fault, Report, Stop},
};
use crate::json::{
    Node,
    budget::{Budget, Exhausted},
    document::bytes_of,
    graph::{Assertion, Graph, Id, Subschema, Types},
};
use crate::stack::StackGuard;

/// Verdicts that took fewer steps are cheaper to reach again than to keep.
const MIN_STEPS_REMEMBERED: usize = 512;

/// Evaluates values against the subschemas of one graph, within one budget.
pub struct Judge<'g> {
    pub graph: &'g Graph,
    pub budget: &'g Budget,
    pub(super) exhaustion: ExhaustionSite,
    pub(super) stack: StackGuard,
    /// The verdicts so far. Without them, unions over a recursive schema take exponential time.
    verdicts: RefCell<HashMap<(Id, Option<NodeIdentity>), bool, FixedState>>,
}

impl<'g> Judge<'g> {
    /// A judge serves for one document, since it remembers values by their addresses.
    pub fn new(graph: &'g Graph, budget: &'g Budget) -> Self {
        let (exhaustion, verdicts) = Default::default();
        Self { graph, budget, exhaustion, stack: StackGuard::new(), verdicts }
    }

    /// Ends the work as if its steps had run out, if the stack has no room for another level.
    #[inline(always)]
    pub(super) fn require_stack(&self) -> Result<(), Exhausted> {
        if self.stack.has_room() { Ok(()) } else { Err(Exhausted) }
    }

    #[inline(always)]
    pub fn holds(&self, id: Id, value: Node<'_>) -> Result<bool, Exhausted> {
        let plan = self.graph.plan(id);
        self.budget.spend(1)?;
        Ok(self.has_type(plan.types, value)?
            && (plan.is_type_only || self.holds_beyond_type(plan.target, value)?))
    }

    #[inline]
    pub fn asserts(&self, assertion: &Assertion, value: Node<'_>) -> Result<bool, Exhausted> {
        self.budget.spend(1)?;
        assertion
            .holds(value, self.budget)
            .inspect_err(|_| self.exhaustion.note(value, assertion.pattern()))
    }

    /// Reports each fault until `report` has had enough.
    pub fn faults(&self, id: Id, value: Node<'_>, report: &mut impl Report) -> Result<(), Stop> {
        let schema = &self.graph[id];
        if !self.has_type(schema.types, value)? {
            // What else is wrong with a value of the wrong type is of no help.
            return report(Fault::Type(schema.types));
        }
        self.assertion_faults(schema, value, report)?;
        self.missing_keys(schema, value, report)?;
        self.member_faults(id, value, report)?;
        self.element_faults(id, value, report)?;
        self.in_place_faults(id, value, report)
    }

    #[inline(always)]
    fn has_type(&self, types: Types, value: Node<'_>) -> Result<bool, Exhausted> {
        let wanted = match value.json_type() {
            JsonType::Object => Types::OBJECT,
            JsonType::Array => Types::ARRAY,
            JsonType::String => Types::STRING,
            JsonType::Boolean => Types::BOOLEAN,
            JsonType::Null => Types::NULL,
            _ if types & Types::NUMBER == Types::INTEGER => return self.is_integer(value),
            _ => Types::NUMBER,
        };
        Ok(types.includes(wanted))
    }

    fn is_integer(&self, number: Node<'_>) -> Result<bool, Exhausted> {
        let digits = bytes_of(number);
        self.budget.spend(digits.len())?;
        Ok(digits.iter().all(u8::is_ascii_digit) || Types::of(&number) == Types::INTEGER)
    }

    fn holds_beyond_type(&self, id: Id, value: Node<'_>) -> Result<bool, Exhausted> {
        self.require_stack()?;
        let key = || (id, value.identity());
        if !self.verdicts.borrow().is_empty()
            && let Some(known) = self.verdicts.borrow().get(&key())
        {
            return Ok(*known);
        }
        let before = self.budget.left();
        let holds = match self.first_fault(id, value) {
            Ok(()) => true,
            Err(Stop::Enough) => false,
            Err(Stop::Exhausted) => {
                self.exhaustion.note(value, None);
                return Err(Exhausted);
            }
        };
        if before - self.budget.left() >= MIN_STEPS_REMEMBERED {
            self.verdicts.borrow_mut().insert(key(), holds);
        }
        Ok(holds)
    }

    /// Stops at any fault of a value of the right type. It counts the required keys, where
    /// [`Self::faults`] has to name the missing ones.
    #[inline]
    fn first_fault(&self, id: Id, value: Node<'_>) -> Result<(), Stop> {
        let (schema, plan) = (&self.graph[id], self.graph.plan(id));
        let stop = &mut |_: Fault<'_>| Err(Stop::Enough);
        self.budget.spend(1)?;
        self.assertion_faults(schema, value, stop)?;
        if plan.looks_at_members && self.member_faults(id, value, stop)? > 0 {
            return Err(Stop::Enough);
        }
        if !schema.dependent_required.is_empty() {
            self.missing_keys(schema, value, stop)?;
        }
        if plan.looks_at_elements {
            self.element_faults(id, value, stop)?;
        }
        if plan.applies_in_place {
            self.in_place_faults(id, value, stop)?;
        }
        Ok(())
    }

    #[inline]
    fn assertion_faults(
        &self,
        schema: &Subschema,
        value: Node<'_>,
        report: &mut impl Report,
    ) -> Result<(), Stop> {
        for assertion in &schema.assertions {
            if !self.asserts(assertion, value)? {
                report(Fault::Assertion(assertion))?;
            }
        }
        Ok(())
    }
}
