//! Holding a finished value to what was needed of it.

use jsonschema::json::{Array as _, Json as _, JsonText, Node as _, Object as _};
use serde_json::Value;

use super::{
    Found, Goal, Need, Outcome, Search, Sub,
    need::{ChoiceOf, Indexes, Keys},
    state::{Open, State},
};
use crate::json::{
    Document, Node,
    budget::{Budget, Exhausted},
    graph::Types,
    number::{are_unique, equals},
    validate::{JUDGE_STEPS, Judge},
};

type Holds = Result<bool, Exhausted>;

impl<'g> Search<'g> {
    pub(super) fn meets(&self, goal: &Goal<'g>, text: &str) -> Holds {
        self.examine(text, |value, budget| {
            Ok(self.is_valid(goal, value, budget)? && self.is_sent(goal, value, budget)?)
        })
    }

    /// Where the value must be one of a list, trying them all decides the goal.
    pub(super) fn first_listed(&self, goal: &Goal<'g>, kind: Types, values: &[Value]) -> Outcome {
        self.budget.spend(values.len() / 64)?;
        Found::any(values.iter().filter(|value| Types::of(value) == kind), |value| {
            let text = value.to_string();
            let mut found = Found::Nothing;
            self.examine(&text, |value, budget| {
                if self.is_valid(goal, value, budget)? {
                    found = match self.is_sent(goal, value, budget)? {
                        true => Found::value(text.as_str()),
                        false if goal.sent.mentioned.is_empty() => Found::Nothing,
                        // What is only mentioned here may yet apply, and make the value a map.
                        false => Found::Unknown,
                    };
                }
                Ok(true)
            })?;
            Ok(found)
        })
    }

