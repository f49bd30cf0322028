//! Branches on a state's open disjunctions, and on as few of them as will do.

use std::rc::Rc;

use super::{
    Constraint, Found, Goal, SchemaRef, Search, SearchResult,
    constraint::{ChoiceRef, Indexes, Keys},
    failures::differences,
    state::{Disjunction, SearchState},
    union::tagged,
};
use crate::json::{
    budget::Exhausted,
    graph::{Choice, Types},
};

/// Each nested branching takes a few frames of the stack.
const MAX_BRANCHINGS: usize = 2000;
/// With no value to show which conditionals matter, all their outcomes have to be tried.
const MAX_BLIND_CONDITIONALS: usize = 6;

/// One alternative of a disjunction, as what it adds to the state.
#[derive(Default)]
struct Alternative<'g> {
    applied: Option<SchemaRef<'g>>,
    constraints: Vec<Constraint<'g>>,
    opened: Option<Disjunction<'g>>,
}

impl<'g> Alternative<'g> {
    fn requiring(constraints: impl IntoIterator<Item = Constraint<'g>>) -> Self {
        Self { constraints: Vec::from_iter(constraints), ..Self::default() }
    }

    /// The value passes `schema`. With `applies`, the choice is the writer's, so `schema` also
    /// declares keys.
    fn passing(schema: Option<SchemaRef<'g>>, applies: bool, also: Option<Constraint<'g>>) -> Self {
        let passed = schema.filter(|_| !applies).map(Constraint::Pass);
        Self {
            applied: schema.filter(|_| applies),
            ..Self::requiring(also.into_iter().chain(passed))
        }
    }
}

/// The order in which disjunctions are branched on. Failures come first, since most prove
/// impossible at once. A union that the value passes comes before one that it must fail, whose
/// branches it narrows down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Failure,
    Union,
    Count,
    Conditional,
    MoreBranches,
}

impl Disjunction<'_> {
    fn priority(&self) -> Priority {
        match self {
            Self::Applied(choice) | Self::Constraint(Constraint::Choose(choice)) => {
                match choice.get() {
                    Choice::If(_) => Priority::Conditional,
                    _ => Priority::Union,
                }
            }
            Self::Constraint(Constraint::NoBranch { .. } | Constraint::Branches { .. }) => {
                Priority::Count
            }
            Self::Constraint(_) => Priority::Failure,
            Self::MoreBranches(..) => Priority::MoreBranches,
        }
    }

    fn is_choice(&self) -> bool {
        matches!(self.priority(), Priority::Union | Priority::Conditional)
    }
}

impl<'g> Search<'g> {
    pub(super) fn explore(&mut self, goal: &Goal<'g>, state: SearchState<'g>) -> SearchResult {
        if self.branchings == MAX_BRANCHINGS {
            return Err(Exhausted);
        }
        self.branchings += 1;
        let outcome = self.explore_once(goal, state);
        self.branchings -= 1;
        outcome
    }

    fn explore_once(&mut self, goal: &Goal<'g>, mut state: SearchState<'g>) -> SearchResult {
        self.budget.spend(state.open.len() / 16)?;
        state.drop_conditionals_for_other_tags();
        if let Some(index) = self.forced_union(&state)? {
            return self.branch(goal, state, index);
        }
        if let Some(values) = state.listed_values() {
            return self.first_listed(goal, state.kind, values);
        }

        let candidate = self.build(&state)?;
        let mut unmet = match &candidate {
            Found::Nothing => return Ok(Found::Nothing),
            Found::Unknown => Vec::new(),
            Found::Value(text) => match self.violated(&state.open, text)? {
                none if none.is_empty() && self.meets(goal, text)? => return Ok(candidate),
                violated => violated,
            },
        };
        let priority = |index: &usize| state.open[*index].priority();
        if unmet.is_empty() {
            unmet.extend(0..state.open.len());
        } else if unmet.iter().any(|index| priority(index) == Priority::Count) {
            unmet.extend((0..state.open.len()).filter(|index| priority(index) == Priority::Union));
        }
        let Some(index) = unmet.iter().copied().min_by_key(priority) else {
            return self.branch_on_evaluators(goal, state);
        };

        let is_blind = candidate == Found::Unknown && priority(&index) == Priority::Conditional;
        if priority(&index) != Priority::Failure && !std::mem::replace(&mut state.probed, true) {
            match self.probe(goal, &state)? {
                Found::Unknown => {}
                decided => return Ok(decided),
            }
        }
        if is_blind && unmet.len() > MAX_BLIND_CONDITIONALS {
            return Ok(Found::Unknown);
        }
        self.branch(goal, state, index)
    }

