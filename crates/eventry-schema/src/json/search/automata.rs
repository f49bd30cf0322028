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

use super::{alphabet, need::Span};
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

/// A pattern that no automaton can follow is left out, so the string may still get that one wrong.
pub fn shortest(
    patterns: &[(&str, bool)],
    excluded: &[&str],
    lengths: Span,
    budget: &Budget,
) -> Result<Shortest, Exhausted> {
    budget.spend(patterns.iter().map(|(it, _)| STEPS_PER_PATTERN + it.len()).sum())?;
    budget.spend(excluded.iter().map(|it| it.len()).sum())?;
    let readable =
        patterns.iter().filter_map(|(pattern, wanted)| Some((conjuncts(pattern)?, *wanted)));
    let listed = (!excluded.is_empty()).then(|| (vec![(any_of(excluded), true)], false));

    let (mut walk, mut trees) =
        (Walk { automata: Vec::new(), rules: Vec::new(), budget }, Vec::new());
    for (parts, wanted) in readable.chain(listed) {
        let automata: Option<Vec<_>> = parts.iter().map(|(tree, _)| Automaton::new(tree)).collect();
        let Some(automata) = automata else {
            budget.spend(MAX_AUTOMATON_BYTES / BYTES_PER_STEP)?;
            continue;
        };
        budget.spend(
            automata.iter().map(|it| it.dfa.get_nfa().memory_usage()).sum::<usize>()
                / BYTES_PER_STEP,
        )?;
        let (first, (own_trees, signs)): (_, (Vec<_>, _)) =
            (trees.len(), parts.into_iter().unzip());
        walk.rules.push(Rule { first, signs, wanted });
        walk.automata.extend(automata);
        trees.extend(own_trees);
    }
    let alphabet = alphabet::of(&trees, budget)?;
    walk.run(&alphabet, lengths).map(|found| found.unwrap_or(Shortest::Unknown))
}

/// The tree that matches these strings and no others.
fn any_of(strings: &[&str]) -> Hir {
    let literals = strings.iter().map(|string| Hir::literal(string.as_bytes())).collect();
    Hir::concat(vec![Hir::look(Look::Start), Hir::alternation(literals), Hir::look(Look::End)])
}

/// One pattern: whether it must match, and which of its automata must match for that.
struct Rule {
    first: usize,
    signs: Vec<bool>,
    wanted: bool,
}

/// Where an automaton stands after some characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    At(LazyStateID),
    /// Whether it matches, whatever follows.
    Decided(bool),
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
}

/// Each step is `None` if the automaton outgrows its memory.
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

    fn start(&mut self) -> Option<Position> {
        self.dfa.start_state(&mut self.cache, &start::Config::new()).ok().map(Position::At)
    }

    fn step(&mut self, mut position: Position, character: char) -> Option<Position> {
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let Position::At(state) = position else { break };
            let next = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
            let is_decided = next.is_match() || next.is_dead();
            position =
                if is_decided { Position::Decided(next.is_match()) } else { Position::At(next) };
        }
        Some(position)
    }

    fn end(&mut self, position: Position) -> Option<Position> {
        let Position::At(state) = position else { return Some(position) };
        Some(Position::Decided(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match()))
    }
}

struct Walk<'b> {
    automata: Vec<Automaton>,
    rules: Vec<Rule>,
    budget: &'b Budget,
}

/// What follows from one combination of positions.
struct Onward {
    can_end: bool,
    /// Each combination that can come next, with the first character that leads there.
    next: IndexMap<usize, char>,
}

impl Walk<'_> {
    fn run(&mut self, alphabet: &[char], lengths: Span) -> Result<Option<Shortest>, Exhausted> {
        let Some(start) = self.automata.iter_mut().map(Automaton::start).collect() else {
            return Ok(None);
        };
        let mut combinations = IndexSet::<Vec<Position>>::from([start]);
        let mut onward = IndexMap::<usize, Onward>::new();
        // By combination and length, as far as that matters. Each has its real length and the way to it.
        let mut reached = IndexMap::from([((0, 0), (0, None))]);
        let mut next = 0;
        while let Some((&(at, _), &(length, _))) = reached.get_index(next) {
            if !onward.contains_key(&at) {
                let Some(found) = self.onward(at, &mut combinations, alphabet)? else {
                    return Ok(None);
                };
                onward.insert(at, found);
            }
            if onward[&at].can_end && length >= lengths.min {
                let steps = std::iter::successors(reached[next].1, |(from, _): &(usize, char)| {
                    reached[*from].1
                });
                let backwards: Vec<_> = steps.map(|(_, character)| character).collect();
                return Ok(Some(Shortest::String(backwards.into_iter().rev().collect())));
            }
            self.budget.spend(usize::from(next % 2 == 0) * (1 + onward[&at].next.len() / 2))?;
            for (&to, &character) in onward[&at].next.iter().filter(|_| length < lengths.max) {
                reached
                    .entry((to, lengths.min.min(length + 1)))
                    .or_insert((length + 1, Some((next, character))));
            }
            next += 1;
        }
        Ok(Some(Shortest::None))
    }

    fn onward(
        &mut self,
        at: usize,
        combinations: &mut IndexSet<Vec<Position>>,
        alphabet: &[char],
    ) -> Result<Option<Onward>, Exhausted> {
        let memory =
            |this: &Self| this.automata.iter().map(|it| it.cache.memory_usage()).sum::<usize>();
        let (from, before) = (combinations[at].clone(), memory(self));
        let mut each = |step: &dyn Fn(&mut Automaton, Position) -> Option<Position>| {
            let to = self.automata.iter_mut().zip(&from).map(|(it, position)| step(it, *position));
            to.collect::<Option<Vec<_>>>().map(|to| Some(to).filter(|to| is_alive(&self.rules, to)))
        };
        let Some(end) = each(&Automaton::end) else { return Ok(None) };
        let mut next = IndexMap::new();
        for &character in alphabet {
            let Some(to) = each(&|it, position| it.step(position, character)) else {
                return Ok(None);
            };
            if let Some(to) = to {
                next.entry(combinations.insert_full(to).0).or_insert(character);
            }
        }
        // Each character goes through the whole of a new state, however large that is.
        let grown = memory(self).saturating_sub(before);
        self.budget.spend(1 + alphabet.len() * (from.len() + grown / 512) / 8)?;
        Ok(Some(Onward { can_end: end.is_some(), next }))
    }
}

/// Whether every rule can still come out as it must.
fn is_alive(rules: &[Rule], positions: &[Position]) -> bool {
    rules.iter().all(|rule| {
        let mut parts = positions[rule.first..].iter().zip(&rule.signs);
        match rule.wanted {
            true => parts.all(|(position, sign)| *position != Position::Decided(!sign)),
            false => parts.any(|(position, sign)| *position != Position::Decided(*sign)),
        }
    })
}
