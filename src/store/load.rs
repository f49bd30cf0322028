//! Reading the database into a snapshot. Loading is catching up from the empty state.
//!
//! A row that cannot be read does not stop the load. The state notes it until a change replaces it.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use eventry_core::{
    Key, State,
    registry::{self, ContextRecord, Mode, Reference, SchemaId, SchemaKey, Subject, VersionNumber},
};
use serde::Deserialize;
use serde_json::Value;
use strum::VariantArray;

use super::{
    Connection, Head, Snapshot, StoreError,
    lenient::{self, RowError},
    row_types::{ChangeRow, ReferenceRow, SchemaRow, VersionRow, parse_guid, schema_key},
};

/// The groups of tables, in the order in which they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
enum TableGroup {
    Contexts,
    Schemas,
    Versions,
    ErasedRevisions,
    Documents,
}

impl TableGroup {
    fn of(key: &Key) -> Self {
        match key {
            Key::Registry(registry::Key::Context(_)) => Self::Contexts,
            Key::Registry(registry::Key::Schema(_)) => Self::Schemas,
            Key::Registry(registry::Key::Version(..)) => Self::Versions,
            Key::Registry(registry::Key::ErasedRevision(..)) => Self::ErasedRevisions,
            _ => Self::Documents,
        }
    }
}

impl Connection {
    /// Brings a snapshot up to date, from one snapshot of the database.
    pub async fn catch_up(&mut self, known: Arc<Snapshot>) -> Result<Arc<Snapshot>, StoreError> {
        self.execute(self.engine.begin_read()).await?;
        let head = self.head().await?;
        let current = self.load_up_to(known, head).await;
        if matches!(current, Ok(_) | Err(StoreError::Restored)) {
            self.execute("COMMIT").await?;
        }
        current
    }

    /// Drops each record that was touched since `known`, then reads the rows written since.
    pub(super) async fn load_up_to(
        &mut self,
        known: Arc<Snapshot>,
        head: Head,
    ) -> Result<Arc<Snapshot>, StoreError> {
        if known.is_at(&head) {
            return Ok(known);
        }
        let (mut state, groups) = match self.keys_touched_after(&known).await? {
            Some(keys) => {
                let mut state = known.state.clone();
                keys.iter().for_each(|key| state.remove(key));
                (state, keys.iter().map(TableGroup::of).collect())
            }
            None => (State::default(), BTreeSet::from_iter(TableGroup::VARIANTS.iter().copied())),
        };
        let since = state.sequence;
        // This can be under the write lock, so no round trip goes to a group that is unchanged.
        for group in groups {
            match group {
                TableGroup::Contexts => self.load_contexts(&mut state, since).await?,
                TableGroup::Schemas => self.load_schemas(&mut state, since).await?,
                TableGroup::Versions => self.load_versions(&mut state, since).await?,
                TableGroup::ErasedRevisions => {
                    self.load_erased_revisions(&mut state, since).await?
                }
                TableGroup::Documents => self.load_documents(&mut state, since).await?,
            }
        }
        if head.is_closed {
            state.api_keys.close_registry();
        }
        state.take_touched();
        state.sequence = head.sequence;
        Ok(Arc::new(Snapshot { state, token: head.token }))
    }

    /// The keys of the records written since `known`, or `None` if everything must be loaded.
    async fn keys_touched_after(
        &mut self,
        known: &Snapshot,
    ) -> Result<Option<Vec<Key>>, StoreError> {
        if known.state.sequence == 0 {
            return Ok(None);
        }
        let sql = "SELECT sequence, token, keys FROM changes WHERE sequence >= $1";
        let (mut touched, mut is_complete, mut shares_history) = (Vec::new(), true, false);
        self.for_each_row(sql, known.state.sequence, |row: ChangeRow| {
            if row.sequence == known.state.sequence {
                shares_history = row.token == known.token;
            } else if let Ok(keys) = serde_json::from_str::<Vec<Value>>(&row.keys) {
                // The other keys name kinds of record that a later release has added.
                touched.extend(keys.iter().filter_map(|key| Key::deserialize(key).ok()));
            } else {
                is_complete = false;
            }
            Ok(())
        })
        .await?;
        if shares_history { Ok(is_complete.then_some(touched)) } else { Err(StoreError::Restored) }
    }

