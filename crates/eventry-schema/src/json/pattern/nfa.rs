//! Matching in time that is linear in the string, by following all ways through a pattern at once.
//!
//! A look-around costs one more pass, which finds every position where it holds: a look-ahead holds
//! wherever its body ends when it is read backwards.

use std::{collections::HashMap, mem, sync::Arc};

use super::{
    rounds::{Ranks, Round},
    set::CharSet,
    tree::{Anchor, Direction, Look, Repeat, Tree},
};
use crate::budget::{Budget, Exhausted};

const MAX_TREE_SIZE: usize = 1 << 15;
const STEPS_PER_PASS: usize = 12;
/// Clearing this many bits of memory is a step.
const BITS_PER_STEP: usize = 512;

type StateId = u32;

pub struct Nfa {
    states: Vec<NfaState>,
    whole: Entry,
    looks: Vec<Entry>,
    ranks: Ranks,
}

enum NfaState {
    Match,
    Set(Arc<CharSet>, StateId),
    Either(StateId, StateId),
    Anchor(Anchor, StateId),
    Look { look: u32, must_match: bool, next: StateId },
}

/// Where a pass starts.
#[derive(Clone, Copy)]
struct Entry {
    state: StateId,
    direction: Direction,
    is_anchored: bool,
}

impl Nfa {
    /// `None` if the tree needs backtracking, or its repeats are too large to write out.
    pub fn new(tree: &Tree) -> Option<Self> {
        tree.regular_size().filter(|size| *size <= MAX_TREE_SIZE)?;
        let mut compiler = Compiler { states: vec![NfaState::Match], ..Compiler::default() };
        // Read from its end, `.{255}$` has one place to start, and not one at each character.
        let is_suffix =
            tree.is_anchored(Direction::Backward) && !tree.is_anchored(Direction::Forward);
        let whole =
            compiler.entry(tree, if is_suffix { Direction::Backward } else { Direction::Forward });
        compiler.states.shrink_to_fit();
        compiler.ranks.shrink_to_fit();
        Some(Self { states: compiler.states, whole, looks: compiler.looks, ranks: compiler.ranks })
    }

    /// The ranks are smaller than the states, and are left out: a schema is refused past a total
    /// weight, and one that is stored must still open.
    pub fn weight(&self) -> usize {
        size_of_val(&self.states[..])
    }

    pub fn test(&self, string: &str, budget: &Budget) -> Result<bool, Exhausted> {
        budget.spend(self.looks.len())?;
        let looks = Vec::from_iter(self.looks.iter().map(|_| None));
        Simulation { nfa: self, string, budget, looks }.pass(self.whole, None)
    }
}

#[derive(Default)]
struct Compiler {
    states: Vec<NfaState>,
    looks: Vec<Entry>,
    ranks: Ranks,
    /// The rounds of a repeat share its look-arounds.
    known: HashMap<*const Look, u32>,
}

impl Compiler {
    fn entry(&mut self, tree: &Tree, direction: Direction) -> Entry {
        let state = self.compile(tree, direction, 0);
        Entry { state, direction, is_anchored: tree.is_anchored(direction) }
    }

    /// The state that matches the tree and goes on to `next`.
    fn compile(&mut self, tree: &Tree, direction: Direction, next: StateId) -> StateId {
        match tree {
            Tree::Set(set) => self.add(NfaState::Set(set.clone(), next)),
            Tree::Anchor(anchor) => self.add(NfaState::Anchor(*anchor, next)),
            Tree::Sequence(parts) => {
                let before = |next, part| self.compile(part, direction, next);
                match direction {
                    Direction::Forward => parts.iter().rfold(next, before),
                    Direction::Backward => parts.iter().fold(next, before),
                }
            }
            Tree::Alternatives(branches) => {
                let first = self.compile(&branches[0], direction, next);
                branches[1..].iter().fold(first, |others, branch| {
                    let branch = self.compile(branch, direction, next);
                    self.add(NfaState::Either(branch, others))
                })
            }
            Tree::Repeat(repeat) => self.repeat(repeat, direction, next),
            Tree::Look(look) => {
                let state =
                    NfaState::Look { look: self.look(look), must_match: look.must_match, next };
                self.add(state)
            }
            _ => unreachable!("a tree with a regular size has no other nodes"),
        }
    }

