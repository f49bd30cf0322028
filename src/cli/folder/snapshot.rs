//! What an export writes.

use std::collections::BTreeMap;

use eventry_core::{decide::BundledReference, registry::Subject};
use eventry_schema::Format;
use serde::Deserialize;
use serde_json::{Map, Value};

/// What a server holds, by name.
pub struct Snapshot {
    pub envelopes: BTreeMap<String, Map<String, Value>>,
    pub event_types: BTreeMap<String, Map<String, Value>>,
    pub schemas: BTreeMap<Subject, StoredSchema>,
}

/// The newest version of a subject.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredSchema {
    pub subject: Subject,
    pub version: u32,
    pub schema_type: Format,
    pub schema: String,
    #[serde(default)]
    pub references: Vec<BundledReference>,
    /// Why the server cannot analyse it.
    pub unanalysable: Option<String>,
}

impl Snapshot {
    /// The subject that a reference points at, if it points at its newest version.
    pub fn newest_target(
        &self,
        of: &StoredSchema,
        reference: &BundledReference,
    ) -> Option<&Subject> {
        let target = self.schemas.get(&of.subject.context().subject(&reference.subject))?;
        (reference.version == Some(target.version)).then_some(&target.subject)
    }
}
