//! Copying versions and their soft deletes, in an order that references allow.

use std::collections::HashSet;

use rayon::prelude::*;
use reqwest::Method;
use serde_json::json;

use super::{
    api::{call, delete, path, refusal},
    contents::{Contents, VersionRecord},
    report::{Report, progress_bar},
};
use crate::cli::remote::Remote;

/// The versions to add to the target and to delete from it, to make it like the source.
pub struct VersionSync<'a> {
    current: &'a Contents,
    to_add: Vec<&'a VersionRecord>,
    to_delete: Vec<&'a VersionRecord>,
}

impl<'a> VersionSync<'a> {
    pub fn between(desired: &'a Contents, current: &'a Contents) -> Self {
        let mut sync = Self { current, to_add: Vec::new(), to_delete: Vec::new() };
        for (key, record) in &desired.versions {
            match (record.is_deleted(), current.versions.get(key).map(VersionRecord::is_deleted)) {
                (_, None) | (false, Some(true)) => sync.to_add.push(record),
                (true, Some(false)) => sync.to_delete.push(record),
                _ => {}
            }
        }
        sync
    }

    pub fn is_empty(&self) -> bool {
        self.to_add.is_empty() && self.to_delete.is_empty()
    }

    /// Deletes come first, since a new revision need not fit one that was taken back.
    pub fn run(&self, target: &Remote, report: &mut Report) -> anyhow::Result<()> {
        let bar = progress_bar("Copying versions", self.to_add.len() + self.to_delete.len());
        let run = |batch: &[&VersionRecord],
                   write: fn(&Self, &Remote, &VersionRecord) -> WriteResult| {
            let subjects = batch.par_chunk_by(|a, b| a.subject == b.subject);
            let outcomes = subjects.flat_map_iter(|records| records.iter()).map(|record| {
                bar.inc(1);
                Ok((record.name(), write(self, target, record)?))
            });
            outcomes.collect::<anyhow::Result<Vec<_>>>()
        };
        for batch in dependency_batches(&self.to_delete).iter().rev() {
            report.copied.deletes += report.count(run(batch, Self::delete)?);
        }
        for batch in dependency_batches(&self.to_add) {
            report.copied.versions += report.count(run(&batch, Self::add)?);
        }
        Ok(())
    }

    /// Imports a version. One that the source has soft-deleted is deleted at once, since what
    /// refers to it can still be imported.
    fn add(&self, target: &Remote, record: &VersionRecord) -> WriteResult {
        if self.current.aliases.contains(&record.subject) {
            return Ok(Some(SUBJECT_IS_ALIAS.to_owned()));
        }
        let path = format!("{}/versions", path("/subjects", &record.subject));
        match refusal(&call(target, Method::POST, &path, &json!(record))?)? {
            None if record.is_deleted() => self.delete(target, record),
            outcome => Ok(outcome),
        }
    }

    fn delete(&self, target: &Remote, record: &VersionRecord) -> WriteResult {
        if self.current.aliases.contains(&record.subject) {
            return Ok(Some(SUBJECT_IS_ALIAS.to_owned()));
        }
        let revision = &self.current.versions.get(&record.key()).unwrap_or(record).revision;
        let path = match self.current.owner(&record.subject).zip(revision.as_ref()) {
            Some(((name, n), revision)) => {
                // The source has taken it back, even if it was its version's only one.
                let event_type = path("/api/v1/event-types", name);
                format!("{event_type}/versions/{n}/schemas/{revision}?force=true")
            }
            None => format!("{}/versions/{}", path("/subjects", &record.subject), record.version),
        };
        delete(target, &path)
    }
}

/// The reason why the target refused a write, or `None` if it accepted it.
type WriteResult = anyhow::Result<Option<String>>;

const SUBJECT_IS_ALIAS: &str =
    "the subject is an alias on the target, so the write would go to another";

/// Orders versions into batches. Each is in a later batch than those that it refers to, and in none
/// before its subject's older versions.
fn dependency_batches<'a>(records: &[&'a VersionRecord]) -> Vec<Vec<&'a VersionRecord>> {
    let (mut batches, mut rest) = (Vec::new(), records.to_vec());
    while !rest.is_empty() {
        let waiting: HashSet<_> = rest.iter().map(|record| record.key()).collect();
        let is_ready =
            |record: &VersionRecord| !record.dependencies().any(|key| waiting.contains(&key));
        let mut blocked = None;
        let (mut batch, mut later): (Vec<&VersionRecord>, Vec<_>) =
            rest.iter().partition(|record| {
                if !is_ready(record) {
                    blocked = Some(record.subject.clone());
                }
                blocked.as_ref() != Some(&record.subject)
            });
        // An earlier import can have left a version that refers to a newer one.
        if batch.is_empty() {
            (batch, later) = rest.iter().partition(|record| is_ready(record));
        }
        // A cycle, which the target will refuse.
        if batch.is_empty() {
            batch.append(&mut later);
        }
        batches.push(batch);
        rest = later;
    }
    batches
}
