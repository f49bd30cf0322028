//! Where the two sides part: before the copy, and after it.

use std::{borrow::Borrow, collections::HashMap};

use eventry_core::registry::{Metadata, RuleSet};
use eventry_schema::wording::first_of;
use rayon::prelude::*;
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    api::{call, path},
    contents::{Contents, Row},
    ids::PLACEHOLDER,
    report::spinner,
    settings,
};
use crate::cli::remote::Remote;

/// The ids and versions that mean something else on the target.
pub fn conflicts(
    target: &Remote,
    wanted: &Contents,
    held: &Contents,
) -> anyhow::Result<Vec<String>> {
    let key = |row: &Row| (row.subject.context(), row.id);
    let holders = held.versions.values().filter(|row| row.subject.name() != PLACEHOLDER);
    let holders: HashMap<_, _> = holders.map(|row| (key(row), row)).collect();
    each_version(wanted, |row| {
        let fault = match held.versions.get(&row.place()).or(holders.get(&key(row)).copied()) {
            Some(other) if other.id != row.id => format!("that version has the id {}", other.id),
            Some(other) if !is_same_schema(target, row, other)? => {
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
    wanted: &Contents,
    held: &Contents,
) -> anyhow::Result<Vec<String>> {
    let _spinner = spinner("Comparing".to_owned());
    let mut found = each_version(wanted, |row| {
        let fault = match held.versions.get(&row.place()) {
            None => "is missing",
            Some(copy) if copy.id != row.id => "has another id",
            Some(copy) if row.is_deleted() && !copy.is_deleted() => "is not deleted",
            Some(copy) if !row.is_deleted() && copy.is_deleted() => "is deleted",
            Some(copy) if row.guid.is_some() && copy.guid != row.guid => "has another guid",
            Some(copy) if row.revision.is_some() && copy.revision != row.revision => {
                "has another revision number"
            }
            Some(copy) if !is_same_schema(target, row, copy)? => "is another schema",
            Some(_) => return Ok(None),
        };
        Ok(Some(format!("{fault} on the target")))
    })?;
    let extra = held.versions.values().filter(|row| {
        !row.is_deleted()
            && wanted.subjects.contains(&row.subject)
            && !wanted.versions.contains_key(&row.place())
    });
    found.extend(extra.map(|row| format!("{}: is only on the target", row.name())));
    let scopes = Vec::from_iter(wanted.scopes());
    let configs = settings::changed_configs([source, target], [wanted, held], &scopes)?;
    let changes = configs
        .into_iter()
        .chain(settings::changed_definitions(wanted, held).into_iter().flatten());
    found.extend(changes.map(|change| format!("{}: is not the source's", change.name)));
    Ok(found)
}

/// A target may hold more than one source's subjects, so these are no differences.
pub fn only_on_target(wanted: &Contents, held: &Contents) -> Vec<String> {
    let (known, all) = (wanted.scopes(), held.scopes());
    let extra: Vec<&str> = all.difference(&known).map(|scope| &**scope).collect();
    let note = || format!("only on the target, and left alone: {}", some_of(&extra));
    Vec::from_iter((!extra.is_empty()).then(note))
}

/// Enough of a list for one line.
pub fn some_of(names: &[impl Borrow<str>]) -> String {
    first_of(names.iter().map(Borrow::<str>::borrow), 10)
}

fn each_version(
    contents: &Contents,
    fault: impl Fn(&Row) -> anyhow::Result<Option<String>> + Sync,
) -> anyhow::Result<Vec<String>> {
    let named = |row: &Row| Ok(fault(row)?.map(|fault| format!("{}: {fault}", row.name())));
    contents.versions.par_iter().filter_map(|(_, row)| named(row).transpose()).collect()
}

fn is_same_schema(target: &Remote, row: &Row, copy: &Row) -> anyhow::Result<bool> {
    let is_alike = row.schema_type.as_deref().unwrap_or("AVRO")
        == copy.schema_type.as_deref().unwrap_or("AVRO")
        && row.references.iter().flatten().eq(copy.references.iter().flatten())
        && mean_the_same::<Option<Metadata>>(&json!(row.metadata), &json!(copy.metadata))
        && mean_the_same::<Option<RuleSet>>(&json!(row.rule_set), &json!(copy.rule_set));
    if !is_alike || row.schema == copy.schema {
        return Ok(is_alike);
    }
    // Each registry lays a schema out in its own way, so the target is asked to find it.
    let path = format!("{}?deleted=true", path("/subjects", &copy.subject));
    let answer = call(target, Method::POST, &path, &json!(row))?;
    if matches!(answer.status.as_u16(), 404 | 413 | 422) {
        return Ok(false);
    }
    let found: Value = answer.success()?;
    Ok(found["id"] == copy.id || found["schema"] == *copy.schema)
}

/// Whether two documents read as the same `T`, whichever defaults they spell out.
pub fn mean_the_same<T: DeserializeOwned + PartialEq>(a: &Value, b: &Value) -> bool {
    matches!((T::deserialize(a), T::deserialize(b)), (Ok(a), Ok(b)) if a == b)
}
