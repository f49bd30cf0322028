//! The fast way to match an ASCII string: one table lookup for each byte.
//!
//! The table is built whole, so what a match costs does not depend on the matches before it. Leaving
//! out the other characters keeps it small, even for `\p{L}{1,255}`.

use regex_automata::{
    dfa::{Automaton, StartKind, dense},
    nfa::thompson::{self, WhichCaptures},
    util::{primitives::StateID, start},
};

use super::{set::Alphabet, tree::Tree};

const MAX_TREE_SIZE: usize = 2048;
const MAX_BYTES: usize = 64 << 10;
const BYTES_PER_STEP: usize = 2;

pub struct Dfa {
    table: dense::DFA<Vec<u32>>,
    start: StateID,
}

impl Dfa {
    /// The automaton if it is small, and the bytes that it took to build it or to give up.
    pub fn new(tree: &Tree) -> (Option<Self>, usize) {
        let is_small = tree.regular_size().is_some_and(|size| size <= MAX_TREE_SIZE);
        let Some(hir) = is_small.then(|| tree.to_hir(Alphabet::Ascii)).flatten() else {
            return (None, 0);
        };
        let nfa = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(nfa).build_from_hir(&hir).ok();
        let limits = dense::Config::new()
            .accelerate(false)
            .start_kind(StartKind::Unanchored)
            .dfa_size_limit(Some(MAX_BYTES))
            .determinize_size_limit(Some(MAX_BYTES));
        let dfa =
            nfa.and_then(|nfa| dense::Builder::new().configure(limits).build_from_nfa(&nfa).ok());
        let weight = dfa.as_ref().map_or(MAX_BYTES, dense::DFA::memory_usage);
        let with_start = |table: dense::DFA<_>| {
            Some(Self { start: table.start_state(&start::Config::new()).ok()?, table })
        };
        (dfa.and_then(with_start), weight)
    }

    #[inline]
    pub fn steps(string: &str) -> usize {
        2 + string.len() / BYTES_PER_STEP
    }

    #[inline]
    pub fn test(&self, ascii: &str) -> bool {
        let mut state = self.start;
        for byte in ascii.bytes() {
            state = self.table.next_state(state, byte);
            // Without acceleration, the special states are those that decide.
            if self.table.is_special_state(state) {
                return self.table.is_match_state(state);
            }
        }
        self.table.is_match_state(self.table.next_eoi_state(state))
    }
}
