//! The specification's schema resolution, decided for every payload at once.
//!
//! The walk is breadth first and enters each pair of named types once. So it needs no stack, and
//! a break inside a shared type is reported once, at the shortest path to it.

mod matching;

use std::{
    collections::{HashSet, VecDeque},
    iter::successors,
};

use self::matching::{Choice, can_read, is_same_kind};
use super::model::{Enum, Kind, Model, Record, TypeId};
use crate::schema::{
    Direction, Finding, FindingRule,
    budget::{Budget, Exhausted},
    wording::{brief, cut, listed},
};

const MAX_FINDINGS: usize = 100;
const MAX_PATH_CHARS: usize = 1000;
/// Types that share a simple name can pair up in quadratically many ways.
const BASE_STEPS: usize = 1_000_000;
/// The step into any element of an array or any value of a map.
const ANY: &str = "*";

pub fn breaks(new: &Model, old: &Model, direction: Direction) -> Vec<Finding> {
    let (writer, reader) = direction.writer_and_reader(new, old);
    let mut walk = Walk {
        writer,
        reader,
        direction,
        budget: Budget::new(BASE_STEPS + new.text_bytes + old.text_bytes),
        pending: VecDeque::from([(writer.root, reader.root, None)]),
        entered: HashSet::new(),
        steps: Vec::new(),
        findings: Vec::new(),
    };
    if walk.run().is_err() {
        let message = "the schemas take too much work to compare";
        walk.findings.push(Finding::new(FindingRule::Unproven, "", message));
    }
    walk.findings.truncate(MAX_FINDINGS);
    walk.findings
}

/// A place in the payload: the index of the last step to it, or none for the root.
type Place = Option<usize>;

struct Walk<'a> {
    writer: &'a Model,
    reader: &'a Model,
    direction: Direction,
    budget: Budget,
    pending: VecDeque<(TypeId, TypeId, Place)>,
    entered: HashSet<(TypeId, TypeId)>,
    steps: Vec<(Place, &'a str)>,
    findings: Vec<Finding>,
}

impl<'a> Walk<'a> {
    fn run(&mut self) -> Result<(), Exhausted> {
        while self.findings.len() < MAX_FINDINGS
            && let Some((written, read, place)) = self.pending.pop_front()
        {
            self.budget.spend(1)?;
            match (&self.writer[written].kind, &self.reader[read].kind) {
                (Kind::Union(_), _) | (_, Kind::Union(_)) => self.unions(written, read, place)?,
                _ => self.pair(written, read, place)?,
            }
        }
        Ok(())
    }

    fn pair(&mut self, written: TypeId, read: TypeId, place: Place) -> Result<(), Exhausted> {
        let (writer, reader) = (&self.writer[written], &self.reader[read]);
        if !can_read(writer, reader) {
            let (new, old) = self.direction.writer_and_reader(writer, reader);
            let change = format!("changed from {old} to {new}");
            if is_same_kind(writer, reader) && writer.named.is_some() {
                let change = format!("{change}, and the reader has no alias for the other name");
                self.report(FindingRule::NameChanged, place, &change);
            } else {
                self.report(FindingRule::TypeChanged, place, &change);
            }
            return Ok(());
        }
        if writer.named.is_some() && !self.entered.insert((written, read)) {
            return Ok(());
        }
        match (&writer.kind, &reader.kind) {
            (Kind::Array(written), Kind::Array(read)) | (Kind::Map(written), Kind::Map(read)) => {
                let place = self.below(place, ANY);
                self.pending.push_back((*written, *read, place));
            }
            (Kind::Record(writer), Kind::Record(reader)) => self.records(writer, reader, place)?,
            (Kind::Enum(writer), Kind::Enum(reader)) => self.enums(writer, reader, place)?,
            (Kind::Fixed(written), Kind::Fixed(read)) if written != read => {
                let (new, old) = self.direction.writer_and_reader(written, read);
                let change = format!("changed in size from {old} to {new} bytes");
                self.report(FindingRule::TypeChanged, place, &change);
            }
            _ => {}
        }
        Ok(())
    }

