//! Regular expressions, with the meaning that ECMA-262 gives them under its `u` flag.
//!
//! `parse` is the only reader of a pattern's text. The validator's matchers and the checker's
//! automata are all made from its `tree`, so they cannot disagree. Every match counts its steps.

mod backtrack;
mod dfa;
mod example;
mod nfa;
mod parse;
mod rounds;
mod set;
mod surrogates;
mod tree;

use std::sync::Arc;

use regex_syntax::hir::{Hir, Look};

use self::{
    backtrack::Backtracker,
    dfa::Dfa,
    nfa::Nfa,
    parse::{MAX_BYTES, parse},
    set::Alphabet,
    tree::Tree,
};
use crate::{
    InvalidSchema,
    budget::{Budget, Exhausted},
    stack::with_large_stack,
    wording::brief,
};

/// A pattern that asks for more characters than this is a mistake, since no string has them.
const MAX_SHORTEST_MATCH: usize = 1 << 29;
const BASE_WEIGHT: usize = 1 << 10;
/// What [`Pattern::matches`] may spend on a name, beside a share for each of its bytes.
const NAME_STEPS: usize = 100_000;
const PARSE_STEPS_PER_BYTE: usize = 24;
/// Parsing or matching a pattern that nests deeper than this may need a large stack.
const SHALLOW_NESTING: usize = 32;

/// A regular expression that is ready to match.
pub struct Pattern {
    text: String,
    /// The pattern matches a string if each of these matchers gives the answer beside it.
    parts: Vec<(Matcher, bool)>,
    weight: usize,
    nesting: usize,
    unsupported: Option<&'static str>,
}

impl Pattern {
    pub fn compile(text: &str) -> Result<Arc<Self>, InvalidSchema> {
        let parsed = parse(text).map_err(|fault| refusal(text, &fault.to_string()))?;
        if parsed.tree.shortest_match() > MAX_SHORTEST_MATCH {
            return Err(refusal(text, "is too large for any string to match"));
        }
        let parts = parsed.tree.conjuncts().into_iter();
        let parts = Vec::from_iter(parts.map(|(tree, sign)| (Matcher::new(&tree), sign)));
        let matchers: usize = parts.iter().map(|(matcher, _)| matcher.weight).sum();
        let weight = BASE_WEIGHT + parsed.work * size_of::<(char, char)>() + matchers;
        let (text, unsupported) = (text.to_owned(), parsed.unsupported);
        Ok(Arc::new(Self { text, parts, weight, nesting: parsed.nesting, unsupported }))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Roughly the bytes that it compiles to, which the time to compile it follows.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// Whether matching it may recurse further than the stack's reserve allows.
    pub fn needs_large_stack(&self) -> bool {
        self.nesting > SHALLOW_NESTING
    }

    /// Why a stored schema may have this pattern and a new one may not.
    pub fn strict_fault(&self) -> Option<InvalidSchema> {
        let construct = self.unsupported?;
        Some(refusal(&self.text, &format!("has {construct}, which ECMA-262 does not allow")))
    }

    /// Whether the pattern matches somewhere in the string.
    #[inline]
    pub fn test(&self, string: &str, budget: &Budget) -> Result<bool, Exhausted> {
        for (matcher, sign) in &self.parts {
            if matcher.test(string, budget)? != *sign {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the pattern matches a field's name, for a caller that has no budget. It does not if
    /// that takes more than [`Self::name_steps`] to tell.
    pub fn matches(&self, name: &str) -> bool {
        self.test(name, &Budget::new(Self::name_steps(name))) == Ok(true)
    }

    pub fn name_steps(name: &str) -> usize {
        NAME_STEPS + Budget::steps_for(name.len())
    }
}

/// Whether a string has the format `regex`, which is to say that `pattern` would take it.
pub fn is_regex(text: &str, budget: &Budget) -> Result<bool, Exhausted> {
    budget.spend(text.len().min(MAX_BYTES) * PARSE_STEPS_PER_BYTE)?;
    let check = || {
        let parsed = parse::parse_within(text, budget)?;
        Ok(parsed.is_ok_and(|parsed| parsed.unsupported.is_none()))
    };
    let may_be_deep = text.matches('(').nth(SHALLOW_NESTING).is_some();
    if may_be_deep { with_large_stack(check) } else { check() }
}

/// Whether JavaScript reads the pattern as we do, with the `u` flag or without it.
pub fn is_portable(text: &str) -> bool {
    parse(text).is_ok_and(|parsed| parsed.is_portable)
}

/// A short string that the pattern is likely to match. The caller must check that it does.
pub fn example(text: &str) -> Option<String> {
    example::of(&parse(text).ok()?.tree)
}

/// The pattern matches where each of these trees matches or, if it is marked false, does not. It
/// is `None` for a pattern that no automaton can follow.
pub fn conjuncts(text: &str) -> Option<Vec<(Hir, bool)>> {
    let parts = parse(text).ok()?.tree.conjuncts().into_iter();
    let parts = parts.map(|(tree, sign)| {
        let hir = tree.to_hir(Alphabet::Unicode)?;
        // An automaton reads bytes, and would find `\B` in the middle of a character.
        (!hir.properties().look_set().contains(Look::WordAsciiNegate)).then_some((hir, sign))
    });
    parts.collect()
}

fn refusal(text: &str, why: &str) -> InvalidSchema {
    InvalidSchema(format!("the pattern `{}` {why}", brief(text)))
}

/// The fastest way to match one tree.
struct Matcher {
    ascii: Option<Dfa>,
    general: Engine,
    weight: usize,
}

enum Engine {
    Linear(Nfa),
    Backtracking(Backtracker),
}

impl Matcher {
    fn new(tree: &Tree) -> Self {
        let (general, weight) = match Nfa::new(tree) {
            Some(nfa) => {
                let weight = nfa.weight();
                (Engine::Linear(nfa), weight)
            }
            None => {
                let backtracker = Backtracker::new(tree);
                let weight = backtracker.weight();
                (Engine::Backtracking(backtracker), weight)
            }
        };
        let (ascii, dfa_weight) = Dfa::new(tree);
        Self { ascii, general, weight: weight + dfa_weight }
    }

    #[inline]
    fn test(&self, string: &str, budget: &Budget) -> Result<bool, Exhausted> {
        if let Some(dfa) = &self.ascii {
            budget.spend(Dfa::steps(string))?;
            if string.is_ascii() {
                return Ok(dfa.test(string));
            }
        }
        match &self.general {
            Engine::Linear(nfa) => nfa.test(string, budget),
            Engine::Backtracking(backtracker) => backtracker.test(string, budget),
        }
    }
}

#[cfg(test)]
pub(super) fn answers_of_each_engine(text: &str, string: &str) -> Vec<bool> {
    let (tree, budget) = (parse(text).unwrap().tree, &Budget::new(usize::MAX));
    let linear = Nfa::new(&tree).map(|nfa| nfa.test(string, budget));
    let backtracking = Backtracker::new(&tree).test(string, budget);
    let chosen = Pattern::compile(text).unwrap().test(string, budget);
    [chosen, backtracking].into_iter().chain(linear).map(Result::unwrap).collect()
}