    /// The index of an open union in which the value's type and tag leave no real alternatives.
    fn forced_union(&mut self, state: &SearchState<'g>) -> Result<Option<usize>, Exhausted> {
        for (index, open) in state.open.iter().enumerate() {
            let (choice, most) = match open {
                Disjunction::Applied(choice)
                | Disjunction::Constraint(Constraint::Choose(choice))
                    if open.priority() == Priority::Union =>
                {
                    (choice, 1)
                }
                Disjunction::Constraint(Constraint::NoBranch { union, except }) => {
                    (union, 1 + except.iter().len())
                }
                Disjunction::Constraint(Constraint::Branches { union, count, .. }) => {
                    (union, *count)
                }
                _ => continue,
            };
            let union = self.union(*choice)?;
            let first: Vec<_> = union
                .branches(state.kind, union.tag.and_then(|tag| state.tag_values(tag)))
                .take(most + 1)
                .collect();
            // If one branch accepts every value of this type, no value fails all the branches.
            let is_hopeless = match (open, first.last()) {
                (Disjunction::Constraint(Constraint::NoBranch { except, .. }), Some(&last))
                    if *except != Some(last) =>
                {
                    !self.can_fail(choice.branch(last), state.kind)?
                }
                _ => false,
            };
            if first.len() <= most || is_hopeless {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Tries each choice alone. If one conditional among many rules a failure out, this finds it
    /// without trying their combinations.
    fn probe(&mut self, goal: &Goal<'g>, state: &SearchState<'g>) -> SearchResult {
        let (choices, others): (Vec<_>, Vec<_>) =
            state.open.iter().cloned().partition(Disjunction::is_choice);
        for index in (0..choices.len()).filter(|_| choices.len() > 1) {
            self.budget.spend(state.size())?;
            let mut alone = SearchState { open: others.clone(), ..state.clone() };
            alone.open.push(choices[index].clone());
            alone.set_aside.extend(choices[..index].iter().chain(&choices[index + 1..]).cloned());
            match self.explore(goal, alone)? {
                Found::Unknown => {}
                decided => return Ok(decided),
            }
        }
        Ok(Found::Unknown)
    }

    /// Branches on a subschema that the value may or may not pass, where that matters to an
    /// `unevaluated` keyword: every `anyOf` branch that passes evaluates keys.
    fn branch_on_evaluators(&mut self, goal: &Goal<'g>, state: SearchState<'g>) -> SearchResult {
        let sought = state.facts.iter().filter_map(|fact| match fact {
            Constraint::SomeMember(Keys::Unevaluated(schema), _) => Some(schema),
            Constraint::SomeElement(Indexes::Unevaluated(schema), _) => Some(schema),
            _ => None,
        });
        let strict = state
            .passed
            .iter()
            .filter(|schema| schema.unevaluated_properties.or(schema.unevaluated_items).is_some());
        let mut evaluators =
            strict.chain(sought).flat_map(|schema| state.evaluators(*schema, true));
        let is_decided =
            |schema: &SchemaRef<'g>| state.passed.contains(schema) || state.failed.contains(schema);
        match evaluators.find(|evaluator| !is_decided(evaluator)) {
            Some(undecided)
                if state.set_aside.is_empty() && Types::CONTAINERS.includes(state.kind) =>
            {
                let alternatives = [Constraint::Pass(undecided), Constraint::Fail(undecided)]
                    .map(|constraint| Alternative::requiring([constraint]));
                Found::any(alternatives, |alternative| self.take(goal, &state, alternative))
            }
            _ => Ok(Found::Unknown),
        }
    }

    fn branch(
        &mut self,
        goal: &Goal<'g>,
        mut state: SearchState<'g>,
        index: usize,
    ) -> SearchResult {
        let open = state.open.remove(index);
        let kind = state.kind;
        let failures: Rc<[Constraint<'g>]> = match open {
            Disjunction::Applied(choice) => return self.choose(goal, &state, choice, true),
            Disjunction::Constraint(Constraint::Choose(choice)) => {
                return self.choose(goal, &state, choice, false);
            }
            Disjunction::MoreBranches(choice, more) => {
                let alone = self.take(goal, &state, Alternative::default())?;
                return Found::any(0..=more.len(), |index| match index.checked_sub(1) {
                    None => Ok(alone.clone()),
                    Some(index) => {
                        let later = more[index + 1..].iter().copied();
                        let alternative = self.applying_branch(choice, more[index], later)?;
                        self.take(goal, &state, alternative)
                    }
                });
            }
            Disjunction::Constraint(Constraint::NoBranch { union, except }) => {
                return self.fail_all(goal, state, union, except);
            }
            Disjunction::Constraint(Constraint::Branches { union, from, count }) => {
                let mut branches = self.possible_branches(&state, union)?;
                branches.retain(|index| *index >= from);
                branches.truncate((branches.len() + 1).saturating_sub(count));
                return Found::any(branches, |index| {
                    let more = (count > 1).then(|| Constraint::Branches {
                        union,
                        from: index + 1,
                        count: count - 1,
                    });
                    let alternative = Alternative::passing(Some(union.branch(index)), false, more);
                    self.take(goal, &state, alternative)
                });
            }
            Disjunction::Constraint(Constraint::Fail(schema)) => {
                state.probed &= std::ptr::eq(schema.graph, self.writer);
                self.failures(schema)?
            }
            Disjunction::Constraint(Constraint::IsNot(value)) => differences(&value).into(),
            Disjunction::Constraint(_) => unreachable!("the other constraints are facts"),
        };
        let failures = failures.iter().filter(|failure| failure.allows_type(kind));
        Found::any(failures, |failure| {
            self.take(goal, &state, Alternative::requiring([failure.clone()]))
        })
    }

    fn choose(
        &mut self,
        goal: &Goal<'g>,
        state: &SearchState<'g>,
        choice: ChoiceRef<'g>,
        applies: bool,
    ) -> SearchResult {
        if let Choice::If(conditional) = choice.get() {
            let condition = choice.owner.resolve(conditional.condition);
            let due = [
                (Constraint::Pass(condition), conditional.then),
                (Constraint::Fail(condition), conditional.otherwise),
            ];
            return Found::any(due, |(given, id)| {
                let branch = id.map(|id| choice.owner.resolve(id));
                self.take(goal, state, Alternative::passing(branch, applies, Some(given)))
            });
        }
        let union = self.union(choice)?;
        Found::any(self.possible_branches(state, choice)?, |index| {
            let alternative = match choice.get() {
                Choice::OneOf(_) => {
                    let only = Constraint::NoBranch { union: choice, except: Some(index) };
                    Alternative::passing(Some(choice.branch(index)), applies, Some(only))
                }
                _ if applies && Types::CONTAINERS.includes(state.kind) => self.applying_branch(
                    choice,
                    index,
                    union.like(&union.discriminants[index]).filter(|later| *later > index),
                )?,
                _ => Alternative::passing(Some(choice.branch(index)), applies, None),
            };
            self.take(goal, state, alternative)
        })
    }

    /// A writer may apply several branches of an `anyOf` together, if no two of them clash.
    fn applying_branch(
        &mut self,
        choice: ChoiceRef<'g>,
        index: usize,
        later: impl Iterator<Item = usize>,
    ) -> Result<Alternative<'g>, Exhausted> {
        let discriminants = &self.union(choice)?.discriminants;
        let mut more = Vec::new();
        for other in later {
            if !discriminants[index].clashes(&discriminants[other], self.budget)? {
                more.push(other);
            }
        }
        let opened = (!more.is_empty()).then(|| Disjunction::MoreBranches(choice, more.into()));
        Ok(Alternative { applied: Some(choice.branch(index)), constraints: Vec::new(), opened })
    }

    fn fail_all(
        &mut self,
        goal: &Goal<'g>,
        mut state: SearchState<'g>,
        choice: ChoiceRef<'g>,
        except: Option<usize>,
    ) -> SearchResult {
        let union = self.union(choice)?;
        let tags = union.tag.and_then(|tag| Some((tag, state.tag_values(tag)?)));
        let mut others = union
            .branches(state.kind, tags.map(|(_, values)| values))
            .filter(|index| Some(*index) != except)
            .peekable();
        // The tag's values are tried one at a time, since each leaves only a branch or two to fail.
        if let Some((tag, values)) =
            tags.filter(|(_, values)| values.len() > 1 && others.peek().is_some())
        {
            let again = Constraint::NoBranch { union: choice, except };
            return Found::any(values, |value| {
                self.take(goal, &state, Alternative::requiring([tagged(tag, value), again.clone()]))
            });
        }
        match state.assume_all(self, others.map(|index| Constraint::Fail(choice.branch(index))))? {
            true => self.explore(goal, state),
            false => Ok(Found::Nothing),
        }
    }

    fn possible_branches(
        &mut self,
        state: &SearchState<'g>,
        choice: ChoiceRef<'g>,
    ) -> Result<Vec<usize>, Exhausted> {
        let union = self.union(choice)?;
        let branches: Vec<_> =
            union.branches(state.kind, union.tag.and_then(|tag| state.tag_values(tag))).collect();
        self.budget.spend(branches.len() / 64)?;
        Ok(branches)
    }

    fn take(
        &mut self,
        goal: &Goal<'g>,
        state: &SearchState<'g>,
        alternative: Alternative<'g>,
    ) -> SearchResult {
        self.budget.spend(state.size())?;
        let mut state = state.clone();
        state.open.extend(alternative.opened);
        let is_consistent =
            alternative.applied.map_or(Ok(true), |schema| state.apply(self, schema))?
                && state.assume_all(self, alternative.constraints)?;
        if is_consistent { self.explore(goal, state) } else { Ok(Found::Nothing) }
    }
}