    fn records(
        &mut self,
        writer: &'a Record,
        reader: &'a Record,
        at: Place,
    ) -> Result<(), Exhausted> {
        for (name, field) in &reader.fields {
            self.budget.spend(1 + field.aliases.len())?;
            let mut names = [name].into_iter().chain(&field.aliases);
            let place = self.below(at, name);
            match names.find_map(|name| writer.fields.get(name)) {
                Some(written) => self.pending.push_back((written.type_id, field.type_id, place)),
                None if field.default.is_some() => {}
                None => {
                    let change = match self.direction {
                        Direction::Backward => "was added without a default",
                        Direction::Forward => "was removed, and had no default",
                    };
                    self.report(FindingRule::DefaultMissing, place, change);
                }
            }
        }
        Ok(())
    }

    fn enums(&mut self, writer: &Enum, reader: &Enum, place: Place) -> Result<(), Exhausted> {
        self.budget.spend(writer.symbols.len())?;
        let unknown = Vec::from_iter(writer.symbols.difference(&reader.symbols));
        if reader.default.is_none() && !unknown.is_empty() {
            let noun = if unknown.len() == 1 { "symbol" } else { "symbols" };
            let symbols = listed(unknown.into_iter());
            let change = match self.direction {
                Direction::Backward => {
                    format!("lost the {noun} {symbols}, and its enum has no default")
                }
                Direction::Forward => {
                    format!("gained the {noun} {symbols}, and its enum had no default")
                }
            };
            self.report(FindingRule::SymbolMissing, place, &change);
        }
        Ok(())
    }

    /// At least one side is a union. Each type that may be written needs a type that reads it.
    fn unions(&mut self, written: TypeId, read: TypeId, place: Place) -> Result<(), Exhausted> {
        let (writer, reader) = (&self.writer[written], &self.reader[read]);
        let alternatives = match &writer.kind {
            Kind::Union(branches) => branches.values().copied().collect(),
            _ => vec![written],
        };
        self.budget.spend(alternatives.len())?;
        let choice = match &reader.kind {
            Kind::Union(branches) => Some(Choice::new(self.reader, branches, &self.budget)?),
            _ => None,
        };
        let mut unread = Vec::new();
        for id in alternatives {
            let alternative = &self.writer[id];
            let counterpart = match &choice {
                Some(choice) => choice.branch_for(alternative),
                None => can_read(alternative, reader).then_some(read),
            };
            match counterpart {
                Some(counterpart) => self.pending.push_back((id, counterpart, place)),
                None => unread.push(alternative.label()),
            }
        }
        if !unread.is_empty() {
            let rule = choice.map_or(FindingRule::TypeChanged, |_| FindingRule::BranchMissing);
            let (new, old) = self.direction.writer_and_reader(writer, reader);
            let (_, side) = self.direction.writer_and_reader("new", "old");
            let unread = listed(unread.into_iter());
            let change =
                format!("changed from {old} to {new}, and the {side} type cannot read {unread}");
            self.report(rule, place, &change);
        }
        Ok(())
    }

    fn below(&mut self, place: Place, step: &'a str) -> Place {
        self.steps.push((place, step));
        Some(self.steps.len() - 1)
    }

    fn report(&mut self, rule: FindingRule, place: Place, change: &str) {
        if self.findings.len() == MAX_FINDINGS {
            return;
        }
        let upwards = successors(place, |index| self.steps[*index].0);
        let steps = Vec::from_iter(upwards.map(|index| self.steps[index].1));
        let owner = match steps.iter().find(|step| **step != ANY) {
            Some(field) => format!("the field `{}`", brief(field)),
            None => "the schema".to_owned(),
        };
        let part = if steps.first() == Some(&ANY) { "each element of " } else { "" };
        let path: String = steps.iter().rev().flat_map(|step| ["/", step]).collect();
        let message = format!("{part}{owner} {change}");
        self.findings.push(Finding::new(rule, cut(&path, MAX_PATH_CHARS), message));
    }
}
