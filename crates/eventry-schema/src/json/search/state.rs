//! What is known of a value at one point of the search.

use std::{collections::HashMap, rc::Rc, slice};

use indexmap::IndexSet;
use serde_json::Value;

use super::{
    Goal, Need, Search, Sub,
    need::{ChoiceOf, Span},
};
use crate::json::{
    budget::Exhausted,
    graph::{Assertion, Choice, Conditional, Types},
    number::equals,
    reading::Case,
};

#[derive(Clone)]
pub struct State<'g> {
    pub kind: Types,
    /// The writer's subschemas that apply here. They, and no others, declare keys.
    pub case: Case<'g>,
    pub passed: IndexSet<Sub<'g>>,
    pub failed: IndexSet<Sub<'g>>,
    /// The needs that leave no alternatives.
    pub facts: Vec<Need<'g>>,
    pub open: Vec<Open<'g>>,
    /// Alternatives that this part of the search does not try, but whose names are still declared.
    pub set_aside: Vec<Open<'g>>,
    /// Whether each open choice has been tried alone since the last flaw was chosen.
    pub probed: bool,
}

/// Alternatives, of which one must be taken.
#[derive(Clone)]
pub enum Open<'g> {
    /// A `Fail`, `IsNot`, `Choose`, `NoBranch` or `Branches`.
    Need(Need<'g>),
    /// A choice of the writer's, whose outcome declares keys.
    Applied(ChoiceOf<'g>),
    /// Which of these further branches of the writer's `anyOf` are applied too.
    MoreBranches(ChoiceOf<'g>, Rc<[usize]>),
}

/// Whether what was added agrees with what was known.
type Consistent = Result<bool, Exhausted>;

impl<'g> State<'g> {
    pub fn start(
        search: &mut Search<'g>,
        goal: &Goal<'g>,
        kind: Types,
    ) -> Result<Option<Self>, Exhausted> {
        let mut applied = goal.sent.applied.iter().map(|id| &search.writer[*id]);
        if !applied.all(|it| it.types.includes(kind)) || !goal.needs.iter().all(|it| it.suits(kind))
        {
            return Ok(None);
        }
        let (passed, failed, facts, open, set_aside) = Default::default();
        let case = Case::new(search.writer);
        let mut state = Self { kind, case, passed, failed, facts, open, set_aside, probed: false };
        state.case.mention(goal.sent.mentioned.iter().copied(), search.budget)?;
        for id in &goal.sent.applied {
            if !state.apply(search, Sub::of(search.writer, *id))? {
                return Ok(None);
            }
        }
        Ok(state.assume_all(search, goal.needs.iter().cloned())?.then_some(state))
    }

    /// The value passes a subschema of the writer's, which declares its keys.
    pub fn apply(&mut self, search: &mut Search<'g>, sub: Sub<'g>) -> Consistent {
        if !self.case.applied.insert(sub.id) {
            return Ok(true);
        }
        let conditions = sub.choices.iter().filter_map(|choice| match choice {
            Choice::If(rule) => Some(rule.condition),
            _ => None,
        });
        self.case.mention(conditions.chain(sub.not), search.budget)?;
        self.open.extend(sub.choices().map(Open::Applied));
        for id in &sub.all_of {
            if !self.apply(search, sub.to(*id))? {
                return Ok(false);
            }
        }
        self.note_passed(search, sub)
    }

    pub fn assume_all(
        &mut self,
        search: &mut Search<'g>,
        needs: impl IntoIterator<Item = Need<'g>>,
    ) -> Consistent {
        for need in needs {
            if !self.assume(search, need)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn assume(&mut self, search: &mut Search<'g>, need: Need<'g>) -> Consistent {
        if !need.suits(self.kind) {
            return Ok(false);
        }
        let is_container = Types::CONTAINERS.includes(self.kind);
        match &need {
            Need::All(needs) => return self.assume_all(search, needs.iter().cloned()),
            Need::Pass(sub) if self.passed.contains(sub) => {}
            Need::Pass(sub) => {
                let parts = sub.all_of.iter().map(|id| Need::Pass(sub.to(*id)));
                let parts = parts.chain(sub.choices().map(Need::Choose));
                return Ok(self.note_passed(search, *sub)? && self.assume_all(search, parts)?);
            }
            Need::Fail(sub) => return self.fail(search, *sub),
            Need::OfType(_) | Need::NotOfType(_) => {}
            Need::IsNot(value) if Types::of(&&**value) != self.kind => {}
            Need::IsNot(_) if is_container => self.open.push(Open::Need(need)),
            Need::Breaks(sub, keyword) if is_container => {
                let listed = sub.schema().assertion(*keyword).and_then(Assertion::listed_values);
                search.budget.spend(listed.map_or(0, <[_]>::len))?;
                let differs = |value: &Value| Need::IsNot(Rc::new(value.clone()));
                return self.assume_all(search, listed.into_iter().flatten().map(differs));
            }
            Need::Choose(_) | Need::NoBranch { .. } | Need::Branches { .. } => {
                self.open.push(Open::Need(need));
            }
            _ => self.facts.push(need),
        }
        Ok(true)
    }

    fn note_passed(&mut self, search: &mut Search<'g>, sub: Sub<'g>) -> Consistent {
        search.budget.spend(1)?;
        if !sub.types.includes(self.kind) || search.any_implies(&[sub], &self.failed)? {
            return Ok(false);
        }
        self.passed.insert(sub);
        sub.not.map_or(Ok(true), |id| self.fail(search, sub.to(id)))
    }

    fn fail(&mut self, search: &mut Search<'g>, sub: Sub<'g>) -> Consistent {
        if !self.failed.insert(sub) || !sub.types.includes(self.kind) {
            return Ok(true);
        }
        self.open.push(Open::Need(Need::Fail(sub)));
        Ok(!search.any_implies(&self.passed, &[sub])? && search.can_fail(sub, self.kind)?)
    }

    /// The assertions that the value must pass.
    pub fn assertions(&self) -> impl Iterator<Item = &'g Assertion> {
        let all = self.passed.iter().flat_map(|sub| &sub.schema().assertions);
        all.filter(|assertion| assertion.keyword.applies_to().includes(self.kind))
    }

    /// Those that it must fail.
    pub fn broken_assertions(&self) -> impl Iterator<Item = &'g Assertion> {
        self.facts.iter().filter_map(|fact| match fact {
            Need::Breaks(sub, keyword) => sub.schema().assertion(*keyword),
            _ => None,
        })
    }

    /// The scalars that it must not be.
    pub fn excluded_values(&self) -> impl Iterator<Item = &Value> {
        let listed = self.broken_assertions().filter_map(Assertion::listed_values).flatten();
        let single = self.facts.iter().filter_map(|fact| match fact {
            Need::IsNot(value) => Some(&**value),
            _ => None,
        });
        single.chain(listed.map(|value| value as &Value)).filter(|it| Types::of(it) == self.kind)
    }

    /// The shortest list that the value must be in.
    pub fn listed_values(&self) -> Option<&[Value]> {
        let exact = self.facts.iter().find_map(exactly);
        exact.or_else(|| {
            self.assertions().filter_map(Assertion::listed_values).min_by_key(|it| it.len())
        })
    }

    pub fn sizes(&self) -> Span {
        let needed = self.facts.iter().filter_map(|fact| match fact {
            Need::Size(_, sizes) => Some(*sizes),
            _ => None,
        });
        self.assertions().filter_map(Span::allowed_by).chain(needed).fold(Span::ANY, Span::and)
    }

    /// The shortest list that a member must be in, if that member is sure to be there.
    pub fn tag_values(&self, tag: &str) -> Option<&[Value]> {
        let needs = self.facts.iter().filter_map(|fact| match fact {
            Need::Member(key, need) if **key == *tag => Some(&**need),
            _ => None,
        });
        let is_required = self.passed.iter().any(|sub| sub.required.contains(tag));
        if self.kind != Types::OBJECT || !is_required && needs.clone().next().is_none() {
            return None;
        }
        let given = self.passed.iter().filter_map(|sub| Some(sub.to(*sub.properties.get(tag)?)));
        let listed = given.filter_map(|member| member.schema().listed_values());
        needs.filter_map(exactly).chain(listed.map(|it| it as &[Value])).min_by_key(|it| it.len())
    }

    /// Where conditionals dispatch on a tag that is known, all but one of them ask nothing.
    pub fn drop_rules_for_other_tags(&mut self) {
        let mut known = HashMap::new();
        let mut is_idle = |open: &Open<'g>| {
            let (Open::Applied(of) | Open::Need(Need::Choose(of))) = open else { return None };
            let Choice::If(Conditional { condition, otherwise: None, .. }) = of.choice() else {
                return None;
            };
            let (tag, tested) = of.owner.graph.tag_test(*condition)?;
            let values = (*known.entry(tag).or_insert_with(|| self.tag_values(tag)))?;
            let is_met = values.iter().any(|value| tested.iter().any(|tag| equals(&tag, value)));
            Some(!is_met)
        };
        let asking = self.open.iter().filter(|open| is_idle(open) != Some(true));
        self.open = asking.cloned().collect();
    }

    /// The writer's reading of the value, in which whatever is still open may apply. It is empty
    /// where all that the value holds may count as declared.
    pub fn reading(&self, search: &Search<'g>) -> Result<Case<'g>, Exhausted> {
        let mut case = self.case.clone();
        for open in self.open.iter().chain(&self.set_aside) {
            match open {
                Open::Applied(of) => case.mention(of.choice().subschemas(), search.budget)?,
                Open::MoreBranches(of, more) => {
                    case.mention(more.iter().map(|at| of.branches()[*at]), search.budget)?;
                }
                Open::Need(_) => {}
            }
        }
        Ok(if case.may_be_spelled_out() { Case::new(search.writer) } else { case })
    }

    /// The subschemas in place below `sub` that spare members and elements its `unevaluated`
    /// keywords: those that are known to pass or, with `possibly`, those not known to fail.
    pub fn evaluators(&self, sub: Sub<'g>, possibly: bool) -> Vec<Sub<'g>> {
        let passes = |it: &Sub<'g>| {
            self.passed.contains(it)
                || possibly && !self.failed.contains(it) && it.types.includes(self.kind)
        };
        let mut found = IndexSet::from([sub]);
        let mut next = 0;
        while let Some(&at) = found.get_index(next) {
            next += 1;
            found.extend(at.all_of.iter().map(|id| at.to(*id)));
            for choice in &at.choices {
                let parts = choice.subschemas().map(|id| at.to(id));
                match choice {
                    Choice::OneOf(_) if parts.clone().any(|it| self.passed.contains(&it)) => {
                        found.extend(parts.filter(|it| self.passed.contains(it)));
                    }
                    Choice::AnyOf(_) | Choice::OneOf(_) => found.extend(parts.filter(passes)),
                    Choice::If(rule) => {
                        let condition = at.to(rule.condition);
                        if passes(&condition) {
                            found.extend(
                                rule.then.map(|id| at.to(id)).into_iter().chain([condition]),
                            );
                        }
                        if self.failed.contains(&condition)
                            || possibly && !self.passed.contains(&condition)
                        {
                            found.extend(rule.otherwise.map(|id| at.to(id)));
                        }
                    }
                }
            }
        }
        found.into_iter().skip(1).collect()
    }

    /// The steps that it takes to copy it.
    pub fn size(&self) -> usize {
        let lists = self.passed.len() + self.failed.len() + self.facts.len() + self.open.len();
        1 + (lists + self.case.mentioned.len()) / 16
    }
}

fn exactly<'n>(need: &'n Need<'_>) -> Option<&'n [Value]> {
    if let Need::Is(value) = need { Some(slice::from_ref(value)) } else { None }
}
