//! From a pattern's text to its tree.
//!
//! The syntax is ECMA-262's under the `u` flag. What that refuses is read as JavaScript reads it
//! without the flag, except for the escapes, flags and groups to which Java gives a meaning.

mod class;
mod escape;
mod group;

use std::fmt;

use super::{
    set, surrogates,
    tree::{Anchor, Direction, Repeat, Tree},
};
use crate::budget::{Budget, Exhausted};

pub const MAX_BYTES: usize = 32 << 10;
const MAX_DEPTH: usize = 250;
/// How many ranges of characters a pattern may make, since five bytes can name hundreds.
const MAX_WORK: usize = 1 << 20;

pub struct ParsedPattern {
    pub tree: Tree,
    /// Roughly the ranges of characters that were made.
    pub work: usize,
    /// How deep its groups, or its quantifiers on quantifiers, nest.
    pub nesting: usize,
    /// It has nothing that JavaScript would refuse, or read in another way, whatever its flags.
    pub is_portable: bool,
    /// A construct that neither JavaScript nor Java has, and that only a stored schema may hold.
    pub unsupported: Option<&'static str>,
}

/// Why a text is no pattern, as the end of a sentence about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternError {
    TooLong,
    TooLarge,
    Syntax(&'static str),
}

type ParseResult<T> = Result<T, PatternError>;

pub fn parse(text: &str) -> ParseResult<ParsedPattern> {
    read(text, &Budget::new(MAX_WORK))
}

/// Parses a text that a payload brings, at the payload's cost.
pub fn parse_within(text: &str, budget: &Budget) -> Result<ParseResult<ParsedPattern>, Exhausted> {
    let is_short = budget.left() < MAX_WORK;
    match budget.share(MAX_WORK, || read(text, budget)) {
        Err(PatternError::TooLarge) if is_short => Err(Exhausted),
        outcome => Ok(outcome),
    }
}

fn read(text: &str, work: &Budget) -> ParseResult<ParsedPattern> {
    if text.len() > MAX_BYTES {
        return Err(PatternError::TooLong);
    }
    let mut parser = Parser::new(text, None, work);
    let parsed = parser.whole()?;
    if !parser.has_references {
        return Ok(parsed);
    }
    // What `\2` means depends on the groups that follow it, too.
    Parser::new(text, Some(&parser.groups), work).whole()
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_matches_all: bool,
    ignores_space: bool,
    is_lazy: bool,
}

/// The name of each capturing group, if it has one.
type Groups<'t> = [Option<&'t str>];

