//! What applying a [`Bundle`](super::Bundle) changes, or why it cannot land.

mod describe;
mod examples;
mod refusals;

use std::{fmt, sync::Arc};

use eventry_schema::{Counterexample, Difference, Source};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::registry::{SchemaId, VersionNumber};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    /// Every item that could land, in the order in which it would.
    pub changes: Vec<PlannedChange>,
    /// What stands in the way. If there is any problem, nothing lands.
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
    /// For a schema, its id.
    pub id: Option<SchemaId>,
    /// For a schema, its version number in the subject.
    pub version: Option<VersionNumber>,
    /// For the schema of an event type, its revision.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, example = "1.1.0"))]
    pub revision: Option<semver::Version>,
    /// The fields of the payload, or of the definition, that differ.
    pub fields: Vec<Difference>,
    pub warnings: Vec<String>,
    /// The schema before and after the change, from which the differing fields are worked out.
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
    /// For a breaking change, the compatibility rule that it breaks.
    pub rule: Option<String>,
    /// A pointer into the payload or the example.
    pub path: Option<String>,
    pub message: String,
    /// A payload that shows the break.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Value>))]
    pub example: Option<Counterexample>,
    pub advice: Option<String>,
}

/// The kind of a problem, from the least to the most serious. The most serious one in a plan
/// decides the answer's status.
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
}

/// Lists the plan's problems, one on each line.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 20;

        f.write_str("Nothing lands, because of these problems.")?;
        for Obstacle { item, path, message, .. } in self.problems.iter().take(SHOWN) {
            let path = path.as_ref().filter(|path| !path.is_empty());
            let path = path.map(|path| format!("{path}: "));
            write!(f, "\n{item}: {}{message}", path.unwrap_or_default())?;
        }
        match self.problems.len().saturating_sub(SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

/// Names the item by its file if it has one, and otherwise by its kind and name.
impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => f.write_str(file),
            None => write!(f, "{} {}", self.kind, self.name),
        }
    }
}
