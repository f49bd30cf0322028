//! Keeping the target from giving out an id that the source has used. Messages may carry the id of
//! a schema that was erased there, or that could not be copied.

use std::collections::BTreeMap;

use anyhow::bail;
use eventry_core::registry::{Context, Subject};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    api::{call, delete, encoded, find, path},
    contents::Contents,
};
use crate::cli::remote::Remote;

/// An id is reserved by importing a schema with it into this subject, and erasing that again.
pub const PLACEHOLDER: &str = "__eventry_import_placeholder";

type HighestIds = BTreeMap<Context, i64>;

/// The highest id that each context with a version has given out.
pub fn highest(remote: &Remote, contents: &Contents) -> anyhow::Result<HighestIds> {
    let mut highest = HighestIds::new();
    for record in contents.versions.values() {
        let id = highest.entry(record.subject.context()).or_default();
        *id = i64::from(record.id).max(*id);
    }
    for (context, id) in &mut highest {
        *id = max_id(remote, context, *id)?.unwrap_or(*id);
    }
    Ok(highest)
}

/// The highest id that a context has given out, which the registry reports with any schema in it.
fn max_id(remote: &Remote, context: &Context, id: i64) -> anyhow::Result<Option<i64>> {
    let hint = encoded(&context.subject(""));
    let found =
        find::<Value>(remote, &format!("/schemas/ids/{id}?fetchMaxId=true&subject={hint}"))?;
    Ok(found.map(|schema| schema["maxId"].as_i64().unwrap_or(id).max(id)))
}

pub fn are_reserved(
    target: &Remote,
    current: &Contents,
    desired: &HighestIds,
) -> anyhow::Result<bool> {
    let current = highest(target, current)?;
    Ok(desired.iter().all(|(context, id)| current.get(context) >= Some(id)))
}

pub fn reserve(target: &Remote, current: &Contents, desired: &HighestIds) -> anyhow::Result<()> {
    let current = highest(target, current)?;
    for (context, id) in desired.iter().filter(|(context, id)| current.get(context) < Some(id)) {
        let subject = context.subject(PLACEHOLDER);
        let body = json!({"id": id, "schema": r#""null""#});
        let path = format!("{}/versions", path("/subjects", &subject));
        call(target, Method::POST, &path, &body)?.success::<Value>()?;
        erase(target, &subject)?;
    }
    Ok(())
}

/// Removes the placeholders that an interrupted run left behind.
pub fn remove_placeholders(target: &Remote, current: &Contents) -> anyhow::Result<()> {
    current
        .subjects
        .iter()
        .filter(|subject| subject.name() == PLACEHOLDER)
        .try_for_each(|subject| erase(target, subject))
}

fn erase(target: &Remote, placeholder: &Subject) -> anyhow::Result<()> {
    for permanent in [false, true] {
        let path = format!("{}?permanent={permanent}", path("/subjects", placeholder));
        if let Some(reason) = delete(target, &path)? {
            bail!("removing '{placeholder}': {reason}");
        }
    }
    Ok(())
}
