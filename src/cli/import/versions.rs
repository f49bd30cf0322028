//! Copying versions and their soft deletes, in an order that references allow.

use std::collections::HashSet;

use rayon::prelude::*;
use reqwest::Method;
use serde_json::json;

use super::{
    api::{call, delete, path, refusal},
    contents::{Contents, Row},
    report::{Report, bar},
};
use crate::cli::remote::Remote;

/// What the target lacks.
pub struct Work<'a> {
    held: &'a Contents,
    to_add: Vec<&'a Row>,
    to_delete: Vec<&'a Row>,
}

impl<'a> Work<'a> {
    pub fn between(wanted: &'a Contents, held: &'a Contents) -> Self {
        let mut work = Self { held, to_add: Vec::new(), to_delete: Vec::new() };
        for (place, row) in &wanted.versions {
            match (row.is_deleted(), held.versions.get(place).map(Row::is_deleted)) {
                (_, None) | (false, Some(true)) => work.to_add.push(row),
                (true, Some(false)) => work.to_delete.push(row),
                _ => {}
            }
        }
        work
    }

    pub fn is_empty(&self) -> bool {
        self.to_add.is_empty() && self.to_delete.is_empty()
    }

    /// Deletes come first, since a new revision need not fit one that was taken back.
    pub fn run(&self, target: &Remote, report: &mut Report) -> anyhow::Result<()> {
        let bar = bar("Copying versions", self.to_add.len() + self.to_delete.len());
        let run = |wave: &[&Row], write: fn(&Self, &Remote, &Row) -> Written| {
            let subjects = wave.par_chunk_by(|a, b| a.subject == b.subject);
            let outcomes = subjects.flat_map_iter(|rows| rows.iter()).map(|row| {
                bar.inc(1);
                Ok((row.name(), write(self, target, row)?))
            });
            outcomes.collect::<anyhow::Result<Vec<_>>>()
        };
        for wave in waves(&self.to_delete).iter().rev() {
            report.copied.deletes += report.count(run(wave, Self::delete)?);
        }
        for wave in waves(&self.to_add) {
            report.copied.versions += report.count(run(&wave, Self::add)?);
        }
        Ok(())
    }

    /// A deleted version is deleted at once: what refers to it can still be imported.
    fn add(&self, target: &Remote, row: &Row) -> Written {
        if self.held.aliases.contains(&row.subject) {
            return Ok(Some(HIDDEN.to_owned()));
        }
        let path = format!("{}/versions", path("/subjects", &row.subject));
        match refusal(&call(target, Method::POST, &path, &json!(row))?)? {
            None if row.is_deleted() => self.delete(target, row),
            outcome => Ok(outcome),
        }
    }

    fn delete(&self, target: &Remote, row: &Row) -> Written {
        if self.held.aliases.contains(&row.subject) {
            return Ok(Some(HIDDEN.to_owned()));
        }
        let revision = &self.held.versions.get(&row.place()).unwrap_or(row).revision;
        let path = match self.held.owner(&row.subject).zip(revision.as_ref()) {
            Some(((name, n), revision)) => {
                // The source has taken it back, even if it was its version's only one.
                let event_type = path("/api/v1/event-types", name);
                format!("{event_type}/versions/{n}/schemas/{revision}?force=true")
            }
            None => format!("{}/versions/{}", path("/subjects", &row.subject), row.version),
        };
        delete(target, &path)
    }
}

/// Why the target refused, if it did.
type Written = anyhow::Result<Option<String>>;

const HIDDEN: &str = "the subject is an alias on the target, so the write would go to another";

/// Each row comes in a later wave than what it refers to, and not before its subject's older rows.
fn waves<'a>(rows: &[&'a Row]) -> Vec<Vec<&'a Row>> {
    let (mut waves, mut rest) = (Vec::new(), rows.to_vec());
    while !rest.is_empty() {
        let waiting: HashSet<_> = rest.iter().map(|row| row.place()).collect();
        let is_free = |row: &Row| !row.needs().any(|place| waiting.contains(&place));
        let mut blocked = None;
        let (mut wave, mut later): (Vec<&Row>, Vec<_>) = rest.iter().partition(|row| {
            if !is_free(row) {
                blocked = Some(row.subject.clone());
            }
            blocked.as_ref() != Some(&row.subject)
        });
        // An earlier import can have left a version that refers to a newer one.
        if wave.is_empty() {
            (wave, later) = rest.iter().partition(|row| is_free(row));
        }
        // A cycle, which the target will refuse.
        if wave.is_empty() {
            wave.append(&mut later);
        }
        waves.push(wave);
        rest = later;
    }
    waves
}
