//! Character classes, and single characters as the smallest of them.

use std::{ops::RangeInclusive, sync::Arc};

use regex_syntax::hir::ClassUnicode;

use super::{ParseResult, Parser, PatternError};
use crate::json::pattern::{
    set::{self, CharSet},
    surrogates::{LEADS, TRAILS},
    tree::Tree,
};

/// Finding the other cases of so many characters takes as long as making one range.
const FOLDED_PER_RANGE: usize = 16;
const PLANES_WITH_CASES: set::Ranges = &[('\0', '\u{1ffff}')];

/// What one character or escape stands for.
pub(super) enum Item {
    /// A character, or a surrogate.
    Code(u32),
    Class(ClassUnicode),
}

impl Parser<'_> {
    /// Reads what follows a `[`.
    pub(super) fn class(&mut self) -> ParseResult<Tree> {
        let is_negated = self.eat("^");
        let (mut ranges, mut classes) = (Vec::new(), Vec::new());
        let mut add = |item| match item {
            Item::Code(code) => ranges.push(code..=code),
            Item::Class(class) => classes.push(class),
        };
        let mut spans = Vec::new();
        while let Some(first) = self.item()? {
            self.skip_quotation_marks();
            if self.is_quoting || self.rest.starts_with("-]") || !self.eat("-") {
                add(first);
                continue;
            }
            match (first, self.item()?) {
                (Item::Code(start), Some(Item::Code(end))) if start <= end => {
                    spans.push(start..=end)
                }
                (Item::Code(_), Some(Item::Code(_))) => {
                    return Err(PatternError::Syntax("a range in a class is out of order"));
                }
                // Beside a class, as in `[\w-.]`, a hyphen is itself.
                (first, Some(last)) => {
                    [first, Item::Code('-'.into()), last].into_iter().for_each(&mut add)
                }
                (_, None) => return Err(PatternError::Syntax("a range in a class has no end")),
            }
        }
        ranges.append(&mut spans);
        self.set_of(&ranges, &classes, is_negated)
    }

    pub(super) fn literal(&mut self, code: u32) -> ParseResult<Tree> {
        self.set_of(&[code..=code], &[], false)
    }

    /// A class, with the other cases of its letters if the flags ask for them.
    pub(super) fn folded(&self, mut class: ClassUnicode) -> ParseResult<ClassUnicode> {
        self.pay(class.ranges().len())?;
        if self.flags.ignores_case {
            let mut cased = set::named(PLANES_WITH_CASES);
            cased.intersect(&class);
            self.pay(cased.iter().map(|range| range.len()).sum::<usize>() / FOLDED_PER_RANGE)?;
            cased.case_fold_simple();
            class.union(&cased);
        }
        Ok(class)
    }

    /// The next item of a class, or `None` at its `]`.
    fn item(&mut self) -> ParseResult<Option<Item>> {
        self.skip_quotation_marks();
        Ok(Some(match self.next().ok_or(PatternError::Syntax("a class is not closed"))? {
            ']' if !self.is_quoting => return Ok(None),
            '\\' if !self.is_quoting => self.escaped_item(true)?,
            other => Item::Code(other.into()),
        }))
    }

    fn set_of(
        &self,
        ranges: &[RangeInclusive<u32>],
        classes: &[ClassUnicode],
        is_negated: bool,
    ) -> ParseResult<Tree> {
        let characters = ranges.iter().filter_map(|range| {
            let start = char::from_u32(*range.start()).unwrap_or('\u{e000}');
            let end = char::from_u32(*range.end()).unwrap_or('\u{d7ff}');
            (start <= end).then_some((start, end))
        });
        let mut class = self.folded(set::class_of(characters))?;
        class.union(&ClassUnicode::new(classes.iter().flat_map(ClassUnicode::iter).copied()));
        if is_negated {
            return Ok(Tree::set(&set::negated(class)));
        }
        let is_half = |code| LEADS.contains(code) || TRAILS.contains(code);
        let halves = ranges.iter().filter(|range| is_half(range.start()) || is_half(range.end()));
        Ok(Tree::Set(Arc::new(CharSet::new(&class, halves.cloned().collect()))))
    }
}
