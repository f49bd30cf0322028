//! The keywords that look at the members of an object and the elements of an array.

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use jsonschema::json::{Array as _, Json as _, JsonText, Node as _, Object as _};

use super::{
    fault::{Child, Fault, Report, Stop},
    judge::Judge,
};
use crate::json::{
    Node,
    budget::Exhausted,
    document::bytes_of,
    graph::{Id, Subschema},
    pattern::Pattern,
};

/// In an object up to this size, one key is sought directly. A larger one is walked key by key, so
/// that each escape in its keys is paid for.
const MAX_SEARCHED_BYTES: usize = 4096;

impl Judge<'_> {
    /// Pays for one walk over an object, whose repeated keys take time though they are not seen.
    #[inline]
    pub(super) fn pay_for_walk(&self, object: Node<'_>) -> Result<(), Exhausted> {
        self.budget.spend(bytes_of(object).len() / 64)
    }

    /// Pays for reading a key and looking it up. One with escapes is copied.
    #[inline]
    #[expect(clippy::ptr_arg, reason = "the cost depends on whether it is owned")]
    pub(super) fn pay_for_key(&self, key: &Cow<'_, str>) -> Result<(), Exhausted> {
        self.budget.spend(match key {
            Cow::Borrowed(key) => 2 + key.len() / 8,
            Cow::Owned(key) => 6 + key.len(),
        })
    }

    /// Whether a pattern matches the key of a member.
    #[inline]
    pub(super) fn key_matches(
        &self,
        pattern: &Arc<Pattern>,
        key: &str,
        member: Node<'_>,
    ) -> Result<bool, Exhausted> {
        pattern.test(key, self.budget).inspect_err(|_| self.exhaustion.note(member, Some(pattern)))
    }

    pub(super) fn missing_keys(
        &self,
        schema: &Subschema,
        value: Node<'_>,
        report: &mut impl Report,
    ) -> Result<(), Stop> {
        let asks = schema.required.len() + schema.dependent_required.len() > 0;
        let Some(object) = value.as_object().filter(|_| asks) else { return Ok(()) };
        self.pay_for_walk(value)?;
        let mut keys = HashSet::with_capacity(object.len());
        for (key, _) in object.members() {
            self.budget.spend(4).and_then(|()| self.pay_for_key(&key))?;
            keys.insert(key);
        }
        let has = |key: &str| self.budget.spend(3 + key.len() / 16).map(|()| keys.contains(key));
        for key in &schema.required {
            if !has(key)? {
                report(Fault::Missing { key, because_of: None })?;
            }
        }
        for (present, needed) in &schema.dependent_required {
            for key in if has(present)? { &needed[..] } else { &[] } {
                if !has(key)? {
                    report(Fault::Missing { key, because_of: Some(present) })?;
                }
            }
        }
        Ok(())
    }

    /// Gives how many of the required keys are missing, and leaves it to the caller to report them.
    pub(super) fn member_faults(
        &self,
        id: Id,
        value: Node<'_>,
        report: &mut impl Report,
    ) -> Result<usize, Stop> {
        let (schema, plan) = (&self.graph[id], self.graph.plan(id));
        let Some(object) = value.as_object() else { return Ok(0) };
        self.pay_for_walk(value)?;
        let bytes = bytes_of(value).len();
        if plan.only_requires_one_key && bytes <= MAX_SEARCHED_BYTES {
            self.budget.spend(2 * object.len() + bytes / 32)?;
            return Ok(schema.required.iter().filter(|key| object.get(key).is_none()).count());
        }
        let evaluators = match schema.unevaluated_properties {
            Some(_) => self.evaluators(id, value)?,
            None => Vec::new(),
        };
        let (mut missing, mut name_buffer) = (schema.required.len(), Default::default());
        for (key, value) in object.members() {
            self.pay_for_key(&key)?;
            let key = &*key;
            let is_plain_name = || {
                plan.name_pattern
                    .as_ref()
                    .map_or(Ok(false), |pattern| self.key_matches(pattern, key, value))
            };
            if let Some(names) = schema.property_names
                && !is_plain_name()?
            {
                self.budget.spend(2 + key.len() / 2)?;
                // Each name takes the same place in the buffer, so no judge may remember it.
                let passes = |name: Node<'_>| {
                    let judge = Judge::new(self.graph, self.budget);
                    judge.holds(names, name).inspect_err(|_| {
                        self.exhaustion.note(value, judge.exhaustion.pattern());
                        self.stack.merge(&judge.stack);
                    })
                };
                if !JsonText::with_string_node(&mut name_buffer, key, passes)? {
                    report(Fault::Name(key))?;
                }
            }
            let mut check = |keyword, schema| match self.holds(schema, value)? {
                true => Ok(()),
                false => report(Fault::Member { key, child: Child { keyword, schema, value } }),
            };
            let member = plan.members.get(key);
            missing -= usize::from(member.is_required);
            let mut is_declared = member.schema.is_some();
            if let Some(property) = member.schema {
                check("properties", property)?;
            }
            for (pattern, property) in &schema.pattern_properties {
                if self.key_matches(pattern, key, value)? {
                    is_declared = true;
                    check("properties", *property)?;
                }
            }
            match (schema.additional_properties, schema.unevaluated_properties) {
                _ if is_declared => {}
                (Some(additional), _) => check("additionalProperties", additional)?,
                (None, Some(unevaluated)) if !self.is_evaluated(key, value, &evaluators)? => {
                    check("unevaluatedProperties", unevaluated)?;
                }
                _ => {}
            }
        }
        Ok(missing)
    }

    fn is_evaluated(
        &self,
        key: &str,
        member: Node<'_>,
        evaluators: &[&Subschema],
    ) -> Result<bool, Exhausted> {
        for other in evaluators {
            self.budget.spend(2 + key.len() / 32)?;
            let takes_any = other.additional_properties.or(other.unevaluated_properties).is_some();
            if takes_any || other.properties.contains_key(key) {
                return Ok(true);
            }
            for (pattern, _) in &other.pattern_properties {
                if self.key_matches(pattern, key, member)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    pub(super) fn element_faults(
        &self,
        id: Id,
        value: Node<'_>,
        report: &mut impl Report,
    ) -> Result<(), Stop> {
        let (schema, Some(array)) = (&self.graph[id], value.as_array()) else { return Ok(()) };
        let evaluators = match schema.unevaluated_items {
            Some(_) => self.evaluators(id, value)?,
            None => Vec::new(),
        };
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
}
