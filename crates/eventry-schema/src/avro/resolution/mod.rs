//! Schema resolution, decided for every payload at once. A change passes if the specification
//! allows it and Java's reader, which is stricter in places, can follow it.
//!
//! The walk is breadth first and enters each pair of named types once. So it needs no stack, and
//! a break inside a shared type is reported once, at the shortest path to it.

mod aliases;
mod matching;
mod report;

use std::collections::{HashSet, VecDeque};

use self::{
    aliases::Aliases,
    matching::{UnionIndex, can_read, have_same_layout, is_same_kind, simple_name},
    report::{ANY_ELEMENT, FindingReport, PathId},
};
use super::{
    defaults::Defaults,
    logical,
    model::{Enum, Field, Kind, Model, Record, TypeId},
    print,
};
use crate::{
    Direction, Finding, FindingRule,
    budget::{Budget, Exhausted},
    wording::{brief, listed},
};

/// Types that share a simple name can pair up in quadratically many ways.
const BASE_STEPS: usize = 1_000_000;

pub fn breaking_changes(new: &Model, old: &Model, direction: Direction) -> Vec<Finding> {
    let budget = Budget::new(BASE_STEPS + new.text_bytes + old.text_bytes);
    let mut report = FindingReport::default();
    if resolve(new, old, direction, &budget, &mut report).is_err() && !report.is_full() {
        let message = "the schemas take too much work to compare";
        report.findings.push(Finding::new(FindingRule::Unproven, "", message));
    }
    report.findings
}

fn resolve<'a>(
    new: &'a Model,
    old: &'a Model,
    direction: Direction,
    budget: &Budget,
    report: &mut FindingReport<'a>,
) -> Result<(), Exhausted> {
    let (writer, reader) = direction.writer_and_reader(new, old);
    let aliases = Aliases::of(reader);
    // A schema reads its own records without its aliases.
    let applies = !aliases.is_empty() && print::digest(writer) != print::digest(reader);
    let renamed = applies.then(|| aliases.apply(writer, budget, report)).transpose()?;
    if !report.findings.is_empty() {
        return Ok(());
    }
    let mut resolver = Resolver {
        writer,
        renamed: renamed.as_ref().unwrap_or(writer),
        reader,
        direction,
        budget,
        pending: VecDeque::from([(writer.root, reader.root, None)]),
        entered: HashSet::new(),
        report,
    };
    resolver.run()
}

struct Resolver<'a, 'w> {
    writer: &'a Model,
    /// The writer's schema with the reader's aliases applied.
    renamed: &'w Model,
    reader: &'a Model,
    direction: Direction,
    budget: &'w Budget,
    pending: VecDeque<(TypeId, TypeId, PathId)>,
    entered: HashSet<(TypeId, TypeId)>,
    report: &'w mut FindingReport<'a>,
}

