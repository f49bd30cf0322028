//! A reader's aliases, applied as Java applies them: before anything is matched, they rename the
//! types and fields of the writer's whole schema, also in the parts that the reader skips.
//!
//! Java's reader applies them twice, and other readers once or only to what they miss. So a swap
//! or a chain of names has no one meaning, and is refused.

use std::collections::{HashMap, HashSet, VecDeque};

use super::report::{ANY_ELEMENT, FindingReport, PathId};
use crate::{
    FindingRule,
    avro::{
        defaults::Defaults,
        model::{Branches, Kind, Model, Record},
        name::Name,
    },
    budget::{Budget, Exhausted},
    wording::brief,
};

#[derive(Default)]
pub struct Aliases<'a> {
    types: HashMap<&'a Name, &'a Name>,
    /// The name of a field, by the full name of its record and an alias.
    fields: HashMap<(&'a Name, &'a str), &'a str>,
}

impl<'a> Aliases<'a> {
    /// Collects the reader's aliases. If two types or fields claim one alias, the later in the text
    /// has it.
    pub fn of(reader: &'a Model) -> Self {
        let (mut aliases, mut entered) = (Self::default(), HashSet::new());
        let mut pending = vec![reader.root];
        while let Some(id) = pending.pop() {
            let declared = &reader[id];
            if let Some(named) = &declared.named {
                if !entered.insert(id) {
                    continue;
                }
                aliases.types.extend(named.aliases.iter().map(|alias| (alias, &named.name)));
            }
            match (&declared.kind, &declared.named) {
                (Kind::Array(element) | Kind::Map(element), _) => pending.push(*element),
                (Kind::Union(branches), _) => pending.extend(branches.values().rev()),
                (Kind::Record(record), Some(named)) => {
                    for (name, field) in &record.fields {
                        let keys = field.aliases.iter().map(|alias| (&named.name, alias.as_str()));
                        aliases.fields.extend(keys.map(|key| (key, name.as_str())));
                    }
                    pending.extend(record.fields.values().rev().map(|field| field.type_id));
                }
                _ => {}
            }
        }
        aliases
    }

    pub fn is_empty(&self) -> bool {
        self.types.is_empty() && self.fields.is_empty()
    }

    /// The writer's schema under the reader's names, in which each type keeps its id. The report
    /// gets what makes that schema invalid.
    pub fn apply(
        &self,
        writer: &'a Model,
        budget: &Budget,
        report: &mut FindingReport<'a>,
    ) -> Result<Model, Exhausted> {
        let mut renamed = writer.clone();
        for named in renamed.types.iter_mut().filter_map(|declared| declared.named.as_mut()) {
            if let Some(name) = self.types.get(&named.name).copied() {
                named.name = name.clone();
            }
        }
        let mut defaults = Vec::new();
        let (mut pending, mut entered) = (VecDeque::from([(writer.root, None)]), HashSet::new());
        while let Some((id, path)) = pending.pop_front() {
            if !entered.insert(id) {
                continue;
            }
            if let Some(named) = &renamed[id].named
                && let Some(next) = self.types.get(&named.name).filter(|next| ***next != named.name)
            {
                let change =
                    describe_alias_chain(writer[id].label(), named.name.full(), next.full());
                report.add(FindingRule::AliasConflict, path, &change);
            }
            match (&writer[id].kind, &renamed[id].named) {
                (Kind::Array(element) | Kind::Map(element), _) => {
                    pending.push_back((*element, report.child_path(path, ANY_ELEMENT)));
                }
                (Kind::Union(branches), _) => {
                    pending.extend(branches.values().map(|branch| (*branch, path)));
                    let branches = relabel(branches, &renamed, path, report);
                    renamed.types[id.0].kind = Kind::Union(branches);
                }
                (Kind::Record(record), Some(named)) => {
                    for (name, field) in &record.fields {
                        let path = report.child_path(path, name);
                        pending.push_back((field.type_id, path));
                        let default = field.default.as_ref();
                        defaults.extend(default.map(|value| (value, field.type_id, path)));
                    }
                    let record = self.rename_fields(&named.name, record, path, report);
                    renamed.types[id.0].kind = Kind::Record(record);
                }
                _ => {}
            }
        }
        // Java builds each field anew, and tests its default again, though no reader needs it.
        for (value, id, path) in defaults {
            if !(Defaults { model: &renamed, budget }).fits(value, id)? {
                let change = format!(
                    "has the default {} in the writer, which does not fit its type once the \
                     reader's aliases are applied",
                    brief(value)
                );
                report.add(FindingRule::AliasConflict, path, &change);
            }
        }
        Ok(renamed)
    }

    fn rename_fields(
        &self,
        owner: &Name,
        record: &'a Record,
        path: PathId,
        report: &mut FindingReport<'a>,
    ) -> Record {
        let new_name = |name: &str| -> String {
            self.fields.get(&(owner, name)).copied().unwrap_or(name).to_owned()
        };
        let required = record.required.iter().map(|name| new_name(name)).collect();
        let mut renamed = Record { is_error: record.is_error, fields: <_>::default(), required };
        let mut old_names = HashMap::new();
        for (name, field) in &record.fields {
            let shared = new_name(name);
            if let Some(other) = old_names.insert(shared.clone(), name) {
                let [other, shared] = [brief(other), brief(shared)];
                let change = format!(
                    "and the field `{other}` are both written, and the reader's aliases name both \
                     `{shared}`"
                );
                let path = report.child_path(path, name);
                report.add(FindingRule::AliasConflict, path, &change);
                continue;
            }
            let next = new_name(&shared);
            if next != shared {
                let path = report.child_path(path, name);
                report.add(
                    FindingRule::AliasConflict,
                    path,
                    &describe_alias_chain(name, &shared, &next),
                );
            }
            renamed.fields.insert(shared, field.clone());
        }
        renamed
    }
}

fn describe_alias_chain(written: &str, first: &str, second: &str) -> String {
    let [written, first, second] = [written, first, second].map(brief);
    format!(
        "is written as `{written}`, which one alias renames `{first}` and another then `{second}`"
    )
}

fn relabel(
    branches: &Branches,
    renamed: &Model,
    path: PathId,
    report: &mut FindingReport,
) -> Branches {
    let mut relabelled = Branches::new();
    let mut old_labels: HashMap<&str, &str> = HashMap::new();
    for (label, &id) in branches {
        if let Some(other) = old_labels.insert(renamed[id].label(), label) {
            let [other, label, shared] = [other, label, renamed[id].label()].map(brief);
            let change = format!(
                "may be written as `{other}` or `{label}`, and the reader's aliases name both \
                 `{shared}`"
            );
            report.add(FindingRule::AliasConflict, path, &change);
        }
        relabelled.insert(renamed[id].label().to_owned(), id);
    }
    relabelled
}