    /// The first of some scalars that fits the state's facts.
    pub(super) fn first_fit(
        &self,
        state: &State<'g>,
        candidates: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Option<Found>, Exhausted> {
        for text in candidates {
            let fits = self.examine(text.as_ref(), |value, budget| {
                let judge = Judge::new(self.writer, budget);
                Ok(Types::of(&value) == state.kind
                    && all(&state.facts, |fact| holds(fact, value, budget))?
                    && all(state.assertions(), |assertion| judge.asserts(assertion, value))?)
            })?;
            if fits {
                return Ok(Some(Found::value(text.as_ref())));
            }
        }
        Ok(None)
    }

    /// The positions of the open alternatives that a value gets wrong.
    pub(super) fn violated(&self, open: &[Open<'g>], text: &str) -> Result<Vec<usize>, Exhausted> {
        let mut violated = Vec::new();
        self.examine(text, |value, budget| {
            for (at, open) in open.iter().enumerate() {
                let is_met = match open {
                    Open::Need(need) => holds(need, value, budget)?,
                    Open::Applied(of) => holds(&Need::Choose(*of), value, budget)?,
                    Open::MoreBranches(..) => true,
                };
                violated.extend((!is_met).then_some(at));
            }
            Ok(true)
        })?;
        Ok(violated)
    }

    pub(super) fn name_passes(&self, names: Sub<'g>, key: &str) -> Holds {
        self.budget.in_smaller_steps(JUDGE_STEPS, |budget| name_passes(names, key, budget))
    }

    fn is_valid(&self, goal: &Goal<'g>, value: Node<'_>, budget: &Budget) -> Holds {
        let judge = Judge::new(self.writer, budget);
        Ok(all(goal.needs.iter().rev(), |need| holds(need, value, budget))?
            && all(&goal.sent.applied, |id| judge.holds(*id, value))?)
    }

    fn is_sent(&self, goal: &Goal<'g>, value: Node<'_>, budget: &Budget) -> Holds {
        Judge::new(self.writer, budget).is_declared(&goal.sent, value)
    }

    /// A text that nests too deeply for a payload passes nothing.
    fn examine(&self, text: &str, ask: impl FnOnce(Node<'_>, &Budget) -> Holds) -> Holds {
        self.budget.spend(1 + text.len() / 128)?;
        let Ok(document) = Document::parse(text.as_bytes()) else { return Ok(false) };
        self.budget.in_smaller_steps(JUDGE_STEPS, |budget| ask(document.root(), budget))
    }
}

fn holds(need: &Need<'_>, value: Node<'_>, budget: &Budget) -> Holds {
    budget.spend(1)?;
    if !need.suits(Types::of(&value)) {
        return Ok(false);
    }
    let passes = |sub: &Sub<'_>, value| Judge::new(sub.graph, budget).holds(sub.id, value);
    let passed = |of: &ChoiceOf<'_>, branches, most| {
        Judge::new(of.owner.graph, budget).passed(branches, value, most).map(|it| it.len())
    };
    let member = |key: &str| value.as_object().and_then(|object| object.get(&key.to_owned()));
    let members = || value.as_object().into_iter().flat_map(|object| object.members());
    let elements = || value.as_array().into_iter().flat_map(|array| array.elements());
    Ok(match need {
        Need::All(needs) => all(needs.iter(), |need| holds(need, value, budget))?,
        Need::Pass(sub) => passes(sub, value)?,
        Need::Fail(sub) => !passes(sub, value)?,
        Need::Choose(of) => {
            Judge::new(of.owner.graph, budget).choice_fault(of.choice(), value)?.is_none()
        }
        Need::NoBranch { union, except } => {
            let (before, after) = union.branches().split_at(except.unwrap_or(0));
            passed(union, before, 1)? + passed(union, &after[except.iter().len()..], 1)? == 0
        }
        Need::Branches { union, from, count } => {
            passed(union, &union.branches()[*from..], *count)? == *count
        }

        Need::OfType(_) | Need::NotOfType(_) => true,
        Need::Is(other) => equals(&value, other),
        Need::IsNot(other) => !equals(&value, other),
        Need::Breaks(sub, keyword) => {
            let judge = Judge::new(sub.graph, budget);
            !all(sub.assertion(*keyword), |assertion| judge.asserts(assertion, value))?
        }
        Need::Size(_, sizes) => {
            let characters = value.string_length().unwrap_or(0) as usize;
            sizes.contains(characters + members().count() + elements().count())
        }
        Need::Matches(sub, at, wanted) => value
            .as_string()
            .is_some_and(|it| sub.pattern_properties[*at].0.matches(&it) == *wanted),

        Need::Lacks(key) => member(key).is_none(),
        Need::Member(key, need) => any(member(key), |member| holds(need, member, budget))?,
        Need::SomeMember(keys, need) => any(members(), |(key, member)| {
            let is_among = match keys {
                Keys::Matching(sub, at) => sub.pattern_properties[*at].0.matches(&key),
                Keys::Additional(sub) => sub.declared_for(&key).next().is_none(),
                Keys::Misnamed(names) => !name_passes(*names, &key, budget)?,
                Keys::Unevaluated(sub) => !passes(sub, value)?,
            };
            Ok(is_among && holds(need, member, budget)?)
        })?,

        Need::Element(at, need) => any(elements().nth(*at), |it| holds(need, it, budget))?,
        Need::SomeElement(Indexes::From(from), need) => {
            any(elements().skip(*from), |it| holds(need, it, budget))?
        }
        Need::SomeElement(Indexes::Unevaluated(sub), need) => {
            !passes(sub, value)? && any(elements(), |it| holds(need, it, budget))?
        }
        Need::Contains(sub, counts) => {
            let hits = elements().map(|element| passes(sub, element).map(usize::from));
            counts.contains(hits.sum::<Result<_, _>>()?)
        }
        Need::Repeats => !are_unique(value),
    })
}

fn name_passes(names: Sub<'_>, key: &str, budget: &Budget) -> Holds {
    let judge = Judge::new(names.graph, budget);
    JsonText::with_string_node(&mut Default::default(), key, |name| judge.holds(names.id, name))
}

fn any<T>(items: impl IntoIterator<Item = T>, holds: impl FnMut(T) -> Holds) -> Holds {
    items.into_iter().map(holds).find(|outcome| *outcome != Ok(false)).unwrap_or(Ok(false))
}

fn all<T>(items: impl IntoIterator<Item = T>, holds: impl FnMut(T) -> Holds) -> Holds {
    items.into_iter().map(holds).find(|outcome| *outcome != Ok(true)).unwrap_or(Ok(true))
}
