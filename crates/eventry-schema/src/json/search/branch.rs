//! Trying the open alternatives, as few of them as will do.

use std::rc::Rc;

use super::{
    Found, Goal, Need, Outcome, Search, Sub,
    flaws::differences,
    need::{ChoiceOf, Indexes, Keys},
    state::{Open, State},
    union::tagged,
};
use crate::json::{
    budget::Exhausted,
    graph::{Choice, Types},
};

/// Each is a few frames of the stack.
const MAX_BRANCHINGS: usize = 2000;
/// With no value to show which conditionals matter, all their outcomes have to be tried.
const MAX_BLIND_CONDITIONALS: usize = 6;

/// One alternative.
#[derive(Default)]
struct Way<'g> {
    applied: Option<Sub<'g>>,
    needs: Vec<Need<'g>>,
    opened: Option<Open<'g>>,
}

impl<'g> Way<'g> {
    fn needing(needs: impl IntoIterator<Item = Need<'g>>) -> Self {
        Self { needs: Vec::from_iter(needs), ..Self::default() }
    }

    /// The value passes `sub`, as one of the writer's if the choice is.
    fn passing(sub: Option<Sub<'g>>, applies: bool, also: Option<Need<'g>>) -> Self {
        let passed = sub.filter(|_| !applies).map(Need::Pass);
        Self { applied: sub.filter(|_| applies), ..Self::needing(also.into_iter().chain(passed)) }
    }
}

/// What to branch on first. A flaw says what the value is for, and most flaws prove impossible at
/// once. A union that the value passes narrows down the branches of one that it is to fail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Flaw,
    Union,
    Count,
    Conditional,
    Reading,
}

impl Open<'_> {
    fn rank(&self) -> Rank {
        match self {
            Self::Applied(of) | Self::Need(Need::Choose(of)) => match of.choice() {
                Choice::If(_) => Rank::Conditional,
                _ => Rank::Union,
            },
            Self::Need(Need::NoBranch { .. } | Need::Branches { .. }) => Rank::Count,
            Self::Need(_) => Rank::Flaw,
            Self::MoreBranches(..) => Rank::Reading,
        }
    }

    fn is_choice(&self) -> bool {
        matches!(self.rank(), Rank::Union | Rank::Conditional)
    }
}

impl<'g> Search<'g> {
    pub(super) fn explore(&mut self, goal: &Goal<'g>, state: State<'g>) -> Outcome {
        if self.branchings == MAX_BRANCHINGS {
            return Err(Exhausted);
        }
        self.branchings += 1;
        let outcome = self.explore_once(goal, state);
        self.branchings -= 1;
        outcome
    }

    fn explore_once(&mut self, goal: &Goal<'g>, mut state: State<'g>) -> Outcome {
        self.budget.spend(state.open.len() / 16)?;
        state.drop_rules_for_other_tags();
        if let Some(at) = self.forced(&state)? {
            return self.branch(goal, state, at);
        }
        if let Some(values) = state.listed_values() {
            return self.first_listed(goal, state.kind, values);
        }

        let candidate = self.build(&state)?;
        let mut pressing = match &candidate {
            Found::Nothing => return Ok(Found::Nothing),
            Found::Unknown => Vec::new(),
            Found::Value(text) => match self.violated(&state.open, text)? {
                none if none.is_empty() && self.meets(goal, text)? => return Ok(candidate),
                violated => violated,
            },
        };
        let rank = |at: &usize| state.open[*at].rank();
        if pressing.is_empty() {
            pressing.extend(0..state.open.len());
        } else if pressing.iter().any(|at| rank(at) == Rank::Count) {
            pressing.extend((0..state.open.len()).filter(|at| rank(at) == Rank::Union));
        }
        let Some(at) = pressing.iter().copied().min_by_key(rank) else {
            return self.settle_evaluators(goal, state);
        };

        let is_blind = candidate == Found::Unknown && rank(&at) == Rank::Conditional;
        if rank(&at) != Rank::Flaw && !std::mem::replace(&mut state.probed, true) {
            match self.probe(goal, &state)? {
                Found::Unknown => {}
                decided => return Ok(decided),
            }
        }
        if is_blind && pressing.len() > MAX_BLIND_CONDITIONALS {
            return Ok(Found::Unknown);
        }
        self.branch(goal, state, at)
    }