    async fn load_contexts(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT name, last_schema_id, listed FROM contexts WHERE sequence > $1";
        self.for_each_row(sql, since, |(name, last_id, listed): (String, i32, bool)| {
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
        self.for_each_row(sql, since, |row: ReferenceRow| {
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
        self.for_each_row(sql, since, |row: SchemaRow| {
            let key = schema_key(&row.context, row.id);
            let references = references.remove(&key).unwrap_or_default();
            match row.into_schema(key.clone(), references) {
                Ok(schema) => state.registry.put_schema(Arc::new(schema)),
                Err(fault) => note_unreadable_row(
                    state,
                    "schemas",
                    Key::Registry(registry::Key::Schema(key)),
                    &fault,
                ),
            }
            Ok(())
        })
        .await
    }

    async fn load_versions(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT subject, version, context, schema_id, deleted, origin, \
                   written_at_ms, written_by, revision FROM subject_versions WHERE sequence > $1";
        self.for_each_row(sql, since, |row: VersionRow| {
            match row.to_version(state) {
                Ok(version) => drop(state.registry.put_version(version)),
                Err(fault) => {
                    let key =
                        registry::Key::Version(row.subject.into(), VersionNumber(row.version));
                    note_unreadable_row(state, "subject_versions", Key::Registry(key), &fault);
                }
            }
            Ok(())
        })
        .await
    }

    async fn load_erased_revisions(
        &mut self,
        state: &mut State,
        since: i64,
    ) -> Result<(), StoreError> {
        let sql = "SELECT subject, revision, hash FROM erased_revisions WHERE sequence > $1";
        self.for_each_row(sql, since, |(subject, revision, hash): (String, String, String)| {
            let revision = revision.parse().map_err(StoreError::corrupt)?;
            let hash = parse_guid(&hash).map_err(StoreError::corrupt)?;
            state.registry.put_erased_revision(subject.into(), revision, hash);
            Ok(())
        })
        .await
    }

    /// The records that are stored as a name and a JSON document.
    async fn load_documents(&mut self, state: &mut State, since: i64) -> Result<(), StoreError> {
        let sql = "SELECT scope, settings FROM configs WHERE sequence > $1";
        self.for_each_row(sql, since, |(scope, text): (String, String)| {
            let scope = Subject::named(&scope);
            let key = Key::Registry(registry::Key::Config(scope.clone()));
            load_document(state, "configs", key, &text, |state, document| {
                lenient::config(document).map(|config| state.registry.put_config(scope, config))
            });
            Ok(())
        })
        .await?;

        let sql = "SELECT scope, mode FROM modes WHERE sequence > $1";
        self.for_each_row(sql, since, |(scope, mode): (String, String)| {
            // This release cannot tell which writes an unknown mode allows.
            state.registry.put_mode(scope.into(), mode.parse().unwrap_or(Mode::Readonly));
            Ok(())
        })
        .await?;

        let sql = "SELECT name, definition FROM api_keys WHERE sequence > $1";
        self.for_each_row(sql, since, |(name, text): (String, String)| {
            load_document(state, "api_keys", Key::ApiKey(name.into()), &text, |state, document| {
                lenient::api_key(document).map(|key| state.api_keys.put(Arc::new(key)))
            });
            Ok(())
        })
        .await?;

        let sql = "SELECT name, queue, definition FROM subscriptions WHERE sequence > $1";
        self.for_each_row(sql, since, |(name, queue, text): (String, String, String)| {
            let key = Key::Subscription(name.as_str().into());
            load_document(state, "subscriptions", key, &text, |state, document| {
                let subscription = lenient::subscription(name.into(), queue.into(), document);
                subscription.map(|read| state.subscriptions.put(Arc::new(read)))
            });
            Ok(())
        })
        .await?;

        let sql = "SELECT name, definition FROM envelopes WHERE sequence > $1";
        self.for_each_row(sql, since, |(name, text): (String, String)| {
            let key = Key::Envelope(name.clone());
            load_document(state, "envelopes", key, &text, |state, document| {
                let envelope = lenient::envelope(&name, document);
                envelope.map(|read| state.catalog.put_envelope(Arc::new(read)))
            });
            Ok(())
        })
        .await?;

        let sql = "SELECT name, definition FROM event_types WHERE sequence > $1";
        self.for_each_row(sql, since, |(name, text): (String, String)| {
            let name = Subject::named(&name);
            let key = Key::EventType(name.clone());
            load_document(state, "event_types", key, &text, |state, document| {
                let event_type = lenient::event_type(name, document);
                event_type.map(|read| state.catalog.put_type(Arc::new(read)))
            });
            Ok(())
        })
        .await
    }
}

/// Parses a stored document and passes it to `put`, which adds its record to the state.
fn load_document(
    state: &mut State,
    table: &str,
    key: Key,
    text: &str,
    put: impl FnOnce(&mut State, Value) -> Result<(), RowError>,
) {
    match lenient::parse(text).and_then(|stored| put(state, stored.clone()).map(|()| stored)) {
        Ok(stored) => {
            if state.note_stored(&key, stored) {
                tracing::info!(record = ?key, "a later release has stored more than this one knows");
            }
        }
        Err(fault) => note_unreadable_row(state, table, key, &fault),
    }
}

/// Notes that a row cannot be read. Only the log names the record, since the health routes show
/// the cause to callers without a key.
fn note_unreadable_row(state: &mut State, table: &str, key: Key, fault: &str) {
    tracing::error!(table, record = ?key, fault, "cannot read a stored row");
    let cause = format!("this release cannot read a stored row of {table} ({fault})");
    state.note_unreadable(key, cause.into());
}
