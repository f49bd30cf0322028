//! Everything that starts with `(`, and references to groups.

use super::{ParseResult, Parser, PatternError};
use crate::json::pattern::tree::{Direction, Tree};

const UNCLOSED: PatternError = PatternError::Syntax("a group is not closed");
const LOOKS: [(&str, Direction, bool); 4] = [
    ("?=", Direction::Forward, true),
    ("?!", Direction::Forward, false),
    ("?<=", Direction::Backward, true),
    ("?<!", Direction::Backward, false),
];

impl<'t> Parser<'t> {
    /// Reads what follows a `(`.
    pub(super) fn group(&mut self) -> ParseResult<Tree> {
        if let Some((_, direction, must_match)) = LOOKS.into_iter().find(|look| self.eat(look.0)) {
            return Ok(Tree::look(direction, must_match, self.body()?));
        }
        if self.eat("?:") {
            return self.body();
        }
        if let Some(name) = self.delimited("?<", '>') {
            return self.capture(Some(name));
        }
        if !self.rest.starts_with(['?', '*']) {
            return self.capture(None);
        }

        self.is_portable = false;
        if let Some(name) = self.delimited("?P<", '>').or_else(|| self.delimited("?'", '\'')) {
            self.capture(Some(name))
        } else if let Some(name) = self.delimited("?P=", ')') {
            self.reference(name)
        } else if self.eat("?>") {
            Ok(Tree::Atomic(Box::new(self.body()?)))
        } else if self.eat("?(") {
            self.conditional()
        } else if self.eat("*FAIL)") || self.eat("*F)") {
            Ok(Tree::look(Direction::Forward, false, Tree::EMPTY))
        } else if self.delimited("?P>", ')').is_some() {
            Ok(self.unsupported("a call of a group"))
        } else if self.eat("?~") {
            self.body().map(|_| self.unsupported("an absence operator"))
        } else if self.eat("?") {
            self.flag_group()
        } else {
            Err(PatternError::Syntax("a quantifier has nothing to repeat"))
        }
    }

    /// A back-reference to the groups with a name or a number.
    pub(super) fn reference(&mut self, name: &str) -> ParseResult<Tree> {
        let groups = self.groups_called(name)?;
        if groups.is_empty() && self.all_groups.is_some() {
            return Err(PatternError::Syntax("a back-reference names no group"));
        }
        Ok(Tree::Reference { groups, ignores_case: self.flags.ignores_case })
    }

    pub(super) fn unsupported(&mut self, construct: &'static str) -> Tree {
        (self.unsupported, self.is_portable) = (Some(construct), false);
        Tree::Unsupported
    }

    /// A negative number counts back from here. The first reading of a pattern finds no groups.
    pub(super) fn groups_called(&mut self, name: &str) -> ParseResult<Vec<usize>> {
        self.has_references = true;
        let all = self.all_groups.unwrap_or_default();
        if let Ok(number) = name.parse::<isize>() {
            let base = if name.starts_with(['-', '+']) { self.groups.len() } else { 0 };
            let index = base.checked_add_signed(if number < 0 { number } else { number - 1 });
            return Ok(Vec::from_iter(index.filter(|index| *index < all.len())));
        }
        self.pay(all.len())?;
        Ok((0..all.len()).filter(|index| all[*index] == Some(name)).collect())
    }

    fn capture(&mut self, name: Option<&'t str>) -> ParseResult<Tree> {
        if name == Some("") {
            return Err(PatternError::Syntax("a group's name is empty"));
        }
        let index = self.groups.len();
        self.groups.push(name);
        let body = self.body()?;
        Ok(if self.all_groups.is_some() { Tree::Group(index, Box::new(body)) } else { body })
    }

    /// `(?(1)yes|no)`, whose condition is a group that has matched or else a pattern.
    fn conditional(&mut self) -> ParseResult<Tree> {
        let (inside, after) = self.rest.split_once(')').ok_or(UNCLOSED)?;
        let name = inside.trim_matches(['<', '>', '\'']);
        let is_name =
            name != inside || name.parse::<isize>().is_ok() || self.groups.contains(&Some(name));
        let condition = if inside == "DEFINE" {
            self.rest = after;
            Tree::look(Direction::Forward, false, Tree::EMPTY)
        } else if is_name && !inside.starts_with('?') {
            self.rest = after;
            self.groups_called(name)?.first().map_or(Tree::EMPTY, |group| Tree::HasMatched(*group))
        } else {
            // The condition is written twice, so conditions inside conditions double the tree.
            let before = self.rest.len();
            self.depth += super::MAX_DEPTH / 4;
            let condition = self.check_depth(self.depth).and_then(|()| self.group())?;
            self.depth -= super::MAX_DEPTH / 4;
            self.pay(before - self.rest.len())?;
            condition
        };
        let mut branches = self.inside()?;
        let then = branches.remove(0);
        let otherwise =
            if branches.is_empty() { Tree::EMPTY } else { Tree::alternatives(branches) };
        let unmet = Tree::look(Direction::Forward, false, condition.clone());
        let met = Tree::Atomic(Box::new(condition));
        Ok(Tree::Alternatives(vec![
            Tree::sequence([met, then]),
            Tree::sequence([unmet, otherwise]),
        ]))
    }

    /// `(?i)`, which holds to the end of the enclosing group, or `(?i:…)`.
    fn flag_group(&mut self) -> ParseResult<Tree> {
        let (outer, mut is_on, mut is_empty) = (self.flags, true, true);
        loop {
            match self.next().ok_or(UNCLOSED)? {
                'i' => self.flags.ignores_case = is_on,
                'm' => self.flags.is_multiline = is_on,
                's' => self.flags.dot_matches_all = is_on,
                'x' => self.flags.ignores_space = is_on,
                'U' => self.flags.is_lazy = is_on,
                // These ask for Unicode's letter cases and for `\r` as a line end, which always hold.
                'u' | 'R' => {}
                '-' if is_on => is_on = false,
                ')' if !is_empty => return Ok(Tree::EMPTY),
                ':' => {
                    let body = self.body();
                    self.flags = outer;
                    return body;
                }
                _ => return Err(PatternError::Syntax("a `(?` starts no known group or flag")),
            }
            is_empty = false;
        }
    }

    fn body(&mut self) -> ParseResult<Tree> {
        self.inside().map(Tree::alternatives)
    }

    /// The branches up to the `)` of this group.
    fn inside(&mut self) -> ParseResult<Vec<Tree>> {
        let outer = self.flags;
        self.depth += 1;
        self.check_depth(self.depth)?;
        let branches = self.branches()?;
        (self.depth, self.flags) = (self.depth - 1, outer);
        if self.eat(")") { Ok(branches) } else { Err(UNCLOSED) }
    }
}
