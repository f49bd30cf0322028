//! The entry to the search, which remembers each goal and tries it for each JSON type.

use super::{Constraint, Found, Goal, Memo, SchemaRef, Search, SearchResult, state::SearchState};
use crate::json::{declared::Position, graph::Types};

/// No payload nests much deeper.
const MAX_NESTING: usize = 120;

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

impl<'g> Search<'g> {
    pub fn find(&mut self, mut goal: Goal<'g>) -> SearchResult {
        self.budget.spend(1 + goal.constraints.len() / 4 + goal.position.mentioned.len() / 4)?;
        goal.position = goal.position.through_references(self.writer);
        match self.goals.get_mut(&goal) {
            Some(Memo::Done(found)) => return Ok(found.clone()),
            // If any value meets the goal, a smallest one does, and that holds no other such value
            // inside it. So the nested goal may be taken to have none.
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
        let outcome = self.find_uncached(&goal);
        self.nesting -= 1;
        // What was concluded meanwhile may rest on this goal having no value.
        let was_assumed = matches!(self.goals[position], Memo::UnderWay { met_again: true });
        if outcome.is_err() || was_assumed && outcome != Ok(Found::Nothing) {
            self.goals.truncate(position);
        }
        self.goals.insert(goal, Memo::Done(outcome.clone()?));
        outcome
    }

    fn find_uncached(&mut self, goal: &Goal<'g>) -> SearchResult {
        let passed = goal.constraints.iter().filter_map(Constraint::passed).map(SchemaRef::get);
        let passed: Vec<_> =
            goal.position.applied.iter().map(|id| &self.writer[*id]).chain(passed).collect();
        for example in passed.iter().flat_map(|schema| &schema.examples) {
            if self.meets(goal, example)? {
                return Ok(Found::value(example.as_str()));
            }
        }

        let mut kinds = KINDS;
        // A schema that describes members or elements means a container, so containers are tried
        // first.
        if passed.iter().any(|schema| schema.children().next().is_some()) {
            kinds.rotate_right(2);
        }
        Found::any(kinds, |kind| match SearchState::start(self, goal, kind)? {
            Some(state) => self.explore(goal, state),
            None => Ok(Found::Nothing),
        })
    }

    /// Builds a value that meets the state's facts. It may still fail the open disjunctions.
    pub(super) fn build(&mut self, state: &SearchState<'g>) -> SearchResult {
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
    pub(super) fn find_child(
        &mut self,
        position: Position,
        constraints: Vec<Constraint<'g>>,
    ) -> SearchResult {
        let found = self.find(Goal { position, constraints })?;
        if let Found::Value(text) = &found {
            self.budget.spend(text.len() / 64)?;
        }
        Ok(found)
    }
}
