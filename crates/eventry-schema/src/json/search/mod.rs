//! Finds a JSON value that meets some constraints, or proves that there is none. The glossary in
//! [`super::compare`] defines the words used here.
//!
//! "The reader accepts all that the writer sends" is the claim that no value passes the one and
//! fails the other, so one search gives both the proof and the witness.
//!
//! For each JSON type, the constraints are taken apart into facts and disjunctions (`state`). A
//! value is built from the facts alone (`object`, `array`, `string`, `number`). If none can be,
//! that is a proof, whatever the disjunctions say. If one can, the search branches only on the
//! disjunctions that it does not meet (`branch`), so twenty independent conditionals do not make a
//! million cases.
//!
//! [`Found::Nothing`] is never a guess: whatever is not modelled is left out of the facts. And each
//! [`Found::Value`] has been checked against its goal.

mod alphabet;
mod array;
mod automata;
mod branch;
mod check;
mod constraint;
mod failures;
mod find;
mod goal;
mod implication;
mod number;
mod object;
mod state;
mod string;
mod union;

use std::{collections::HashMap, rc::Rc};

pub use constraint::{Constraint, SchemaRef};
pub use goal::{Found, Goal};

use self::{constraint::ChoiceRef, goal::SearchResult};
use super::{budget::Budget, declared::UnionIndex, graph::Graph};

enum Memo {
    /// The goal is being searched. `met_again` says whether the search has come back to it
    /// meanwhile.
    UnderWay {
        met_again: bool,
    },
    Done(Found),
}

/// A search, which remembers its results from one goal to the next.
pub struct Search<'g> {
    /// The graph that the positions of goals refer to.
    writer: &'g Graph,
    budget: &'g Budget,
    goals: indexmap::IndexMap<Goal<'g>, Memo>,
    failures: HashMap<SchemaRef<'g>, Rc<[Constraint<'g>]>>,
    unions: HashMap<ChoiceRef<'g>, Rc<UnionIndex<'g>>>,
    implications: HashMap<(SchemaRef<'g>, SchemaRef<'g>), bool>,
    nesting: usize,
    branchings: usize,
}

impl<'g> Search<'g> {
    pub fn new(writer: &'g Graph, budget: &'g Budget) -> Self {
        let (goals, failures, unions, implications) = Default::default();
        Self { writer, budget, goals, failures, unions, implications, nesting: 0, branchings: 0 }
    }
}