impl<'a> Resolver<'a, '_> {
    fn run(&mut self) -> Result<(), Exhausted> {
        while !self.report.is_full()
            && let Some((written, read, path)) = self.pending.pop_front()
        {
            self.budget.spend(1)?;
            match (&self.writer[written].kind, &self.reader[read].kind) {
                (Kind::Union(_), _) | (_, Kind::Union(_)) => self.unions(written, read, path)?,
                _ => self.pair(written, read, path)?,
            }
        }
        Ok(())
    }

    fn pair(&mut self, written: TypeId, read: TypeId, path: PathId) -> Result<(), Exhausted> {
        if let Some((rule, change)) = self.mismatch(written, read) {
            self.report.add(rule, path, &change);
            return Ok(());
        }
        let (writer, reader) = (&self.renamed[written], &self.reader[read]);
        if writer.named.is_some() && !self.entered.insert((written, read)) {
            return Ok(());
        }
        match (&writer.kind, &reader.kind) {
            (Kind::Array(written), Kind::Array(read)) | (Kind::Map(written), Kind::Map(read)) => {
                let path = self.report.child_path(path, ANY_ELEMENT);
                self.pending.push_back((*written, *read, path));
            }
            (Kind::Record(writer), Kind::Record(reader)) => {
                self.records(written, writer, reader, path)?;
            }
            (Kind::Enum(writer), Kind::Enum(reader)) => self.enums(writer, reader, path)?,
            (Kind::Fixed(written), Kind::Fixed(read)) if written != read => {
                let (new, old) = self.direction.writer_and_reader(written, read);
                let change = format!("changed in size from {old} to {new} bytes");
                self.report.add(FindingRule::TypeChanged, path, &change);
            }
            _ => {}
        }
        Ok(())
    }

    /// Why the one type cannot be read as the other, whatever is inside them.
    fn mismatch(&self, written: TypeId, read: TypeId) -> Option<(FindingRule, String)> {
        let (writer, renamed) = (&self.writer[written], &self.renamed[written]);
        let reader = &self.reader[read];
        if !can_read(writer, reader) {
            let (new, old) = self.direction.writer_and_reader(writer, reader);
            let change = format!("changed from {old} to {new}");
            return Some(if is_same_kind(writer, reader) && writer.named.is_some() {
                let change = format!("{change}, and the reader has no alias for the other name");
                (FindingRule::NameChanged, change)
            } else {
                (FindingRule::TypeChanged, change)
            });
        }
        // Outside a union, Java does not look at the name of a record.
        if !matches!(writer.kind, Kind::Record(_)) && simple_name(renamed) != simple_name(reader) {
            let change = format!("is written as {writer}, which an alias turns into {renamed}");
            return Some((FindingRule::AliasConflict, change));
        }
        let (written, read) = (logical::unit(writer)?, logical::unit(reader)?);
        let (new, old) = self.direction.writer_and_reader(&written, &read);
        let change = || format!("changed from {old} to {new}, so its values would be misread");
        (written != read).then(|| (FindingRule::TypeChanged, change()))
    }

    fn records(
        &mut self,
        id: TypeId,
        writer: &Record,
        reader: &'a Record,
        parent: PathId,
    ) -> Result<(), Exhausted> {
        let defaults = Defaults { model: self.reader, budget: self.budget };
        for (name, field) in &reader.fields {
            self.budget.spend(1 + field.aliases.len())?;
            let path = self.report.child_path(parent, name);
            match (writer.fields.get(name), &field.default) {
                (Some(written), _) => {
                    self.pending.push_back((written.type_id, field.type_id, path));
                }
                (None, Some(default)) if defaults.is_usable(default, field.type_id)? => {}
                (None, _) => {
                    let (rule, change) = self.explain_missing_value(id, name, field);
                    self.report.add(rule, path, &change);
                }
            }
        }
        Ok(())
    }

    /// Why a field of the reader's gets no value from the writer's `record`, or from a default.
    fn explain_missing_value(
        &self,
        record: TypeId,
        name: &str,
        field: &Field,
    ) -> (FindingRule, String) {
        let is_written = |name: &str| match &self.writer[record].kind {
            Kind::Record(record) => record.fields.contains_key(name),
            _ => false,
        };
        if field.default.is_none() && is_written(name) {
            let change = "has no default, and an alias gives its values to another field";
            return (FindingRule::AliasConflict, change.to_owned());
        }
        let unapplied_alias = field.aliases.iter().find(|alias| is_written(alias));
        if let (None, Some(alias)) = (&field.default, unapplied_alias) {
            let [alias, record] = [alias, self.renamed[record].label()].map(brief);
            let change = format!(
                "has no default, and its alias `{alias}` does not apply: that needs a record with \
                 the name or alias `{record}`, in which no later field has the same alias"
            );
            return (FindingRule::AliasConflict, change);
        }
        let change = match (&field.default, self.direction) {
            (None, Direction::Backward) => "was added without a default".to_owned(),
            (None, Direction::Forward) => "was removed, and had no default".to_owned(),
            (Some(default), direction) => {
                let (_, verb) = direction.writer_and_reader("added", "removed");
                let (default, declared) = (brief(default), &self.reader[field.type_id]);
                format!("was {verb}, and its default {default} cannot be read as {declared}")
            }
        };
        (FindingRule::DefaultMissing, change)
    }

    fn enums(&mut self, writer: &Enum, reader: &Enum, path: PathId) -> Result<(), Exhausted> {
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
            self.report.add(FindingRule::SymbolMissing, path, &change);
        }
        Ok(())
    }

    /// Compares two types of which at least one is a union. Each type that may be written needs a
    /// type that reads it.
    fn unions(&mut self, written: TypeId, read: TypeId, path: PathId) -> Result<(), Exhausted> {
        let (writer, reader) = (&self.writer[written], &self.reader[read]);
        let alternatives = match &writer.kind {
            Kind::Union(branches) => branches.values().copied().collect(),
            _ => vec![written],
        };
        let branches = match &reader.kind {
            Kind::Union(branches) => Some(branches),
            _ => None,
        };
        self.budget.spend(alternatives.len() + branches.map_or(0, |branches| branches.len()))?;
        let union_index = branches.map(|branches| UnionIndex::new(self.reader, branches));

        let (mut pairs, mut unread) = (Vec::new(), Vec::new());
        for &id in &alternatives {
            let counterpart = match &union_index {
                Some(union_index) => union_index.branch_for(&self.renamed[id], self.budget)?,
                None => Some(read),
            };
            match counterpart.filter(|read| can_read(&self.writer[id], &self.reader[*read])) {
                Some(counterpart) => pairs.push((id, counterpart)),
                None => unread.push(self.writer[id].label()),
            }
        }
        if let Some(branches) = branches.filter(|_| !unread.is_empty())
            && have_same_layout((self.renamed, written), (self.reader, read), self.budget)?
        {
            pairs = alternatives.into_iter().zip(branches.values().copied()).collect();
        } else if !unread.is_empty() {
            let rule = union_index.map_or(FindingRule::TypeChanged, |_| FindingRule::BranchMissing);
            let (new, old) = self.direction.writer_and_reader(writer, reader);
            let (_, side) = self.direction.writer_and_reader("new", "old");
            let unread = listed(unread.into_iter());
            let change =
                format!("changed from {old} to {new}, and the {side} type cannot read {unread}");
            self.report.add(rule, path, &change);
        }
        self.pending.extend(pairs.into_iter().map(|(written, read)| (written, read, path)));
        Ok(())
    }
}
