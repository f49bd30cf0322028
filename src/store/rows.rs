//! The rows that each record is stored as.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use eventry_core::{
    Key, State,
    decide::Change,
    registry::{Key::*, SchemaKey, StoredSchema},
};
use serde::Serialize;
use uuid::Uuid;

use super::{bulk::BulkStatement, value::SqlValue};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Table {
    /// Tables are written in this order. A parent comes first, because deleting its row also
    /// deletes its children's.
    order: u8,
    name: &'static str,
    key: &'static str,
    other_columns: &'static str,
}

const fn table(
    order: u8,
    name: &'static str,
    key: &'static str,
    other_columns: &'static str,
) -> Table {
    Table { order, name, key, other_columns }
}

const CONTEXTS: Table = table(0, "contexts", "name", "last_schema_id, listed, sequence");
const SCHEMAS: Table =
    table(0, "schemas", "context, id", "guid, hash, format, text, metadata, rule_set, sequence");
const VERSIONS: Table = table(
    0,
    "subject_versions",
    "subject, version",
    "context, schema_id, deleted, written_at_ms, written_by, revision, origin, sequence",
);
const ERASED_REVISIONS: Table = table(0, "erased_revisions", "subject, revision", "hash, sequence");
const CONFIGS: Table = table(0, "configs", "scope", "settings, sequence");
const MODES: Table = table(0, "modes", "scope", "mode, sequence");
const ENVELOPES: Table = table(0, "envelopes", "name", "definition, sequence");
const EVENT_TYPES: Table = table(0, "event_types", "name", "definition, sequence");
const API_KEYS: Table = table(0, "api_keys", "name", "definition, sequence");
const SUBSCRIPTIONS: Table = table(0, "subscriptions", "name", "queue, definition, sequence");
const OUTBOX: Table = table(1, "outbox", "queue, event_id", "event_type, subject, event");
const REFERENCES: Table =
    table(1, "schema_references", "context, schema_id, position", "name, subject, target, version");
const ALIASES: Table = table(1, "event_type_aliases", "alias", "event_type");
const CHANGES: Table =
    table(1, "changes", "sequence", "token, time_ms, actor, action, target, forced, keys");

/// The statements of one commit.
#[derive(Default)]
pub(super) struct CommitStatements {
    deletes: BTreeMap<Table, BulkStatement>,
    updates: BTreeMap<Table, BulkStatement>,
    inserts: BTreeMap<Table, BulkStatement>,
}

impl CommitStatements {
    pub fn into_ordered(self) -> Vec<BulkStatement> {
        [self.deletes, self.updates, self.inserts]
            .into_iter()
            .flat_map(BTreeMap::into_values)
            .collect()
    }

    /// Adds the change to the audit trail.
    pub fn log(&mut self, change: &Change, token: &str) {
        self.insert(
            CHANGES,
            [
                SqlValue::integer(change.sequence),
                SqlValue::text(token),
                SqlValue::integer(change.time.as_millisecond()),
                SqlValue::text(change.actor.clone()),
                SqlValue::text(<&str>::from(change.action)),
                SqlValue::text(&*change.target),
                SqlValue::Flag(change.forced),
                json(Some(&change.keys)),
            ],
        );
    }

    /// Adds the change's event to the outbox, with a row for each subscriber and one id for all.
    pub fn enqueue(&mut self, change: &Change) {
        let Some(announcement) = &change.announcement else { return };
        let id = Uuid::new_v4();
        let values = [
            SqlValue::text(id.to_string()),
            SqlValue::text(announcement.event.topic().name()),
            SqlValue::text(&*change.target),
            json(Some(&announcement.cloud_event(change, id))),
        ];
        for queue in &announcement.queues {
            self.insert(OUTBOX, [&[SqlValue::text(queue.clone())], &values[..]].concat());
        }
    }

    /// Makes the record's rows what they are in `after`. A row that stays is updated in place, which
    /// keeps the columns and the child rows that a later release has added.
    pub fn replace(&mut self, key: &Key, before: &State, after: &State, sequence: i64) {
        let (table, key_values, existed) = locate(key, before);
        let values = self.values(key, after);
        // A schema never changes, so one that is there before and after was erased in between.
        let stays = existed && values.is_some() && table != SCHEMAS;
        if existed && !stays {
            self.delete(table, key_values.clone());
        }
        if let Some(values) = values {
            let row = [key_values, values, vec![SqlValue::integer(sequence)]].concat();
            if stays { self.update(table, row) } else { self.insert(table, row) }
        }
        if let Key::EventType(name) = key {
            self.replace_aliases(name, before, after);
        }
    }

    fn replace_aliases(&mut self, name: &str, before: &State, after: &State) {
        let [before, after] = [before, after].map(|state| {
            let event_type = state.catalog.event_type(name).into_iter();
            event_type.flat_map(|found| &found.definition.aliases).collect::<BTreeSet<_>>()
        });
        for alias in before.difference(&after) {
            self.delete(ALIASES, vec![SqlValue::text(alias.as_str())]);
        }
        for alias in after.difference(&before) {
            self.insert(ALIASES, [SqlValue::text(alias.as_str()), SqlValue::text(name)]);
        }
    }

    fn delete(&mut self, table: Table, key_values: Vec<SqlValue>) {
        let Table { name, key, .. } = table;
        let delete =
            || BulkStatement::new(name, format!("DELETE FROM {name} WHERE ({key}) IN ({{}})"));
        self.deletes.entry(table).or_insert_with(delete).push(key_values);
    }

