//! Everything that starts with a backslash.

use regex_syntax::hir::ClassUnicode;

use super::{ParseResult, Parser, PatternError, class::Item, number};
use crate::json::pattern::{
    set::{self, Ranges},
    surrogates::{self, LEADS, TRAILS},
    tree::{Anchor, Direction, Tree},
};

/// Looking a property up takes as long as making so many ranges.
const RANGES_PER_LOOKUP: usize = 200;

impl<'t> Parser<'t> {
    /// Reads what follows a backslash outside a class.
    pub(super) fn escape(&mut self) -> ParseResult<Tree> {
        let start = self.rest;
        let letter = self.next();
        self.is_portable &= !matches!(letter, Some('A' | 'G' | 'z' | 'Z' | 'R' | 'K'));
        let special = match letter {
            Some('b') => Some(Tree::Anchor(Anchor::WordBoundary)),
            Some('B') => Some(Tree::Anchor(Anchor::NoWordBoundary)),
            Some('A' | 'G') => Some(Tree::Anchor(Anchor::Start)),
            Some('z') => Some(Tree::Anchor(Anchor::End)),
            Some('Z') => {
                let last_break = Tree::Alternatives(vec![Tree::EMPTY, line_break(set::LINE_END)]);
                let rest = Tree::sequence([last_break, Tree::Anchor(Anchor::End)]);
                Some(Tree::look(Direction::Forward, true, rest))
            }
            Some('R') => Some(line_break(set::VERTICAL_SPACE)),
            // It moves the start of the match, which no verdict depends on.
            Some('K') => Some(Tree::EMPTY),
            Some('g') => self.group_name().map(|_| self.unsupported("a call of a group")),
            Some('k') => self.named_reference()?,
            Some('1'..='9') => self.numbered_reference(start)?,
            _ => None,
        };
        if let Some(tree) = special {
            return Ok(tree);
        }
        self.rest = start;
        match self.escaped_item(false)? {
            Item::Code(code) => self.literal(code),
            Item::Class(class) => Ok(Tree::set(&class)),
        }
    }

    /// Reads an escape that stands for one character, or for any of some.
    pub(super) fn escaped_item(&mut self, is_in_class: bool) -> ParseResult<Item> {
        let start = self.rest;
        let letter = self.next().ok_or(PatternError::Syntax("it ends in a backslash"))?;
        self.is_portable &= !matches!(letter, 'h' | 'H' | 'V' | 'a' | 'e');
        let class = match letter {
            'd' | 'D' => Some(set::named(set::DIGIT)),
            'w' | 'W' => Some(set::named(set::WORD)),
            's' | 'S' => Some(set::named(set::SPACE)),
            'h' | 'H' => Some(set::named(set::HORIZONTAL_SPACE)),
            'V' => Some(set::named(set::VERTICAL_SPACE)),
            'p' | 'P' => self.property()?,
            _ => None,
        };
        if let Some(class) = class {
            let class = self.folded(class)?;
            return Ok(Item::Class(if letter.is_uppercase() {
                set::negated(class)
            } else {
                class
            }));
        }
        let code = match letter {
            'a' => Some(0x07),
            'b' => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'e' => Some(0x1b),
            'c' => Some(self.control(start, is_in_class)),
            '0'..='7' => Some(self.octal(start)),
            'x' => self.braced_hex().inspect(|_| self.is_portable = false).or_else(|| self.hex(2)),
            'U' => self.braced_hex().or_else(|| self.hex(8)).inspect(|_| self.is_portable = false),
            'u' => self.braced_hex().or_else(|| self.utf16()),
            _ => None,
        };
        match code.unwrap_or(letter.into()) {
            code if code > char::MAX.into() => {
                Err(PatternError::Syntax("an escape is beyond Unicode"))
            }
            code => Ok(Item::Code(code)),
        }
    }

