//! Reading the database into a snapshot. Loading is catching up from the empty state.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use sqlx::FromRow;
use strum::VariantArray;

use super::{Connection, Head, Snapshot, StoreError};
use crate::{
    catalog::{Envelope, EventType, Key, State, Subscription},
    registry::{
        self, Content, Context, ContextRecord, Guid, Reference, SchemaId, SchemaKey, Stamp,
        StoredSchema, Subject, Version, VersionNumber,
    },
};

/// The groups of tables, in the order in which they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
enum Part {
    Contexts,
    Schemas,
    Versions,
    Documents,
}

impl Part {
    fn of(key: &Key) -> Self {
        match key {
            Key::Registry(registry::Key::Context(_)) => Self::Contexts,
            Key::Registry(registry::Key::Schema(_)) => Self::Schemas,
            Key::Registry(registry::Key::Version(..)) => Self::Versions,
            _ => Self::Documents,
        }
    }
}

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
        if known.is_at(&head) {
            return Ok(known);
        }
        let (mut state, since) = (known.state.clone(), known.state.sequence);
        let mut parts = BTreeSet::new();
        if since == 0 {
            parts.extend(Part::VARIANTS);
        } else {
            for key in self.keys_touched_after(&known).await? {
                state.remove(&key);
                parts.insert(Part::of(&key));
            }
        }
        // This can be under the write lock, so no round trip goes to a part that is unchanged.
        for part in parts {
            match part {
                Part::Contexts => self.load_contexts(&mut state, since).await?,
                Part::Schemas => self.load_schemas(&mut state, since).await?,
                Part::Versions => self.load_versions(&mut state, since).await?,
                Part::Documents => self.load_documents(&mut state, since).await?,
            }
        }
        if !state.catalog.is_closed() {
            self.load_closure(&mut state, since).await?;
        }
        state.take_touched();
        state.sequence = head.sequence;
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

    /// The audit trail is what remembers that a registry was closed, also when no key is left.
    async fn load_closure(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT sequence FROM changes \
                   WHERE sequence > $1 AND action IN ('registry_closed', 'key_created') LIMIT 1";
        self.each_row(sql, since, |_: (i64,)| {
            state.catalog.close();
            Ok(())
        })
        .await
    }

    async fn load_contexts(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT name, last_schema_id, listed FROM contexts WHERE sequence > $1";
        self.each_row(sql, since, |(name, last_id, listed): (String, i32, bool)| {
            state
                .registry
                .put_context(name.into(), ContextRecord { last_id: SchemaId(last_id), listed });
            Ok(())
        })
        .await
    }

    async fn load_schemas(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT r.context, schema_id, name, subject, version FROM schema_references r \
                   JOIN schemas s ON s.context = r.context AND id = schema_id \
                   WHERE sequence > $1 ORDER BY position";
        let mut references = HashMap::<SchemaKey, Vec<Reference>>::new();
        self.each_row(sql, since, |row: ReferenceRow| {
            let reference = Reference {
                name: row.name,
                subject: row.subject,
                version: VersionNumber(row.version),
            };
            references.entry(schema_key(&row.context, row.schema_id)).or_default().push(reference);
            Ok(())
        })
        .await?;

        let sql = "SELECT context, id, guid, hash, format, text, metadata, rule_set FROM schemas \
                   WHERE sequence > $1";
        self.each_row(sql, since, |row: SchemaRow| {
            let key = schema_key(&row.context, row.id);
            let content = Content {
                format: row.format.parse().map_err(StoreError::corrupt)?,
                text: row.text.into(),
                references: references.remove(&key).unwrap_or_default(),
                metadata: row.metadata.as_deref().map(document).transpose()?,
                rule_set: row.rule_set.as_deref().map(document).transpose()?,
            };
            let [guid, hash] =
                [row.guid, row.hash].map(|it| it.parse().map(Guid).map_err(StoreError::corrupt));
            state.registry.put_schema(Arc::new(StoredSchema::new(key, guid?, hash?, content)));
            Ok(())
        })
        .await
    }

    async fn load_versions(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT subject, version, context, schema_id, deleted, \
                   written_at_ms, written_by, revision FROM subject_versions WHERE sequence > $1";
        self.each_row(sql, since, |row: VersionRow| {
            let schema = state.registry.schema(&schema_key(&row.context, row.schema_id));
            let schema = schema.ok_or("a version has no schema");
            let revision = row.revision.map(|revision| revision.parse()).transpose();
            let written_at = Timestamp::from_millisecond(row.written_at_ms);
            state.registry.put_version(Version {
                subject: Subject::named(&row.subject),
                number: VersionNumber(row.version),
                schema: schema.map_err(StoreError::corrupt)?.clone(),
                deleted: row.deleted,
                written: Stamp {
                    at: written_at.map_err(StoreError::corrupt)?,
                    by: row.written_by.into(),
                },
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
            state.registry.put_config(scope.into(), document(&settings)?);
            Ok(())
        })
        .await?;

        let sql = "SELECT scope, mode FROM modes WHERE sequence > $1";
        self.each_row(sql, since, |(scope, mode): (String, String)| {
            state.registry.put_mode(scope.into(), mode.parse().map_err(StoreError::corrupt)?);
            Ok(())
        })
        .await?;

        let sql = "SELECT definition FROM api_keys WHERE sequence > $1";
        self.each_row(sql, since, |(definition,): (String,)| {
            state.catalog.put_key(document(&definition)?);
            Ok(())
        })
        .await?;

        let sql = "SELECT name, queue, definition FROM subscriptions WHERE sequence > $1";
        self.each_row(sql, since, |(name, queue, definition): (String, String, String)| {
            let subscription = Subscription::new(name.into(), queue.into(), document(&definition)?);
            state.catalog.put_subscription(Arc::new(subscription.map_err(StoreError::corrupt)?));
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
            let (name, definition) = (Subject::named(&name), document(&definition)?);
            state.catalog.put_type(Arc::new(EventType { name, definition }));
            Ok(())
        })
        .await
    }
}

fn schema_key(context: &str, id: i32) -> SchemaKey {
    SchemaKey(Context::named(context), SchemaId(id))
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
    context: String,
    id: i32,
    guid: String,
    hash: String,
    format: String,
    text: String,
    metadata: Option<String>,
    rule_set: Option<String>,
}

#[derive(FromRow)]
struct ReferenceRow {
    context: String,
    schema_id: i32,
    name: String,
    subject: String,
    version: i32,
}

#[derive(FromRow)]
struct VersionRow {
    subject: String,
    version: i32,
    context: String,
    schema_id: i32,
    deleted: bool,
    written_at_ms: i64,
    written_by: String,
    revision: Option<String>,
}
