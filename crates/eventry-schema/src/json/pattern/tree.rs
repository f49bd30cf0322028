//! What a pattern means, free of its dialect and its flags.

use std::{ops::Range, sync::Arc};

use regex_syntax::hir::{self, Class, ClassUnicode, Hir};

use super::set::{Alphabet, CharSet};

#[derive(Clone)]
pub enum Tree {
    /// One character.
    Set(Arc<CharSet>),
    Sequence(Vec<Tree>),
    Alternatives(Vec<Tree>),
    Repeat(Box<Repeat>),
    Anchor(Anchor),
    Look(Box<Look>),
    /// A capturing group, counted from 0. Only a pattern that refers to a group has these.
    Group(usize, Box<Tree>),
    /// The text of the first of these groups that has matched, or else the empty string.
    Reference {
        groups: Vec<usize>,
        ignores_case: bool,
    },
    /// The empty string, if this group has matched.
    HasMatched(usize),
    /// The first way in which the inside matches, and no other.
    Atomic(Box<Tree>),
    /// A match that comes here has no answer.
    Unsupported,
}

#[derive(Clone)]
pub struct Repeat {
    pub body: Tree,
    pub min: u32,
    pub max: Option<u32>,
    pub is_greedy: bool,
    /// The groups in the body, which each round starts without.
    pub groups: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    Start,
    End,
    WordBoundary,
    NoWordBoundary,
}

/// A look-ahead or a look-behind.
#[derive(Clone)]
pub struct Look {
    pub direction: Direction,
    pub must_match: bool,
    pub body: Tree,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Tree {
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    pub fn set(class: &ClassUnicode) -> Self {
        Self::Set(Arc::new(CharSet::new(class, Vec::new())))
    }

    pub fn look(direction: Direction, must_match: bool, body: Self) -> Self {
        Self::Look(Box::new(Look { direction, must_match, body }))
    }

    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Sequence(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        <[Self; 1]>::try_from(flat).map_or_else(Self::Sequence, |[only]| only)
    }

    pub fn alternatives(branches: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(branches).map_or_else(Self::Alternatives, |[only]| only)
    }

    /// The tree matches where each of these matches or, if it is marked false, does not.
    ///
    /// An automaton has no look-ahead. But `^(?!tmp_)[a-z_]+$`, its usual form, only says two things
    /// of one string.
    pub fn conjuncts(self) -> Vec<(Self, bool)> {
        let is_start = |part: &Self| matches!(part, Self::Anchor(Anchor::Start));
        let looks_ahead =
            |part: &Self| matches!(part, Self::Look(look) if look.direction == Direction::Forward);
        let Self::Sequence(parts) = &self else { return vec![(self, true)] };
        let leading = parts.iter().take_while(|part| is_start(part) || looks_ahead(part)).count();
        let (leading, rest) = parts.split_at(leading);
        if !leading.iter().any(is_start) || self.regular_size().is_none() {
            return vec![(self, true)];
        }
        let anchored = |parts: &[Self]| {
            Self::sequence([Self::Anchor(Anchor::Start)].into_iter().chain(parts.iter().cloned()))
        };
        let looks = leading.iter().filter_map(|part| match part {
            Self::Look(look) => Some((anchored(std::slice::from_ref(&look.body)), look.must_match)),
            _ => None,
        });
        looks.chain([(anchored(rest), true)]).collect()
    }

    /// Its nodes once each repeat is written out, or `None` if only backtracking can match it.
    pub fn regular_size(&self) -> Option<usize> {
        let inner = match self {
            Self::Set(_) | Self::Anchor(_) => 0,
            Self::Sequence(parts) | Self::Alternatives(parts) => (parts.iter())
                .try_fold(0, |sum: usize, part| Some(sum.saturating_add(part.regular_size()?)))?,
            Self::Repeat(repeat) => {
                let rounds = repeat.max.unwrap_or(repeat.min.saturating_add(1));
                repeat.body.regular_size()?.saturating_mul(rounds as usize)
            }
            Self::Look(look) => look.body.regular_size()?,
            _ => return None,
        };
        Some(inner.saturating_add(1))
    }

    /// No match has fewer characters than this.
    pub fn shortest_match(&self) -> usize {
        match self {
            Self::Set(_) => 1,
            Self::Sequence(parts) => {
                parts.iter().map(Self::shortest_match).fold(0, usize::saturating_add)
            }
            Self::Alternatives(parts) => parts.iter().map(Self::shortest_match).min().unwrap_or(0),
            Self::Repeat(repeat) => {
                repeat.body.shortest_match().saturating_mul(repeat.min as usize)
            }
            Self::Group(_, body) | Self::Atomic(body) => body.shortest_match(),
            _ => 0,
        }
    }

    /// Whether a match in this direction can only begin at the edge of the string.
    pub fn is_anchored(&self, direction: Direction) -> bool {
        let is_anchored = |part: &Self| part.is_anchored(direction);
        match (self, direction) {
            (Self::Anchor(Anchor::Start), Direction::Forward) => true,
            (Self::Anchor(Anchor::End), Direction::Backward) => true,
            (Self::Sequence(parts), Direction::Forward) => parts.first().is_some_and(is_anchored),
            (Self::Sequence(parts), Direction::Backward) => parts.last().is_some_and(is_anchored),
            (Self::Alternatives(branches), _) => branches.iter().all(is_anchored),
            (Self::Group(_, body) | Self::Atomic(body), _) => is_anchored(body),
            _ => false,
        }
    }

    /// The tree in the automata library's form, which has no look-around and no backtracking.
    pub fn to_hir(&self, alphabet: Alphabet) -> Option<Hir> {
        let each = |parts: &[Self]| -> Option<Vec<Hir>> {
            parts.iter().map(|part| part.to_hir(alphabet)).collect()
        };
        Some(match self {
            Self::Set(set) => Hir::class(Class::Unicode(set.to_class(alphabet))),
            Self::Sequence(parts) => Hir::concat(each(parts)?),
            Self::Alternatives(branches) => Hir::alternation(each(branches)?),
            Self::Repeat(repeat) => Hir::repetition(hir::Repetition {
                min: repeat.min,
                max: repeat.max,
                greedy: true,
                sub: Box::new(repeat.body.to_hir(alphabet)?),
            }),
            Self::Anchor(Anchor::Start) => Hir::look(hir::Look::Start),
            Self::Anchor(Anchor::End) => Hir::look(hir::Look::End),
            Self::Anchor(Anchor::WordBoundary) => Hir::look(hir::Look::WordAscii),
            Self::Anchor(Anchor::NoWordBoundary) => Hir::look(hir::Look::WordAsciiNegate),
            _ => return None,
        })
    }
}

impl Anchor {
    pub fn holds(self, string: &str, at: usize) -> bool {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (before, after) = string.as_bytes().split_at(at);
        let is_boundary =
            || before.last().is_some_and(is_word) != after.first().is_some_and(is_word);
        match self {
            Self::Start => before.is_empty(),
            Self::End => after.is_empty(),
            Self::WordBoundary => is_boundary(),
            Self::NoWordBoundary => !is_boundary(),
        }
    }
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Forward => Self::Backward,
            Self::Backward => Self::Forward,
        }
    }

    /// The next character from a position, and the position beyond it.
    #[inline]
    pub fn step(self, string: &str, at: usize) -> Option<(char, usize)> {
        match self {
            Self::Forward => string[at..].chars().next().map(|next| (next, at + next.len_utf8())),
            Self::Backward => {
                string[..at].chars().next_back().map(|next| (next, at - next.len_utf8()))
            }
        }
    }
}