    fn group_name(&mut self) -> Option<&'t str> {
        self.delimited("<", '>').or_else(|| self.delimited("'", '\''))
    }

    /// In a pattern that has no such group and names none, `\k<a>` is those very characters.
    fn named_reference(&mut self) -> ParseResult<Option<Tree>> {
        let Some(name) = self.group_name() else { return Ok(None) };
        let has_names = self.all_groups.is_none_or(|all| all.iter().any(Option::is_some));
        if !has_names && self.groups_called(name)?.is_empty() {
            return Ok(None);
        }
        self.reference(name).map(Some)
    }

    /// A number beyond the pattern's groups is an octal escape.
    fn numbered_reference(&mut self, start: &'t str) -> ParseResult<Option<Tree>> {
        let Some((_, rest)) = number(start) else { return Ok(None) };
        let digits = &start[..start.len() - rest.len()];
        if self.groups_called(digits)?.is_empty() {
            return Ok(None);
        }
        self.rest = rest;
        self.reference(digits).map(Some)
    }

    /// What follows `\p`: a name in braces, or the one letter of a general category.
    fn property(&mut self) -> ParseResult<Option<ClassUnicode>> {
        let is_category = self.rest.starts_with(|letter: char| "CLMNPSZclmnpsz".contains(letter));
        let name = match self.delimited("{", '}') {
            Some(name) => name,
            None if is_category => {
                let (name, rest) = self.rest.split_at(1);
                (self.rest, self.is_portable) = (rest, false);
                name
            }
            None if self.rest.starts_with('{') => "",
            None => return Ok(None),
        };
        self.pay(RANGES_PER_LOOKUP)?;
        let class = match name.strip_prefix('^') {
            Some(name) => set::property(name).map(set::negated),
            None => set::property(name),
        };
        class.map(Some).ok_or(PatternError::Syntax("a `\\p` names no known property"))
    }

    /// What follows `\c`. Without a letter there, the backslash is itself.
    fn control(&mut self, start: &'t str, is_in_class: bool) -> u32 {
        let letter = self.rest.bytes().next().filter(|byte| {
            byte.is_ascii_alphabetic() || is_in_class && (byte.is_ascii_digit() || *byte == b'_')
        });
        self.rest = if letter.is_some() { &start[2..] } else { start };
        letter.map_or(b'\\', |letter| letter % 32).into()
    }

    fn octal(&mut self, start: &'t str) -> u32 {
        let most = if start.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
        let digits = || start.chars().take(most).map_while(|digit| digit.to_digit(8));
        self.rest = &start[digits().count()..];
        digits().fold(0, |code, digit| code * 8 + digit)
    }

    /// Four digits, and a second such escape if the two are a surrogate pair.
    fn utf16(&mut self) -> Option<u32> {
        let (unit, after) = (self.hex(4)?, self.rest);
        if LEADS.contains(&unit)
            && self.eat(r"\u")
            && let Some(trail) = self.hex(4).filter(|trail| TRAILS.contains(trail))
        {
            return Some(surrogates::joined(unit, trail));
        }
        self.rest = after;
        Some(unit)
    }

    fn braced_hex(&mut self) -> Option<u32> {
        let inside = self.rest.strip_prefix('{')?;
        let (digits, rest) =
            inside.split_at(inside.bytes().take_while(u8::is_ascii_hexdigit).count());
        self.rest = rest.strip_prefix('}').filter(|_| !digits.is_empty())?;
        Some(u32::from_str_radix(digits, 16).unwrap_or(u32::MAX))
    }

    fn hex(&mut self, count: usize) -> Option<u32> {
        let (digits, rest) = self.rest.split_at_checked(count)?;
        let code =
            digits.chars().try_fold(0, |code, digit| Some(code * 16 + digit.to_digit(16)?))?;
        self.rest = rest;
        Some(code)
    }
}

/// `\r\n`, or one of some characters.
fn line_break(single: Ranges) -> Tree {
    let pair = ['\r', '\n'].map(|character| Tree::set(&set::class_of([(character, character)])));
    Tree::Alternatives(vec![Tree::sequence(pair), Tree::set(&set::named(single))])
}
