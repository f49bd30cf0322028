//! What applying a [`Bundle`](super::Bundle) changes, or why it cannot land.

mod describe;
mod examples;

use std::{fmt, sync::Arc};

use eventry_schema::{Counterexample, Difference, Finding, Source};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{
    Refusal,
    registry::{SchemaId, VersionNumber},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    /// Every item that could land, in the order in which it would.
    pub changes: Vec<PlannedChange>,
    /// If there is any, nothing lands.
    pub problems: Vec<Obstacle>,
    /// What the registry has and the document lacks. It is never deleted.
    pub absent: Vec<Item>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Item {
    pub kind: ItemKind,
    pub name: String,
    pub file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum ItemKind {
    Envelope,
    #[strum(serialize = "event type")]
    EventType,
    Schema,
    Example,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PlannedChange {
    #[serde(flatten)]
    pub item: Item,
    pub status: Status,
    /// A schema's id, its number in the subject and, for an event type, its revision.
    pub id: Option<SchemaId>,
    pub version: Option<VersionNumber>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, example = "1.1.0"))]
    pub revision: Option<semver::Version>,
    /// The fields of the payload, or of the definition, that differ.
    pub fields: Vec<Difference>,
    pub warnings: Vec<String>,
    /// The schema before and after.
    #[serde(skip)]
    pub(crate) sources: Option<[Arc<Source>; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    New,
    Changed,
    Unchanged,
    /// The schema is an older version of its subject, which applying does not bring back.
    Older,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Obstacle {
    #[serde(flatten)]
    pub item: Item,
    pub cause: Cause,
    /// The rule of a finding.
    pub rule: Option<String>,
    /// A pointer into the payload or the example.
    pub path: Option<String>,
    pub message: String,
    /// A payload that shows the break.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Value>))]
    pub example: Option<Counterexample>,
    pub advice: Option<String>,
}

/// The last that occurs in a plan speaks for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    InvalidExample,
    Breaking,
    Invalid,
    Forbidden,
}

impl PlannedChange {
    pub(crate) fn new(item: &Item, status: Status) -> Self {
        let (id, version, revision, fields, warnings, sources) = Default::default();
        Self { item: item.clone(), status, id, version, revision, fields, warnings, sources }
    }
}

impl Obstacle {
    pub(crate) fn new(item: &Item, cause: Cause, message: impl ToString) -> Self {
        let (rule, path, example, advice) = Default::default();
        Self {
            item: item.clone(),
            cause,
            rule,
            path,
            message: message.to_string(),
            example,
            advice,
        }
    }
}

impl Plan {
    pub fn cause(&self) -> Option<Cause> {
        self.problems.iter().map(|problem| problem.cause).max()
    }

    pub fn require_clear(self) -> Result<Self, Refusal> {
        if self.problems.is_empty() { Ok(self) } else { Err(Refusal::Blocked(Box::new(self))) }
    }

    pub(crate) fn block(&mut self, item: &Item, refusal: &Refusal) {
        let of_finding = |finding: &Finding, advice: String| Obstacle {
            rule: Some(finding.rule.to_string()),
            path: Some(finding.path.clone()),
            example: finding.example.clone(),
            advice: Some(advice),
            ..Obstacle::new(item, Cause::Breaking, &finding.message)
        };
        match refusal {
            Refusal::Incompatible(judgement) => {
                // Two rules may find one change. It is told once, with an example if either has one.
                let mut findings = IndexMap::new();
                for finding in judgement.findings() {
                    let kept = findings.entry((&finding.path, &finding.message)).or_insert(finding);
                    if kept.example.is_none() {
                        *kept = finding;
                    }
                }
                self.problems
                    .extend(findings.values().map(|it| of_finding(it, judgement.advice())));
            }
            Refusal::StopsEvents { findings, .. } => {
                let example = findings.iter().find_map(|finding| finding.example.clone());
                self.problems
                    .push(Obstacle { example, ..Obstacle::new(item, Cause::Breaking, refusal) });
            }
            Refusal::NoRevisionLeft { .. } => {
                self.problems.push(Obstacle::new(item, Cause::Breaking, refusal))
            }
            Refusal::Forbidden(_) => {
                self.problems.push(Obstacle::new(item, Cause::Forbidden, refusal))
            }
            _ => self.problems.push(Obstacle::new(item, Cause::Invalid, refusal)),
        }
    }
}

/// Its problems, a line each.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;

        f.write_str("Nothing lands, because of these problems.")?;
        for Obstacle { item, path, message, .. } in self.problems.iter().take(SHOWN) {
            let path = path.iter().find(|it| !it.is_empty()).map(|it| format!("{it}: "));
            write!(f, "\n{item}: {}{message}", path.unwrap_or_default())?;
        }
        match self.problems.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

/// Its file, if it has one.
impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => f.write_str(file),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
