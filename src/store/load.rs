//! Reading the database into a snapshot. Loading is catching up from the empty state.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::FromRow;

use super::{Connection, Head, Snapshot, StoreError};
use crate::{
    catalog::{Envelope, EventType, Key, State},
    registry::{
        Content, Guid, Reference, SchemaId, Scope, StoredSchema, Subject, Version, VersionNumber,
    },
};

impl Connection {
    /// Brings a snapshot up to date, from one snapshot of the database.
    pub async fn catch_up(&mut self, known: Arc<Snapshot>) -> Result<Arc<Snapshot>, StoreError> {
        self.run(self.engine.begin_read()).await?;
        let head = self.head().await?;
        let current = self.advance(known, head).await;
        if matches!(current, Ok(_) | Err(StoreError::Restored)) {
            self.run("COMMIT").await?;
        }
        current
    }

    /// Drops each record that was touched since `known`, then reads the rows written since.
    pub(super) async fn advance(
        &mut self,
        known: Arc<Snapshot>,
        head: Head,
    ) -> Result<Arc<Snapshot>, StoreError> {
        if known.is_at(&head) && known.state.registry.last_id() >= head.last_id {
            return Ok(known);
        }
        let (mut state, since) = (known.state.clone(), known.state.sequence);
        if since > 0 {
            for key in self.keys_touched_after(&known).await? {
                state.remove(&key);
            }
        }
        self.load_schemas(&mut state, since).await?;
        self.load_versions(&mut state, since).await?;
        self.load_documents(&mut state, since).await?;
        state.take_touched();
        state.sequence = head.sequence;
        state.registry.raise_last_id(head.last_id);
        Ok(Arc::new(Snapshot { state, token: head.token }))
    }

    async fn keys_touched_after(&mut self, known: &Snapshot) -> Result<Vec<Key>, StoreError> {
        let sql = "SELECT sequence, token, keys FROM changes WHERE sequence >= $1";
        let (mut touched, mut shares_history) = (Vec::new(), false);
        self.each_row(sql, known.state.sequence, |row: ChangeRow| {
            if row.sequence == known.state.sequence {
                shares_history = row.token == known.token;
            } else {
                touched.extend(document::<Vec<Key>>(&row.keys)?);
            }
            Ok(())
        })
        .await?;
        if shares_history { Ok(touched) } else { Err(StoreError::Restored) }
    }

    async fn load_schemas(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT schema_id, name, subject, version FROM schema_references \
                   JOIN schemas ON id = schema_id WHERE sequence > $1 ORDER BY schema_id, position";
        let mut references = HashMap::<i32, Vec<Reference>>::new();
        self.each_row(sql, since, |row: ReferenceRow| {
            let (subject, version) = (Subject::unchecked(&row.subject), VersionNumber(row.version));
            let reference = Reference { name: row.name, subject, version };
            references.entry(row.schema_id).or_default().push(reference);
            Ok(())
        })
        .await?;

        let sql = "SELECT id, guid, format, text FROM schemas WHERE sequence > $1";
        self.each_row(sql, since, |row: SchemaRow| {
            let content = Content {
                format: row.format.parse().map_err(StoreError::corrupt)?,
                text: row.text.into(),
                references: references.remove(&row.id).unwrap_or_default(),
            };
            let guid = Guid(row.guid.parse().map_err(StoreError::corrupt)?);
            state.registry.put_schema(Arc::new(StoredSchema::new(SchemaId(row.id), guid, content)));
            Ok(())
        })
        .await
    }

    async fn load_versions(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT subject, version, schema_id, CAST(deleted AS integer) AS deleted, \
                   written_at_ms, revision FROM subject_versions WHERE sequence > $1";
        self.each_row(sql, since, |row: VersionRow| {
            let schema = state.registry.require_schema(SchemaId(row.schema_id));
            let revision = row.revision.map(|revision| revision.parse()).transpose();
            let written_at = Timestamp::from_millisecond(row.written_at_ms);
            state.registry.put_version(Version {
                subject: Subject::unchecked(&row.subject),
                number: VersionNumber(row.version),
                schema: schema.map_err(StoreError::corrupt)?.clone(),
                deleted: row.deleted != 0,
                written_at: written_at.map_err(StoreError::corrupt)?,
                revision: revision.map_err(StoreError::corrupt)?,
            });
            Ok(())
        })
        .await
    }

    /// The records that are stored as a name and a JSON document.
    async fn load_documents(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT scope, settings FROM configs WHERE sequence > $1";
        self.each_row(sql, since, |(scope, settings): (String, String)| {
            state.registry.put_config(Scope::named(&scope), document(&settings)?);
            Ok(())
        })
        .await?;

        let sql = "SELECT name, definition FROM envelopes WHERE sequence > $1";
        self.each_row(sql, since, |(name, definition): (String, String)| {
            let envelope = Envelope::new(&name, document(&definition)?);
            state.catalog.put_envelope(Arc::new(envelope.map_err(StoreError::corrupt)?));
            Ok(())
        })
        .await?;

        let sql = "SELECT name, definition FROM event_types WHERE sequence > $1";
        self.each_row(sql, since, |(name, definition): (String, String)| {
            let (name, definition) = (Subject::unchecked(&name), document(&definition)?);
            state.catalog.put_type(Arc::new(EventType { name, definition }));
            Ok(())
        })
        .await
    }
}

fn document<T: DeserializeOwned>(text: &str) -> Result<T, StoreError> {
    serde_json::from_str(text).map_err(StoreError::corrupt)
}

#[derive(FromRow)]
struct ChangeRow {
    sequence: i64,
    token: String,
    keys: String,
}

#[derive(FromRow)]
struct SchemaRow {
    id: i32,
    guid: String,
    format: String,
    text: String,
}

#[derive(FromRow)]
struct ReferenceRow {
    schema_id: i32,
    name: String,
    subject: String,
    version: i32,
}

#[derive(FromRow)]
struct VersionRow {
    subject: String,
    version: i32,
    schema_id: i32,
    deleted: i32,
    written_at_ms: i64,
    revision: Option<String>,
}
