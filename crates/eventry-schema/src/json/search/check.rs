//! Checks a finished value against its constraints, with the real validator.

use jsonschema::json::{Array as _, Json as _, JsonText, Node as _, Object as _};
use serde_json::Value;

use super::{
    Constraint, Found, Goal, SchemaRef, Search, SearchResult,
    constraint::{ChoiceRef, Indexes, Keys},
    state::{Disjunction, SearchState},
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
    pub(super) fn first_listed(
        &self,
        goal: &Goal<'g>,
        kind: Types,
        values: &[Value],
    ) -> SearchResult {
        self.budget.spend(values.len() / 64)?;
        Found::any(values.iter().filter(|value| Types::of(value) == kind), |value| {
            let text = value.to_string();
            let mut found = Found::Nothing;
            self.examine(&text, |value, budget| {
                if self.is_valid(goal, value, budget)? {
                    found = match self.is_sent(goal, value, budget)? {
                        true => Found::value(text.as_str()),
                        false if goal.position.mentioned.is_empty() => Found::Nothing,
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
        state: &SearchState<'g>,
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

    /// The indexes of the open disjunctions that a value does not meet.
    pub(super) fn violated(
        &self,
        open: &[Disjunction<'g>],
        text: &str,
    ) -> Result<Vec<usize>, Exhausted> {
        let mut violated = Vec::new();
        self.examine(text, |value, budget| {
            for (index, open) in open.iter().enumerate() {
                let is_met = match open {
                    Disjunction::Constraint(constraint) => holds(constraint, value, budget)?,
                    Disjunction::Applied(choice) => {
                        holds(&Constraint::Choose(*choice), value, budget)?
                    }
                    Disjunction::MoreBranches(..) => true,
                };
                violated.extend((!is_met).then_some(index));
            }
            Ok(true)
        })?;
        Ok(violated)
    }

    pub(super) fn name_passes(&self, names: SchemaRef<'g>, key: &str) -> Holds {
        self.budget.in_smaller_steps(JUDGE_STEPS, |budget| name_passes(names, key, budget))
    }

    fn is_valid(&self, goal: &Goal<'g>, value: Node<'_>, budget: &Budget) -> Holds {
        let judge = Judge::new(self.writer, budget);
        Ok(all(goal.constraints.iter().rev(), |constraint| holds(constraint, value, budget))?
            && all(&goal.position.applied, |id| judge.holds(*id, value))?)
    }

    fn is_sent(&self, goal: &Goal<'g>, value: Node<'_>, budget: &Budget) -> Holds {
        Judge::new(self.writer, budget).is_declared(&goal.position, value)
    }

    /// Parses a candidate and asks a question about it. The answer is no if it nests too deeply to
    /// be a payload.
    fn examine(&self, text: &str, ask: impl FnOnce(Node<'_>, &Budget) -> Holds) -> Holds {
        self.budget.spend(1 + text.len() / 128)?;
        let Ok(document) = Document::parse(text.as_bytes()) else { return Ok(false) };
        self.budget.in_smaller_steps(JUDGE_STEPS, |budget| ask(document.root(), budget))
    }
}

fn holds(constraint: &Constraint<'_>, value: Node<'_>, budget: &Budget) -> Holds {
    budget.spend(1)?;
    if !constraint.allows_type(Types::of(&value)) {
        return Ok(false);
    }
    let passes =
        |schema: &SchemaRef<'_>, value| Judge::new(schema.graph, budget).holds(schema.id, value);
    let passed = |choice: &ChoiceRef<'_>, branches, most| {
        Judge::new(choice.owner.graph, budget)
            .passed(branches, value, most)
            .map(|passing| passing.len())
    };
    let member = |key: &str| value.as_object().and_then(|object| object.get(&key.to_owned()));
    let members = || value.as_object().into_iter().flat_map(|object| object.members());
    let elements = || value.as_array().into_iter().flat_map(|array| array.elements());
    Ok(match constraint {
        Constraint::All(constraints) => {
            all(constraints.iter(), |constraint| holds(constraint, value, budget))?
        }
        Constraint::Pass(schema) => passes(schema, value)?,
        Constraint::Fail(schema) => !passes(schema, value)?,
        Constraint::Choose(choice) => {
            Judge::new(choice.owner.graph, budget).choice_fault(choice.get(), value)?.is_none()
        }
        Constraint::NoBranch { union, except } => {
            let (before, after) = union.branches().split_at(except.unwrap_or(0));
            passed(union, before, 1)? + passed(union, &after[except.iter().len()..], 1)? == 0
        }
        Constraint::Branches { union, from, count } => {
            passed(union, &union.branches()[*from..], *count)? == *count
        }

        Constraint::OfType(_) | Constraint::NotOfType(_) => true,
        Constraint::Is(other) => equals(&value, other),
        Constraint::IsNot(other) => !equals(&value, other),
        Constraint::Violates(schema, keyword) => {
            let judge = Judge::new(schema.graph, budget);
            !all(schema.assertion(*keyword), |assertion| judge.asserts(assertion, value))?
        }
        Constraint::Size(_, sizes) => {
            let characters = value.string_length().unwrap_or(0) as usize;
            sizes.contains(characters + members().count() + elements().count())
        }
        Constraint::Matches(schema, index, wanted) => value
            .as_string()
            .is_some_and(|string| schema.pattern_properties[*index].0.matches(&string) == *wanted),

        Constraint::Lacks(key) => member(key).is_none(),
        Constraint::Member(key, constraint) => {
            any(member(key), |member| holds(constraint, member, budget))?
        }
        Constraint::SomeMember(keys, constraint) => any(members(), |(key, member)| {
            let is_among = match keys {
                Keys::Matching(schema, index) => schema.pattern_properties[*index].0.matches(&key),
                Keys::Additional(schema) => schema.declared_for(&key).next().is_none(),
                Keys::Misnamed(names) => !name_passes(*names, &key, budget)?,
                Keys::Unevaluated(schema) => !passes(schema, value)?,
            };
            Ok(is_among && holds(constraint, member, budget)?)
        })?,

        Constraint::Element(index, constraint) => {
            any(elements().nth(*index), |element| holds(constraint, element, budget))?
        }
        Constraint::SomeElement(Indexes::From(from), constraint) => {
            any(elements().skip(*from), |element| holds(constraint, element, budget))?
        }
        Constraint::SomeElement(Indexes::Unevaluated(schema), constraint) => {
            !passes(schema, value)?
                && any(elements(), |element| holds(constraint, element, budget))?
        }
        Constraint::Contains(schema, counts) => {
            let hits = elements().map(|element| passes(schema, element).map(usize::from));
            counts.contains(hits.sum::<Result<_, _>>()?)
        }
        Constraint::Repeats => !are_unique(value),
    })
}

fn name_passes(names: SchemaRef<'_>, key: &str, budget: &Budget) -> Holds {
    let judge = Judge::new(names.graph, budget);
    JsonText::with_string_node(&mut Default::default(), key, |name| judge.holds(names.id, name))
}

fn any<T>(items: impl IntoIterator<Item = T>, holds: impl FnMut(T) -> Holds) -> Holds {
    items.into_iter().map(holds).find(|outcome| *outcome != Ok(false)).unwrap_or(Ok(false))
}

fn all<T>(items: impl IntoIterator<Item = T>, holds: impl FnMut(T) -> Holds) -> Holds {
    items.into_iter().map(holds).find(|outcome| *outcome != Ok(true)).unwrap_or(Ok(true))
}