    /// An open union that the value's type and tag leave no real alternatives in.
    fn forced(&mut self, state: &State<'g>) -> Result<Option<usize>, Exhausted> {
        for (at, open) in state.open.iter().enumerate() {
            let (of, most) = match open {
                Open::Applied(of) | Open::Need(Need::Choose(of)) if open.rank() == Rank::Union => {
                    (of, 1)
                }
                Open::Need(Need::NoBranch { union, except }) => (union, 1 + except.iter().len()),
                Open::Need(Need::Branches { union, count, .. }) => (union, *count),
                _ => continue,
            };
            let union = self.union(*of)?;
            let first: Vec<_> = union
                .branches(state.kind, union.tag.and_then(|it| state.tag_values(it)))
                .take(most + 1)
                .collect();
            // A branch that asks nothing of this type settles that not all can be failed.
            let is_hopeless = match (open, first.last()) {
                (Open::Need(Need::NoBranch { except, .. }), Some(&last))
                    if *except != Some(last) =>
                {
                    !self.can_fail(of.branch(last), state.kind)?
                }
                _ => false,
            };
            if first.len() <= most || is_hopeless {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// Tries each choice alone. Where one rule of many rules a flaw out, this finds that rule.
    fn probe(&mut self, goal: &Goal<'g>, state: &State<'g>) -> Outcome {
        let (choices, others): (Vec<_>, Vec<_>) =
            state.open.iter().cloned().partition(Open::is_choice);
        for at in (0..choices.len()).filter(|_| choices.len() > 1) {
            self.budget.spend(state.size())?;
            let mut alone = State { open: others.clone(), ..state.clone() };
            alone.open.push(choices[at].clone());
            alone.set_aside.extend(choices[..at].iter().chain(&choices[at + 1..]).cloned());
            match self.explore(goal, alone)? {
                Found::Unknown => {}
                decided => return Ok(decided),
            }
        }
        Ok(Found::Unknown)
    }

    /// Each branch of an `anyOf` that passes evaluates keys, also one that was not needed.
    fn settle_evaluators(&mut self, goal: &Goal<'g>, state: State<'g>) -> Outcome {
        let sought = state.facts.iter().filter_map(|fact| match fact {
            Need::SomeMember(Keys::Unevaluated(sub), _) => Some(sub),
            Need::SomeElement(Indexes::Unevaluated(sub), _) => Some(sub),
            _ => None,
        });
        let strict = state
            .passed
            .iter()
            .filter(|it| it.unevaluated_properties.or(it.unevaluated_items).is_some());
        let mut evaluators = strict.chain(sought).flat_map(|sub| state.evaluators(*sub, true));
        match evaluators.find(|it| !state.passed.contains(it) && !state.failed.contains(it)) {
            Some(undecided)
                if state.set_aside.is_empty() && Types::CONTAINERS.includes(state.kind) =>
            {
                let ways =
                    [Need::Pass(undecided), Need::Fail(undecided)].map(|it| Way::needing([it]));
                Found::any(ways, |way| self.take(goal, &state, way))
            }
            _ => Ok(Found::Unknown),
        }
    }

    fn branch(&mut self, goal: &Goal<'g>, mut state: State<'g>, at: usize) -> Outcome {
        let open = state.open.remove(at);
        let kind = state.kind;
        let flaws: Rc<[Need<'g>]> = match open {
            Open::Applied(of) => return self.choose(goal, &state, of, true),
            Open::Need(Need::Choose(of)) => return self.choose(goal, &state, of, false),
            Open::MoreBranches(of, more) => {
                let alone = self.take(goal, &state, Way::default())?;
                return Found::any(0..=more.len(), |at| match at.checked_sub(1) {
                    None => Ok(alone.clone()),
                    Some(at) => {
                        let way =
                            self.applying_branch(of, more[at], more[at + 1..].iter().copied())?;
                        self.take(goal, &state, way)
                    }
                });
            }
            Open::Need(Need::NoBranch { union, except }) => {
                return self.fail_all(goal, state, union, except);
            }
            Open::Need(Need::Branches { union, from, count }) => {
                let mut branches = self.possible_branches(&state, union)?;
                branches.retain(|at| *at >= from);
                branches.truncate((branches.len() + 1).saturating_sub(count));
                return Found::any(branches, |at| {
                    let more = (count > 1).then(|| Need::Branches {
                        union,
                        from: at + 1,
                        count: count - 1,
                    });
                    self.take(goal, &state, Way::passing(Some(union.branch(at)), false, more))
                });
            }
            Open::Need(Need::Fail(sub)) => {
                state.probed &= std::ptr::eq(sub.graph, self.writer);
                self.flaws(sub)?
            }
            Open::Need(Need::IsNot(value)) => differences(&value).into(),
            Open::Need(_) => unreachable!("the other needs are facts"),
        };
        let flaws = flaws.iter().filter(|flaw| flaw.suits(kind));
        Found::any(flaws, |flaw| self.take(goal, &state, Way::needing([flaw.clone()])))
    }

    fn choose(
        &mut self,
        goal: &Goal<'g>,
        state: &State<'g>,
        of: ChoiceOf<'g>,
        applies: bool,
    ) -> Outcome {
        if let Choice::If(rule) = of.choice() {
            let condition = of.owner.to(rule.condition);
            let due = [(Need::Pass(condition), rule.then), (Need::Fail(condition), rule.otherwise)];
            return Found::any(due, |(given, id)| {
                self.take(
                    goal,
                    state,
                    Way::passing(id.map(|id| of.owner.to(id)), applies, Some(given)),
                )
            });
        }
        let union = self.union(of)?;
        Found::any(self.possible_branches(state, of)?, |at| {
            let way = match of.choice() {
                Choice::OneOf(_) => {
                    let only = Need::NoBranch { union: of, except: Some(at) };
                    Way::passing(Some(of.branch(at)), applies, Some(only))
                }
                _ if applies && Types::CONTAINERS.includes(state.kind) => self.applying_branch(
                    of,
                    at,
                    union.like(&union.outlines[at]).filter(|it| *it > at),
                )?,
                _ => Way::passing(Some(of.branch(at)), applies, None),
            };
            self.take(goal, state, way)
        })
    }

    /// A writer may apply several branches of an `anyOf` together, if no two of them clash.
    fn applying_branch(
        &mut self,
        of: ChoiceOf<'g>,
        at: usize,
        later: impl Iterator<Item = usize>,
    ) -> Result<Way<'g>, Exhausted> {
        let outlines = &self.union(of)?.outlines;
        let mut more = Vec::new();
        for other in later {
            more.extend((!outlines[at].clashes(&outlines[other], self.budget)?).then_some(other));
        }
        let opened = (!more.is_empty()).then(|| Open::MoreBranches(of, more.into()));
        Ok(Way { applied: Some(of.branch(at)), needs: Vec::new(), opened })
    }

    fn fail_all(
        &mut self,
        goal: &Goal<'g>,
        mut state: State<'g>,
        of: ChoiceOf<'g>,
        except: Option<usize>,
    ) -> Outcome {
        let union = self.union(of)?;
        let tags = union.tag.and_then(|tag| Some((tag, state.tag_values(tag)?)));
        let mut rivals = union
            .branches(state.kind, tags.map(|it| it.1))
            .filter(|at| Some(*at) != except)
            .peekable();
        // One tag at a time, each of which leaves a branch or two.
        if let Some((tag, values)) =
            tags.filter(|(_, values)| values.len() > 1 && rivals.peek().is_some())
        {
            let again = Need::NoBranch { union: of, except };
            return Found::any(values, |it| {
                self.take(goal, &state, Way::needing([tagged(tag, it), again.clone()]))
            });
        }
        match state.assume_all(self, rivals.map(|at| Need::Fail(of.branch(at))))? {
            true => self.explore(goal, state),
            false => Ok(Found::Nothing),
        }
    }

    fn possible_branches(
        &mut self,
        state: &State<'g>,
        of: ChoiceOf<'g>,
    ) -> Result<Vec<usize>, Exhausted> {
        let union = self.union(of)?;
        let branches: Vec<_> =
            union.branches(state.kind, union.tag.and_then(|it| state.tag_values(it))).collect();
        self.budget.spend(branches.len() / 64).map(|()| branches)
    }

    fn take(&mut self, goal: &Goal<'g>, state: &State<'g>, way: Way<'g>) -> Outcome {
        self.budget.spend(state.size())?;
        let mut state = state.clone();
        state.open.extend(way.opened);
        let is_consistent = way.applied.map_or(Ok(true), |sub| state.apply(self, sub))?
            && state.assume_all(self, way.needs)?;
        if is_consistent { self.explore(goal, state) } else { Ok(Found::Nothing) }
    }
}
