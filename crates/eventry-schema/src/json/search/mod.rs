//! Finds a JSON value that meets some needs, or proves that there is none.
//!
//! "The reader accepts all that the writer sends" is the claim that no value passes the one and
//! fails the other, so one search gives both the proof and the counterexample.
//!
//! For each JSON type, the needs are taken apart into plain facts and open alternatives (`state`).
//! A value is built from the facts alone (`object`, `array`, `string`, `number`). If none can be,
//! that is a proof, whatever the alternatives. If one can, only the alternatives that it gets wrong
//! are tried (`branch`), so twenty independent rules do not make a million cases.
//!
//! [`Found::Nothing`] is never a guess: whatever is not modelled is left out of the facts. And each
//! [`Found::Value`] has been checked against its goal.

mod alphabet;
mod array;
mod automata;
mod branch;
mod check;
mod flaws;
mod implication;
mod need;
mod number;
mod object;
mod state;
mod string;
mod union;

use std::{collections::HashMap, rc::Rc};

pub use need::{Need, Sub};

use self::{need::ChoiceOf, state::State};
use super::{
    budget::{Budget, Exhausted},
    graph::{Graph, Types},
    reading::{Place, Union},
};

/// No payload nests much deeper.
const MAX_NESTING: usize = 120;
/// An example must be small enough to send as an event.
const MAX_VALUE_BYTES: usize = 2 << 20;

/// The types of single values, where `NUMBER` stands for a number that is no integer.
const KINDS: [Types; 7] = [
    Types::STRING,
    Types::INTEGER,
    Types::NUMBER,
    Types::BOOLEAN,
    Types::NULL,
    Types::OBJECT,
    Types::ARRAY,
];

/// A value to be found.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Goal<'g> {
    /// The writer sends the value here, by the declared reading. An empty place asks nothing.
    pub sent: Place,
    pub needs: Vec<Need<'g>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// As JSON text.
    Value(Rc<str>),
    /// There is provably no such value.
    Nothing,
    Unknown,
}

type Outcome = Result<Found, Exhausted>;

impl Found {
    fn value(text: impl Into<Rc<str>>) -> Self {
        Some(text.into())
            .filter(|text| text.len() <= MAX_VALUE_BYTES)
            .map_or(Self::Unknown, Self::Value)
    }

    /// The first value that any of the alternatives gives.
    fn any<T>(
        alternatives: impl IntoIterator<Item = T>,
        mut search: impl FnMut(T) -> Outcome,
    ) -> Outcome {
        let mut so_far = Self::Nothing;
        for alternative in alternatives {
            match search(alternative)? {
                Self::Nothing => {}
                Self::Unknown => so_far = Self::Unknown,
                value => return Ok(value),
            }
        }
        Ok(so_far)
    }
}

enum Memo {
    /// With whether the search below has come back to this goal.
    UnderWay {
        met_again: bool,
    },
    Done(Found),
}

pub struct Search<'g> {
    /// The graph that places are in.
    writer: &'g Graph,
    budget: &'g Budget,
    goals: indexmap::IndexMap<Goal<'g>, Memo>,
    flaws: HashMap<Sub<'g>, Rc<[Need<'g>]>>,
    unions: HashMap<ChoiceOf<'g>, Rc<Union<'g>>>,
    implications: HashMap<(Sub<'g>, Sub<'g>), bool>,
    nesting: usize,
    branchings: usize,
}

impl<'g> Search<'g> {
    pub fn new(writer: &'g Graph, budget: &'g Budget) -> Self {
        let (goals, flaws, unions, implications) = Default::default();
        Self { writer, budget, goals, flaws, unions, implications, nesting: 0, branchings: 0 }
    }

    pub fn find(&mut self, mut goal: Goal<'g>) -> Outcome {
        self.budget.spend(1 + goal.needs.len() / 4 + goal.sent.mentioned.len() / 4)?;
        goal.sent = goal.sent.through_references(self.writer);
        match self.goals.get_mut(&goal) {
            Some(Memo::Done(found)) => return Ok(found.clone()),
            // If there is a value, there is a smallest one, which does not hold another inside it.
            Some(Memo::UnderWay { met_again }) => {
                *met_again = true;
                return Ok(Found::Nothing);
            }
            None if self.nesting == MAX_NESTING => return Ok(Found::Unknown),
            None => {}
        }

        let (position, _) =
            self.goals.insert_full(goal.clone(), Memo::UnderWay { met_again: false });
        self.nesting += 1;
        let outcome = self.find_anew(&goal);
        self.nesting -= 1;
        // What was concluded meanwhile may rest on this goal having no value.
        let was_assumed = matches!(self.goals[position], Memo::UnderWay { met_again: true });
        if outcome.is_err() || was_assumed && outcome != Ok(Found::Nothing) {
            self.goals.truncate(position);
        }
        self.goals.insert(goal, Memo::Done(outcome.clone()?));
        outcome
    }

    fn find_anew(&mut self, goal: &Goal<'g>) -> Outcome {
        let passed = goal.needs.iter().filter_map(Need::passed).map(Sub::schema);
        let passed: Vec<_> =
            goal.sent.applied.iter().map(|id| &self.writer[*id]).chain(passed).collect();
        for example in passed.iter().flat_map(|schema| &schema.examples) {
            if self.meets(goal, example)? {
                return Ok(Found::value(example.as_str()));
            }
        }

        let mut kinds = KINDS;
        // A schema without a `type` that speaks of members or elements means a container.
        if passed.iter().any(|schema| schema.children().next().is_some()) {
            kinds.rotate_right(2);
        }
        Found::any(kinds, |kind| match State::start(self, goal, kind)? {
            Some(state) => self.explore(goal, state),
            None => Ok(Found::Nothing),
        })
    }

    /// A value that fits the state's facts. It may still get the open alternatives wrong.
    fn build(&mut self, state: &State<'g>) -> Outcome {
        match state.kind {
            Types::OBJECT => self.object(state),
            Types::ARRAY => self.array(state),
            Types::STRING => self.string(state),
            Types::BOOLEAN => {
                Ok(self.first_fit(state, ["true", "false"])?.unwrap_or(Found::Nothing))
            }
            Types::NULL => Ok(self.first_fit(state, ["null"])?.unwrap_or(Found::Nothing)),
            _ => self.number(state),
        }
    }

    /// Finds a member or an element, and pays for the copy of it that its parent will hold.
    fn find_child(&mut self, sent: Place, needs: Vec<Need<'g>>) -> Outcome {
        let found = self.find(Goal { sent, needs })?;
        if let Found::Value(text) = &found {
            self.budget.spend(text.len() / 64)?;
        }
        Ok(found)
    }
}
