//! A shortest string that matches some patterns and not others, by walking their automata together.

use indexmap::{IndexMap, IndexSet};
use regex_automata::{
    MatchKind,
    hybrid::{
        LazyStateID,
        dfa::{Cache, DFA},
    },
    nfa::thompson::{self, WhichCaptures},
    util::start,
};
use regex_syntax::hir::{Hir, Look};

use super::{alphabet, constraint::CountRange};
use crate::json::{
    budget::{Budget, Exhausted},
    pattern::conjuncts,
};

const MAX_AUTOMATON_BYTES: usize = 4 << 20;
/// Building an automaton takes about a step for so many of its bytes.
const BYTES_PER_STEP: usize = 24;
const STEPS_PER_PATTERN: usize = 40;

pub enum Shortest {
    String(String),
    /// There is provably none.
    None,
    Unknown,
}

/// Finds a shortest string that matches each pattern, or does not, as its flag says. A pattern that
/// no automaton can follow is left out, so the caller must still check the string.
pub fn shortest(
    patterns: &[(&str, bool)],
    excluded: &[&str],
    lengths: CountRange,
    budget: &Budget,
) -> Result<Shortest, Exhausted> {
    budget.spend(patterns.iter().map(|(pattern, _)| STEPS_PER_PATTERN + pattern.len()).sum())?;
    budget.spend(excluded.iter().map(|string| string.len()).sum())?;
    let readable =
        patterns.iter().filter_map(|(pattern, wanted)| Some((conjuncts(pattern)?, *wanted)));
    let listed = (!excluded.is_empty()).then(|| (vec![(any_of(excluded), true)], false));

    let mut product = ProductAutomaton { automata: Vec::new(), rules: Vec::new(), budget };
    let mut trees = Vec::new();
    for (parts, wanted) in readable.chain(listed) {
        let automata: Option<Vec<_>> = parts.iter().map(|(tree, _)| Automaton::new(tree)).collect();
        let Some(automata) = automata else {
            budget.spend(MAX_AUTOMATON_BYTES / BYTES_PER_STEP)?;
            continue;
        };
        let bytes = automata.iter().map(|automaton| automaton.dfa.get_nfa().memory_usage());
        budget.spend(bytes.sum::<usize>() / BYTES_PER_STEP)?;
        let (own_trees, signs): (Vec<_>, _) = parts.into_iter().unzip();
        product.rules.push(PatternRule { first: trees.len(), signs, wanted });
        product.automata.extend(automata);
        trees.extend(own_trees);
    }
    let alphabet = alphabet::of(&trees, budget)?;
    product.run(&alphabet, lengths).map(|found| found.unwrap_or(Shortest::Unknown))
}

/// The tree that matches these strings and no others.
fn any_of(strings: &[&str]) -> Hir {
    let literals = strings.iter().map(|string| Hir::literal(string.as_bytes())).collect();
    Hir::concat(vec![Hir::look(Look::Start), Hir::alternation(literals), Hir::look(Look::End)])
}

/// One pattern, which is a conjunction of the automata from the index `first` on. `signs` says
/// which of them must match for the pattern to match, and `wanted` whether the pattern must.
struct PatternRule {
    first: usize,
    signs: Vec<bool>,
    wanted: bool,
}

/// Where an automaton stands after some characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DfaState {
    At(LazyStateID),
    /// The automaton matches, or does not, whatever characters follow.
    Decided(bool),
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
}

/// Each method returns `None` if the automaton outgrows its memory.
impl Automaton {
    fn new(tree: &Hir) -> Option<Self> {
        let limits = thompson::Config::new()
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let nfa = thompson::Compiler::new().configure(limits).build_from_hir(tree).ok()?;
        // Clearing the cache would renumber the states.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(4 * MAX_AUTOMATON_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        Some(Self { cache: dfa.create_cache(), dfa })
    }

    fn start(&mut self) -> Option<DfaState> {
        self.dfa.start_state(&mut self.cache, &start::Config::new()).ok().map(DfaState::At)
    }