    /// This is an upsert, since a context is taken to exist before it has a row.
    fn update(&mut self, table: Table, row: Vec<SqlValue>) {
        let Table { name, key, other_columns, .. } = table;
        let update = || {
            let set = |column| format!("{column} = excluded.{column}");
            let assignments = Vec::from_iter(other_columns.split(", ").map(set)).join(", ");
            BulkStatement::new(
                name,
                format!(
                    "INSERT INTO {name} ({key}, {other_columns}) {{}} \
                 ON CONFLICT ({key}) DO UPDATE SET {assignments}"
                ),
            )
        };
        self.updates.entry(table).or_insert_with(update).push(row);
    }

    /// This is no upsert, so that a row that should not exist fails the commit.
    fn insert(&mut self, table: Table, row: impl Into<Vec<SqlValue>>) {
        let Table { name, key, other_columns, .. } = table;
        let insert = || {
            BulkStatement::new(name, format!("INSERT INTO {name} ({key}, {other_columns}) {{}}"))
        };
        self.inserts.entry(table).or_insert_with(insert).push(row);
    }

    /// The values of a row between its key and its sequence, or `None` if the record is gone. For a
    /// schema it also inserts the references.
    fn values(&mut self, key: &Key, state: &State) -> Option<Vec<SqlValue>> {
        let State { registry, subscriptions, .. } = state;
        let document = || state.document(key).map(|document| to_json(&document));
        Some(match key {
            Key::Registry(Context(context)) => {
                let record = registry.context(context);
                vec![SqlValue::integer(record.last_id.0), SqlValue::Flag(record.listed)]
            }
            Key::Registry(Schema(key)) => self.schema_values(registry.schema(key)?),
            Key::Registry(Version(subject, number)) => {
                let version = registry.version(subject, *number)?;
                let revision = version.revision.as_ref().map(ToString::to_string);
                let other_values = [
                    SqlValue::Flag(version.deleted),
                    SqlValue::integer(version.written.at.as_millisecond()),
                    SqlValue::text(version.written.by.clone()),
                    SqlValue::Text(revision.map(Into::into)),
                    SqlValue::text(<&str>::from(version.origin)),
                ];
                [schema_key(&version.schema.key), other_values.into()].concat()
            }
            Key::Registry(ErasedRevision(subject, revision)) => {
                vec![SqlValue::text(registry.erased_hash(subject, revision)?.0.to_string())]
            }
            Key::Registry(Mode(scope)) => vec![SqlValue::text(registry.mode(scope)?.to_string())],
            Key::Registry(Config(_)) | Key::Envelope(_) | Key::EventType(_) | Key::ApiKey(_) => {
                vec![SqlValue::text(document()?)]
            }
            Key::Subscription(name) => {
                let queue = subscriptions.get(name)?.queue.clone();
                vec![SqlValue::text(queue), SqlValue::text(document()?)]
            }
        })
    }

    fn schema_values(
        &mut self,
        StoredSchema { key, guid, hash, content, .. }: &StoredSchema,
    ) -> Vec<SqlValue> {
        for (position, reference) in (0_i64..).zip(&content.references) {
            let other_values = [
                SqlValue::integer(position),
                SqlValue::text(&*reference.name),
                SqlValue::text(&*reference.subject),
                SqlValue::text(&*reference.target(&key.0)),
                SqlValue::integer(reference.version.0),
            ];
            self.insert(REFERENCES, [schema_key(key), other_values.into()].concat());
        }
        vec![
            SqlValue::text(guid.0.to_string()),
            SqlValue::text(hash.0.to_string()),
            SqlValue::text(content.format.name()),
            SqlValue::text(super::schema_text::encode(&content.text)),
            json(content.metadata.as_ref()),
            json(content.rule_set.as_ref()),
        ]
    }
}

/// A record's table and key there, and whether the state has it.
fn locate(key: &Key, state: &State) -> (Table, Vec<SqlValue>, bool) {
    let State { registry, catalog, api_keys, subscriptions, .. } = state;
    let named = |table, name: &str, exists| (table, vec![SqlValue::text(name)], exists);
    match key {
        Key::Registry(Context(context)) => named(CONTEXTS, context.as_str(), true),
        Key::Registry(Schema(key)) => (SCHEMAS, schema_key(key), registry.schema(key).is_some()),
        Key::Registry(Version(subject, number)) => {
            let values = vec![SqlValue::text(&**subject), SqlValue::integer(number.0)];
            (VERSIONS, values, registry.version(subject, *number).is_some())
        }
        Key::Registry(ErasedRevision(subject, revision)) => {
            let values = vec![SqlValue::text(&**subject), SqlValue::text(revision.to_string())];
            (ERASED_REVISIONS, values, registry.erased_hash(subject, revision).is_some())
        }
        Key::Registry(Config(scope)) => named(CONFIGS, scope, registry.config(scope).is_some()),
        Key::Registry(Mode(scope)) => named(MODES, scope, registry.mode(scope).is_some()),
        Key::ApiKey(name) => named(API_KEYS, name, api_keys.get(name).is_some()),
        Key::Subscription(name) => named(SUBSCRIPTIONS, name, subscriptions.get(name).is_some()),
        Key::Envelope(name) => named(ENVELOPES, name, catalog.envelope(name).is_some()),
        Key::EventType(name) => named(EVENT_TYPES, name, catalog.event_type(name).is_some()),
    }
}

fn schema_key(SchemaKey(context, id): &SchemaKey) -> Vec<SqlValue> {
    vec![SqlValue::text(context.as_str()), SqlValue::integer(id.0)]
}

fn json(document: Option<&impl Serialize>) -> SqlValue {
    SqlValue::Text(document.map(to_json))
}

fn to_json(document: &impl Serialize) -> Arc<str> {
    serde_json::to_string(document).expect("the records have string keys").into()
}
