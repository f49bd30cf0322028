//! Comparing the source with the target: for conflicts before the copy, and for differences after
//! it.

use std::{borrow::Borrow, collections::HashMap};

use eventry_core::registry::{Metadata, RuleSet};
use eventry_schema::wording::first_of;
use rayon::prelude::*;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    api::{call, path},
    contents::{Contents, VersionRecord},
    equivalence::are_equivalent,
    ids::PLACEHOLDER,
    report::spinner,
    settings,
};
use crate::cli::remote::Remote;

/// The ids and versions that mean something else on the target.
pub fn conflicts(
    target: &Remote,
    desired: &Contents,
    current: &Contents,
) -> anyhow::Result<Vec<String>> {
    let id_in_context = |record: &VersionRecord| (record.subject.context(), record.id);
    let holders = current.versions.values().filter(|record| record.subject.name() != PLACEHOLDER);
    let holders: HashMap<_, _> = holders.map(|record| (id_in_context(record), record)).collect();
    each_version(desired, |record| {
        let fault = match current
            .versions
            .get(&record.key())
            .or(holders.get(&id_in_context(record)).copied())
        {
            Some(other) if other.id != record.id => format!("that version has the id {}", other.id),
            Some(other) if !is_same_schema(target, record, other)? => {
                format!("that id is another schema, in '{}'", other.subject)
            }
            _ => return Ok(None),
        };
        Ok(Some(format!("on the target {fault}")))
    })
}

/// Whatever the source has and the target does not have in the same way.
pub fn differences(
    source: &Remote,
    target: &Remote,
    desired: &Contents,
    current: &Contents,
) -> anyhow::Result<Vec<String>> {
    let _spinner = spinner("Comparing".to_owned());
    let mut found = each_version(desired, |record| {
        let fault = match current.versions.get(&record.key()) {
            None => "is missing",
            Some(copy) if copy.id != record.id => "has another id",
            Some(copy) if record.is_deleted() && !copy.is_deleted() => "is not deleted",
            Some(copy) if !record.is_deleted() && copy.is_deleted() => "is deleted",
            Some(copy) if record.guid.is_some() && copy.guid != record.guid => "has another guid",
            Some(copy) if record.revision.is_some() && copy.revision != record.revision => {
                "has another revision number"
            }
            Some(copy) if !is_same_schema(target, record, copy)? => "is another schema",
            Some(_) => return Ok(None),
        };
        Ok(Some(format!("{fault} on the target")))
    })?;
    let extra = current.versions.values().filter(|record| {
        !record.is_deleted()
            && desired.subjects.contains(&record.subject)
            && !desired.versions.contains_key(&record.key())
    });
    found.extend(extra.map(|record| format!("{}: is only on the target", record.name())));
    let scopes = Vec::from_iter(desired.scopes());
    let configs = settings::changed_configs([source, target], [desired, current], &scopes)?;
    let changes = configs
        .into_iter()
        .chain(settings::changed_definitions(desired, current).into_iter().flatten());
    found.extend(changes.map(|change| format!("{}: is not the source's", change.name)));
    Ok(found)
}

/// A note on the subjects that only the target has. They are not differences, since a target may
/// hold the subjects of several sources.
pub fn only_on_target(desired: &Contents, current: &Contents) -> Vec<String> {
    let (known, all) = (desired.scopes(), current.scopes());
    let extra: Vec<&str> = all.difference(&known).map(|scope| &**scope).collect();
    let note = || format!("only on the target, and left alone: {}", abbreviate(&extra));
    Vec::from_iter((!extra.is_empty()).then(note))
}

/// The first few names of a list, to fit on one line.
pub fn abbreviate(names: &[impl Borrow<str>]) -> String {
    first_of(names.iter().map(Borrow::<str>::borrow), 10)
}

fn each_version(
    contents: &Contents,
    fault: impl Fn(&VersionRecord) -> anyhow::Result<Option<String>> + Sync,
) -> anyhow::Result<Vec<String>> {
    let named = |record: &VersionRecord| {
        Ok(fault(record)?.map(|fault| format!("{}: {fault}", record.name())))
    };
    contents.versions.par_iter().filter_map(|(_, record)| named(record).transpose()).collect()
}

fn is_same_schema(
    target: &Remote,
    record: &VersionRecord,
    copy: &VersionRecord,
) -> anyhow::Result<bool> {
    let is_alike = record.schema_type.as_deref().unwrap_or("AVRO")
        == copy.schema_type.as_deref().unwrap_or("AVRO")
        && record.references.iter().flatten().eq(copy.references.iter().flatten())
        && are_equivalent::<Option<Metadata>>(&json!(record.metadata), &json!(copy.metadata))
        && are_equivalent::<Option<RuleSet>>(&json!(record.rule_set), &json!(copy.rule_set));
    if !is_alike || record.schema == copy.schema {
        return Ok(is_alike);
    }
    // Each registry lays a schema out in its own way, so the target is asked to find it.
    let path = format!("{}?deleted=true", path("/subjects", &copy.subject));
    let answer = call(target, Method::POST, &path, &json!(record))?;
    if matches!(answer.status.as_u16(), 404 | 413 | 422) {
        return Ok(false);
    }
    let found: Value = answer.success()?;
    Ok(found["id"] == copy.id || found["schema"] == *copy.schema)
}