    fn step(&mut self, mut current: DfaState, character: char) -> Option<DfaState> {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let DfaState::At(state) = current else { break };
            let next = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
            let is_decided = next.is_match() || next.is_dead();
            current =
                if is_decided { DfaState::Decided(next.is_match()) } else { DfaState::At(next) };
        }
        Some(current)
    }

    fn end(&mut self, current: DfaState) -> Option<DfaState> {
        let DfaState::At(state) = current else { return Some(current) };
        Some(DfaState::Decided(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match()))
    }
}

struct ProductAutomaton<'b> {
    automata: Vec<Automaton>,
    rules: Vec<PatternRule>,
    budget: &'b Budget,
}

/// The transitions from one combination of the automata's states.
struct Transitions {
    can_end: bool,
    /// Each combination that can come next, with the first character that leads there.
    next: IndexMap<usize, char>,
}

impl ProductAutomaton<'_> {
    fn run(
        &mut self,
        alphabet: &[char],
        lengths: CountRange,
    ) -> Result<Option<Shortest>, Exhausted> {
        let Some(start) = self.automata.iter_mut().map(Automaton::start).collect() else {
            return Ok(None);
        };
        let mut combinations = IndexSet::<Vec<DfaState>>::from([start]);
        let mut transitions = IndexMap::<usize, Transitions>::new();
        // The key is a combination and the length, capped where it stops mattering. The value is
        // the real length and the step that led there.
        let mut reached = IndexMap::from([((0, 0), (0, None))]);
        let mut next = 0;
        while let Some((&(index, _), &(length, _))) = reached.get_index(next) {
            if !transitions.contains_key(&index) {
                let Some(found) = self.transitions(index, &mut combinations, alphabet)? else {
                    return Ok(None);
                };
                transitions.insert(index, found);
            }
            if transitions[&index].can_end && length >= lengths.min {
                let steps = std::iter::successors(reached[next].1, |(from, _): &(usize, char)| {
                    reached[*from].1
                });
                let backwards: Vec<_> = steps.map(|(_, character)| character).collect();
                return Ok(Some(Shortest::String(backwards.into_iter().rev().collect())));
            }
            self.budget
                .spend(usize::from(next % 2 == 0) * (1 + transitions[&index].next.len() / 2))?;
            for (&to, &character) in
                transitions[&index].next.iter().filter(|_| length < lengths.max)
            {
                reached
                    .entry((to, lengths.min.min(length + 1)))
                    .or_insert((length + 1, Some((next, character))));
            }
            next += 1;
        }
        Ok(Some(Shortest::None))
    }

    fn transitions(
        &mut self,
        index: usize,
        combinations: &mut IndexSet<Vec<DfaState>>,
        alphabet: &[char],
    ) -> Result<Option<Transitions>, Exhausted> {
        let memory = |this: &Self| {
            this.automata.iter().map(|automaton| automaton.cache.memory_usage()).sum::<usize>()
        };
        let (from, before) = (combinations[index].clone(), memory(self));
        let mut each = |step: &dyn Fn(&mut Automaton, DfaState) -> Option<DfaState>| {
            let to = self
                .automata
                .iter_mut()
                .zip(&from)
                .map(|(automaton, current)| step(automaton, *current));
            let to = to.collect::<Option<Vec<_>>>()?;
            Some(is_alive(&self.rules, &to).then_some(to))
        };
        let Some(end) = each(&Automaton::end) else { return Ok(None) };
        let mut next = IndexMap::new();
        for &character in alphabet {
            let Some(to) = each(&|automaton, current| automaton.step(current, character)) else {
                return Ok(None);
            };
            if let Some(to) = to {
                next.entry(combinations.insert_full(to).0).or_insert(character);
            }
        }
        // Each character goes through the whole of a new state, however large that is.
        let grown = memory(self).saturating_sub(before);
        self.budget.spend(1 + alphabet.len() * (from.len() + grown / 512) / 8)?;
        Ok(Some(Transitions { can_end: end.is_some(), next }))
    }
}

/// Whether every rule can still come out as it must.
fn is_alive(rules: &[PatternRule], states: &[DfaState]) -> bool {
    rules.iter().all(|rule| {
        let mut parts = states[rule.first..].iter().zip(&rule.signs);
        match rule.wanted {
            true => parts.all(|(current, sign)| *current != DfaState::Decided(!sign)),
            false => parts.any(|(current, sign)| *current != DfaState::Decided(*sign)),
        }
    })
}
