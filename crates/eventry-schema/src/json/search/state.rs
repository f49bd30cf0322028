//! What is known of a value at one point of the search.

use std::{collections::HashMap, rc::Rc, slice};

use indexmap::IndexSet;
use serde_json::Value;

use super::{
    Constraint, Goal, SchemaRef, Search,
    constraint::{ChoiceRef, CountRange},
};
use crate::json::{
    budget::Exhausted,
    declared::Case,
    graph::{Assertion, Choice, Conditional, Types},
    number::equals,
};

#[derive(Clone)]
pub struct SearchState<'g> {
    pub kind: Types,
    /// The writer's subschemas that apply here. They, and no others, declare keys.
    pub case: Case<'g>,
    pub passed: IndexSet<SchemaRef<'g>>,
    pub failed: IndexSet<SchemaRef<'g>>,
    /// The constraints that leave no alternatives.
    pub facts: Vec<Constraint<'g>>,
    pub open: Vec<Disjunction<'g>>,
    /// Disjunctions that this part of the search does not branch on, but whose names are still
    /// declared.
    pub set_aside: Vec<Disjunction<'g>>,
    /// Whether each open choice has been tried alone since the last failure was chosen.
    pub probed: bool,
}

/// Alternatives, of which one must be taken.
#[derive(Clone)]
pub enum Disjunction<'g> {
    /// A constraint with alternatives: a `Fail`, `IsNot`, `Choose`, `NoBranch` or `Branches`.
    Constraint(Constraint<'g>),
    /// A choice of the writer's, whose outcome declares keys.
    Applied(ChoiceRef<'g>),
    /// Which of these further branches of the writer's `anyOf` are applied too.
    MoreBranches(ChoiceRef<'g>, Rc<[usize]>),
}

/// Whether what was added agrees with what was known.
type Consistent = Result<bool, Exhausted>;

impl<'g> SearchState<'g> {
    pub fn start(
        search: &mut Search<'g>,
        goal: &Goal<'g>,
        kind: Types,
    ) -> Result<Option<Self>, Exhausted> {
        let mut applied = goal.position.applied.iter().map(|id| &search.writer[*id]);
        if !applied.all(|schema| schema.types.includes(kind))
            || !goal.constraints.iter().all(|constraint| constraint.allows_type(kind))
        {
            return Ok(None);
        }
        let (passed, failed, facts, open, set_aside) = Default::default();
        let case = Case::new(search.writer);
        let mut state = Self { kind, case, passed, failed, facts, open, set_aside, probed: false };
        state.case.mention(goal.position.mentioned.iter().copied(), search.budget)?;
        for id in &goal.position.applied {
            if !state.apply(search, SchemaRef::of(search.writer, *id))? {
                return Ok(None);
            }
        }
        Ok(state.assume_all(search, goal.constraints.iter().cloned())?.then_some(state))
    }

    /// Records that the value passes a subschema of the writer's, which declares its keys.
    pub fn apply(&mut self, search: &mut Search<'g>, schema: SchemaRef<'g>) -> Consistent {
        if !self.case.applied.insert(schema.id) {
            return Ok(true);
        }
        let conditions = schema.choices.iter().filter_map(|choice| match choice {
            Choice::If(conditional) => Some(conditional.condition),
            _ => None,
        });
        self.case.mention(conditions.chain(schema.not), search.budget)?;
        self.open.extend(schema.choices().map(Disjunction::Applied));
        for id in &schema.all_of {
            if !self.apply(search, schema.resolve(*id))? {
                return Ok(false);
            }
        }
        self.note_passed(search, schema)
    }

    pub fn assume_all(
        &mut self,
        search: &mut Search<'g>,
        constraints: impl IntoIterator<Item = Constraint<'g>>,
    ) -> Consistent {
        for constraint in constraints {
            if !self.assume(search, constraint)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn assume(&mut self, search: &mut Search<'g>, constraint: Constraint<'g>) -> Consistent {
        if !constraint.allows_type(self.kind) {
            return Ok(false);
        }
        let is_container = Types::CONTAINERS.includes(self.kind);
        match &constraint {
            Constraint::All(constraints) => {
                return self.assume_all(search, constraints.iter().cloned());
            }
            Constraint::Pass(schema) if self.passed.contains(schema) => {}
            Constraint::Pass(schema) => {
                let parts = schema.all_of.iter().map(|id| Constraint::Pass(schema.resolve(*id)));
                let parts = parts.chain(schema.choices().map(Constraint::Choose));
                return Ok(self.note_passed(search, *schema)? && self.assume_all(search, parts)?);
            }
            Constraint::Fail(schema) => return self.fail(search, *schema),
            Constraint::OfType(_) | Constraint::NotOfType(_) => {}
            Constraint::IsNot(value) if Types::of(&&**value) != self.kind => {}
            Constraint::IsNot(_) if is_container => {
                self.open.push(Disjunction::Constraint(constraint))
            }
            Constraint::Violates(schema, keyword) if is_container => {
                let listed = schema.get().assertion(*keyword).and_then(Assertion::listed_values);
                search.budget.spend(listed.map_or(0, <[_]>::len))?;
                let differs = |value: &Value| Constraint::IsNot(Rc::new(value.clone()));
                return self.assume_all(search, listed.into_iter().flatten().map(differs));
            }
            Constraint::Choose(_) | Constraint::NoBranch { .. } | Constraint::Branches { .. } => {
                self.open.push(Disjunction::Constraint(constraint));
            }
            _ => self.facts.push(constraint),
        }
        Ok(true)
    }

    fn note_passed(&mut self, search: &mut Search<'g>, schema: SchemaRef<'g>) -> Consistent {
        search.budget.spend(1)?;
        if !schema.types.includes(self.kind) || search.any_implies(&[schema], &self.failed)? {
            return Ok(false);
        }
        self.passed.insert(schema);
        schema.not.map_or(Ok(true), |id| self.fail(search, schema.resolve(id)))
    }

    fn fail(&mut self, search: &mut Search<'g>, schema: SchemaRef<'g>) -> Consistent {
        if !self.failed.insert(schema) || !schema.types.includes(self.kind) {
            return Ok(true);
        }
        self.open.push(Disjunction::Constraint(Constraint::Fail(schema)));
        Ok(!search.any_implies(&self.passed, &[schema])? && search.can_fail(schema, self.kind)?)
    }

    /// The assertions that the value must pass.
    pub fn assertions(&self) -> impl Iterator<Item = &'g Assertion> {
        let all = self.passed.iter().flat_map(|schema| &schema.get().assertions);
        all.filter(|assertion| assertion.keyword.applies_to().includes(self.kind))
    }

    /// The assertions that the value must fail.
    pub fn violated_assertions(&self) -> impl Iterator<Item = &'g Assertion> {
        self.facts.iter().filter_map(|fact| match fact {
            Constraint::Violates(schema, keyword) => schema.get().assertion(*keyword),
            _ => None,
        })
    }

    /// The scalars that the value must not be.
    pub fn excluded_values(&self) -> impl Iterator<Item = &Value> {
        let listed = self.violated_assertions().filter_map(Assertion::listed_values).flatten();
        let single = self.facts.iter().filter_map(|fact| match fact {
            Constraint::IsNot(value) => Some(&**value),
            _ => None,
        });
        single
            .chain(listed.map(|value| value as &Value))
            .filter(|value| Types::of(value) == self.kind)
    }

    /// The shortest list that the value must be in.
    pub fn listed_values(&self) -> Option<&[Value]> {
        let exact = self.facts.iter().find_map(exactly);
        exact.or_else(|| {
            self.assertions().filter_map(Assertion::listed_values).min_by_key(|list| list.len())
        })
    }

    pub fn sizes(&self) -> CountRange {
        let needed = self.facts.iter().filter_map(|fact| match fact {
            Constraint::Size(_, sizes) => Some(*sizes),
            _ => None,
        });
        self.assertions()
            .filter_map(CountRange::allowed_by)
            .chain(needed)
            .fold(CountRange::ANY, CountRange::and)
    }

    /// The shortest list that a member must be in, if that member is sure to be there.
    pub fn tag_values(&self, tag: &str) -> Option<&[Value]> {
        let constraints = self.facts.iter().filter_map(|fact| match fact {
            Constraint::Member(key, constraint) if **key == *tag => Some(&**constraint),
            _ => None,
        });
        let is_required = self.passed.iter().any(|schema| schema.required.contains(tag));
        if self.kind != Types::OBJECT || !is_required && constraints.clone().next().is_none() {
            return None;
        }
        let given = self
            .passed
            .iter()
            .filter_map(|schema| Some(schema.resolve(*schema.properties.get(tag)?)));
        let listed = given.filter_map(|member| member.get().listed_values());
        constraints
            .filter_map(exactly)
            .chain(listed.map(|list| list as &[Value]))
            .min_by_key(|list| list.len())
    }

    /// Drops the conditionals that test a known tag for other values, since they ask nothing.
    pub fn drop_conditionals_for_other_tags(&mut self) {
        let mut known = HashMap::new();
        let mut is_idle = |open: &Disjunction<'g>| {
            let (Disjunction::Applied(choice)
            | Disjunction::Constraint(Constraint::Choose(choice))) = open
            else {
                return None;
            };
            let Choice::If(Conditional { condition, otherwise: None, .. }) = choice.get() else {
                return None;
            };
            let (tag, tested) = choice.owner.graph.tag_test(*condition)?;
            let values = (*known.entry(tag).or_insert_with(|| self.tag_values(tag)))?;
            let is_met = values.iter().any(|value| tested.iter().any(|tag| equals(&tag, value)));
            Some(!is_met)
        };
        let asking = self.open.iter().filter(|open| is_idle(open) != Some(true));
        self.open = asking.cloned().collect();
    }

    /// The writer's case for the value, in which whatever is still open is mentioned. The case is
    /// empty where `const` or `enum` may declare all that the value holds.
    pub fn writer_case(&self, search: &Search<'g>) -> Result<Case<'g>, Exhausted> {
        let mut case = self.case.clone();
        for open in self.open.iter().chain(&self.set_aside) {
            match open {
                Disjunction::Applied(choice) => {
                    case.mention(choice.get().subschemas(), search.budget)?
                }
                Disjunction::MoreBranches(choice, more) => {
                    case.mention(
                        more.iter().map(|index| choice.branches()[*index]),
                        search.budget,
                    )?;
                }
                Disjunction::Constraint(_) => {}
            }
        }
        Ok(if case.may_be_spelled_out() { Case::new(search.writer) } else { case })
    }

    /// The subschemas of the same value that evaluate members and elements for the `unevaluated`
    /// keywords of `schema`: those that are known to pass or, with `possibly`, those not known to
    /// fail.
    pub fn evaluators(&self, schema: SchemaRef<'g>, possibly: bool) -> Vec<SchemaRef<'g>> {
        let passes = |part: &SchemaRef<'g>| {
            self.passed.contains(part)
                || possibly && !self.failed.contains(part) && part.types.includes(self.kind)
        };
        let mut found = IndexSet::from([schema]);
        let mut next = 0;
        while let Some(&current) = found.get_index(next) {
            next += 1;
            found.extend(current.all_of.iter().map(|id| current.resolve(*id)));
            for choice in &current.choices {
                let parts = choice.subschemas().map(|id| current.resolve(id));
                match choice {
                    Choice::OneOf(_) if parts.clone().any(|part| self.passed.contains(&part)) => {
                        found.extend(parts.filter(|part| self.passed.contains(part)));
                    }
                    Choice::AnyOf(_) | Choice::OneOf(_) => found.extend(parts.filter(passes)),
                    Choice::If(conditional) => {
                        let condition = current.resolve(conditional.condition);
                        if passes(&condition) {
                            found.extend(
                                conditional
                                    .then
                                    .map(|id| current.resolve(id))
                                    .into_iter()
                                    .chain([condition]),
                            );
                        }
                        if self.failed.contains(&condition)
                            || possibly && !self.passed.contains(&condition)
                        {
                            found.extend(conditional.otherwise.map(|id| current.resolve(id)));
                        }
                    }
                }
            }
        }
        found.into_iter().skip(1).collect()
    }

    /// The steps that it takes to copy the state.
    pub fn size(&self) -> usize {
        let lists = self.passed.len() + self.failed.len() + self.facts.len() + self.open.len();
        1 + (lists + self.case.mentioned.len()) / 16
    }
}

fn exactly<'n>(constraint: &'n Constraint<'_>) -> Option<&'n [Value]> {
    if let Constraint::Is(value) = constraint { Some(slice::from_ref(value)) } else { None }
}