struct Parser<'t> {
    rest: &'t str,
    flags: Flags,
    /// Between `\Q` and `\E`.
    is_quoting: bool,
    depth: usize,
    /// How many quantifiers have followed another, each of which deepens the tree.
    stacked: usize,
    /// The most that `depth` or `stacked` has been.
    nesting: usize,
    groups: Vec<Option<&'t str>>,
    /// Known in the second reading, which only a pattern with references has.
    all_groups: Option<&'t Groups<'t>>,
    has_references: bool,
    work: &'t Budget,
    is_portable: bool,
    unsupported: Option<&'static str>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, all_groups: Option<&'t Groups<'t>>, work: &'t Budget) -> Self {
        Self {
            rest: text,
            flags: Flags::default(),
            is_quoting: false,
            depth: 0,
            stacked: 0,
            nesting: 0,
            groups: Vec::new(),
            all_groups,
            has_references: false,
            work,
            is_portable: true,
            unsupported: None,
        }
    }

    fn whole(&mut self) -> ParseResult<ParsedPattern> {
        let before = self.work.left();
        let tree = Tree::alternatives(self.branches()?);
        if !self.rest.is_empty() {
            return Err(PatternError::Syntax("a `)` closes no group"));
        }
        let Self { nesting, is_portable, unsupported, .. } = *self;
        Ok(ParsedPattern {
            tree,
            work: before - self.work.left(),
            nesting,
            is_portable,
            unsupported,
        })
    }

    fn branches(&mut self) -> ParseResult<Vec<Tree>> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(branches)
    }

    fn sequence(&mut self) -> ParseResult<Tree> {
        let mut parts = Vec::new();
        loop {
            self.skip_ignored();
            if self.rest.is_empty() || !self.is_quoting && self.rest.starts_with(['|', ')']) {
                return Ok(Tree::sequence(parts));
            }
            let first_group = self.groups.len();
            let atom = self.atom()?;
            let part = self.quantified(atom, first_group)?;
            let mut paid = Ok(());
            let pair = parts.last().and_then(surrogates::leads).and_then(|leads| {
                surrogates::after_leads(&leads, &part, &mut |ranges| {
                    paid = paid.and_then(|()| self.pay(ranges));
                    paid.is_ok()
                })
            });
            paid?;
            if pair.is_some() {
                parts.pop();
            }
            parts.push(pair.unwrap_or(part));
        }
    }

    fn atom(&mut self) -> ParseResult<Tree> {
        let within_line = || Tree::set(&set::negated(set::named(set::LINE_END)));
        let Flags { is_multiline, dot_matches_all, .. } = self.flags;
        match self.next().expect("the caller has seen a character") {
            quoted if self.is_quoting => self.literal(quoted.into()),
            '(' => self.group(),
            '[' => self.class(),
            '\\' => self.escape(),
            '.' if dot_matches_all => Ok(Tree::set(&set::negated(set::named(&[])))),
            '.' => Ok(within_line()),
            '^' if is_multiline => Ok(Tree::look(Direction::Backward, false, within_line())),
            '$' if is_multiline => Ok(Tree::look(Direction::Forward, false, within_line())),
            '^' => Ok(Tree::Anchor(Anchor::Start)),
            '$' => Ok(Tree::Anchor(Anchor::End)),
            '*' | '+' | '?' => Err(PatternError::Syntax("a quantifier has nothing to repeat")),
            other => self.literal(other.into()),
        }
    }

    fn quantified(&mut self, mut tree: Tree, first_group: usize) -> ParseResult<Tree> {
        for stacked in 0.. {
            self.skip_ignored();
            let has_braces = self.rest.starts_with('{');
            let Some((min, mut max)) = self.quantifier() else { break };
            if max.is_some_and(|max| max < min) {
                (self.unsupported, max) =
                    (Some("a quantifier whose bounds are out of order"), Some(min));
            }
            if stacked > 0 {
                self.stacked += 1;
                self.check_depth(self.stacked)?;
                if !has_braces {
                    self.unsupported = Some("a quantifier on a quantifier");
                }
            }
            let is_lazy = self.eat("?");
            let is_possessive = self.eat("+");
            self.is_portable &= stacked == 0 && !is_possessive && !matches!(tree, Tree::Anchor(_));
            if (min, max) != (1, Some(1)) {
                let is_greedy = is_lazy == self.flags.is_lazy;
                let groups = self.all_groups.map_or(0..0, |_| first_group..self.groups.len());
                tree = Tree::Repeat(Box::new(Repeat { body: tree, min, max, is_greedy, groups }));
            }
            if is_possessive {
                tree = Tree::Atomic(Box::new(tree));
            }
        }
        Ok(tree)
    }

    /// Takes the bounds of a quantifier. Braces that hold anything else are literal.
    fn quantifier(&mut self) -> Option<(u32, Option<u32>)> {
        if self.is_quoting {
            return None;
        }
        for (sign, bounds) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(sign) {
                return Some(bounds);
            }
        }
        let (min, rest) = number(self.rest.strip_prefix('{')?)?;
        let (max, rest) = match rest.strip_prefix(',') {
            Some(rest) => number(rest).map_or((None, rest), |(max, rest)| (Some(max), rest)),
            None => (Some(min), rest),
        };
        self.rest = rest.strip_prefix('}')?;
        Some((min, max))
    }

    /// Passes over comments, the marks of a quotation and, under the `x` flag, white space.
    fn skip_ignored(&mut self) {
        loop {
            self.skip_quotation_marks();
            let comment_end = match self.rest.as_bytes() {
                _ if self.is_quoting => return,
                [b'(', b'?', b'#', ..] => self.rest.find(')'),
                [b'#', ..] if self.flags.ignores_space => {
                    self.rest.find('\n').or(Some(self.rest.len() - 1))
                }
                [b' ' | b'\t'..=b'\r', ..] if self.flags.ignores_space => Some(0),
                _ => None,
            };
            let Some(end) = comment_end else { return };
            (self.rest, self.is_portable) = (&self.rest[end + 1..], false);
        }
    }

    fn skip_quotation_marks(&mut self) {
        while self.eat(if self.is_quoting { r"\E" } else { r"\Q" }) {
            (self.is_quoting, self.is_portable) = (!self.is_quoting, false);
        }
    }

    fn check_depth(&mut self, depth: usize) -> ParseResult<()> {
        self.nesting = self.nesting.max(depth);
        if depth <= MAX_DEPTH { Ok(()) } else { Err(PatternError::Syntax("it nests too deeply")) }
    }

    fn pay(&self, ranges: usize) -> ParseResult<()> {
        self.work.spend(ranges).map_err(|Exhausted| PatternError::TooLarge)
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Takes what stands between two marks, if the first comes next.
    fn delimited(&mut self, open: &str, close: char) -> Option<&'t str> {
        let (inside, rest) = self.rest.strip_prefix(open)?.split_once(close)?;
        self.rest = rest;
        Some(inside)
    }
}

/// The decimal number at the start of a text, and what follows it.
fn number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| (digits.parse().unwrap_or(u32::MAX), rest))
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "is longer than the limit of {MAX_BYTES} bytes"),
            Self::TooLarge => write!(f, "is too large to compile"),
            Self::Syntax(cause) => write!(f, "is not an ECMA-262 regular expression: {cause}"),
        }
    }
}