    /// Writes out the rounds, from the last to the first.
    fn repeat(&mut self, repeat: &Repeat, direction: Direction, next: StateId) -> StateId {
        let mut rounds = Vec::new();
        let mut round = |this: &mut Self, later| {
            let first_state = this.states.len();
            let start = this.compile(&repeat.body, direction, later);
            rounds.push(Round { first_state, states: this.states.len() - first_state });
            start
        };
        let optional = match repeat.max {
            Some(max) => (repeat.min..max).fold(next, |later, _| {
                let start = round(self, later);
                self.add(NfaState::Either(start, next))
            }),
            None => {
                let again = self.add(NfaState::Match);
                let start = round(self, again);
                self.states[again as usize] = NfaState::Either(start, next);
                again
            }
        };
        let start = (0..repeat.min).fold(optional, |later, _| round(self, later));
        match repeat.max {
            // Of the rounds after which the repeat may end, an earlier one has more left.
            Some(_) => rounds.truncate(rounds.len() - repeat.min.saturating_sub(1) as usize),
            // Without a maximum, a later round owes fewer. One required round is not worth ranking.
            None if repeat.min > 1 => rounds.reverse(),
            None => rounds.clear(),
        }
        self.ranks.add(&rounds);
        start
    }

    fn look(&mut self, look: &Look) -> u32 {
        if let Some(known) = self.known.get(&std::ptr::from_ref(look)) {
            return *known;
        }
        let entry = self.entry(&look.body, look.direction.reversed());
        let index = self.looks.len() as u32;
        self.looks.push(entry);
        self.known.insert(look, index);
        index
    }

    fn add(&mut self, state: NfaState) -> StateId {
        self.states.push(state);
        self.states.len() as StateId - 1
    }
}

struct Simulation<'a> {
    nfa: &'a Nfa,
    string: &'a str,
    budget: &'a Budget,
    /// For each look-around that has been needed, the positions where its body matches.
    looks: Vec<Option<Bits>>,
}

impl Simulation<'_> {
    /// Stops at the first match, unless it is given `ends` in which to note where each one ends.
    fn pass(&mut self, entry: Entry, mut ends: Option<&mut Bits>) -> Result<bool, Exhausted> {
        let (Nfa { states, ranks, .. }, string) = (self.nfa, self.string);
        self.budget.spend(STEPS_PER_PASS + (states.len() + ranks.bits()) / BITS_PER_STEP)?;
        let (mut is_visited, mut strongest) = (Bits::new(states.len()), ranks.strongest());
        let (mut pending, mut following, mut visited) = (vec![entry.state], Vec::new(), Vec::new());
        let mut at = if entry.direction == Direction::Forward { 0 } else { string.len() };
        loop {
            let step = entry.direction.step(string, at);
            // All are noted before any is followed, so that their order does not matter.
            for id in &pending {
                strongest.admit(*id);
            }
            while let Some(id) = pending.pop() {
                if is_visited.get(id as usize) {
                    continue;
                }
                is_visited.flip(id as usize);
                visited.push(id);
                if !strongest.admit(id) {
                    continue;
                }
                match &states[id as usize] {
                    NfaState::Match => match &mut ends {
                        Some(ends) => ends.flip(at),
                        None => return self.budget.spend(visited.len()).map(|()| true),
                    },
                    NfaState::Set(set, next) => {
                        if step.is_some_and(|(character, _)| set.contains(character)) {
                            following.push(*next);
                        }
                    }
                    NfaState::Either(one, other) => pending.extend([*one, *other]),
                    NfaState::Anchor(anchor, next) => {
                        if anchor.holds(string, at) {
                            pending.push(*next);
                        }
                    }
                    NfaState::Look { look, must_match, next } => {
                        if self.body_matches(*look as usize, at)? == *must_match {
                            pending.push(*next);
                        }
                    }
                }
            }
            self.budget.spend(1 + visited.len() + ranks.steps(visited.len()))?;
            for id in visited.drain(..) {
                is_visited.flip(id as usize);
                strongest.forget(id);
            }
            mem::swap(&mut pending, &mut following);
            if !entry.is_anchored {
                pending.push(entry.state);
            }
            match step {
                Some((_, beyond)) if !pending.is_empty() => at = beyond,
                _ => return Ok(false),
            }
        }
    }

    fn body_matches(&mut self, look: usize, at: usize) -> Result<bool, Exhausted> {
        if let Some(ends) = &self.looks[look] {
            return Ok(ends.get(at));
        }
        // A step for each byte of the table bounds the memory of a pattern with many.
        self.budget.spend(self.string.len() / 8)?;
        let mut ends = Bits::new(self.string.len() + 1);
        self.pass(self.nfa.looks[look], Some(&mut ends))?;
        Ok(self.looks[look].insert(ends).get(at))
    }
}

struct Bits(Vec<u64>);

impl Bits {
    fn new(count: usize) -> Self {
        Self(vec![0; count.div_ceil(64)])
    }

    fn get(&self, at: usize) -> bool {
        (self.0[at / 64] >> (at % 64)) & 1 == 1
    }

    fn flip(&mut self, at: usize) {
        self.0[at / 64] ^= 1 << (at % 64);
    }
}
