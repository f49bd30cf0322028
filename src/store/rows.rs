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

use super::bulk::{Bulk, Cell};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Table {
    /// Parents come before the children that are deleted with them.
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
pub(super) struct Rows {
    deletes: BTreeMap<Table, Bulk>,
    updates: BTreeMap<Table, Bulk>,
    inserts: BTreeMap<Table, Bulk>,
}

impl Rows {
    pub fn into_statements(self) -> Vec<Bulk> {
        [self.deletes, self.updates, self.inserts]
            .into_iter()
            .flat_map(BTreeMap::into_values)
            .collect()
    }

    pub fn log(&mut self, change: &Change, token: &str) {
        self.insert(
            CHANGES,
            [
                Cell::integer(change.sequence),
                Cell::text(token),
                Cell::integer(change.time.as_millisecond()),
                Cell::text(change.actor.clone()),
                Cell::text(<&str>::from(change.action)),
                Cell::text(&*change.target),
                Cell::Flag(change.forced),
                json(Some(&change.keys)),
            ],
        );
    }

    /// One event with one id, and a row of it for each subscriber.
    pub fn enqueue(&mut self, change: &Change) {
        let Some(announcement) = &change.announcement else { return };
        let id = Uuid::new_v4();
        let cells = [
            Cell::text(id.to_string()),
            Cell::text(announcement.event.topic().name()),
            Cell::text(&*change.target),
            json(Some(&announcement.cloud_event(change, id))),
        ];
        for queue in &announcement.queues {
            self.insert(OUTBOX, [&[Cell::text(queue.clone())], &cells[..]].concat());
        }
    }

    /// Makes the record's rows what they are in `after`. A row that stays is updated in place, which
    /// keeps the columns and the child rows that a later release has added.
    pub fn replace(&mut self, key: &Key, before: &State, after: &State, sequence: i64) {
        let (table, key_cells, existed) = place(key, before);
        let cells = self.cells(key, after);
        // A schema never changes, so one that is there before and after was erased in between.
        let stays = existed && cells.is_some() && table != SCHEMAS;
        if existed && !stays {
            self.delete(table, key_cells.clone());
        }
        if let Some(cells) = cells {
            let row = [key_cells, cells, vec![Cell::integer(sequence)]].concat();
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
            self.delete(ALIASES, vec![Cell::text(alias.as_str())]);
        }
        for alias in after.difference(&before) {
            self.insert(ALIASES, [Cell::text(alias.as_str()), Cell::text(name)]);
        }
    }

    fn delete(&mut self, table: Table, key_cells: Vec<Cell>) {
        let Table { name, key, .. } = table;
        let delete = || Bulk::new(format!("DELETE FROM {name} WHERE ({key}) IN ({{}})"));
        self.deletes.entry(table).or_insert_with(delete).push(key_cells);
    }

    /// An upsert, since a context is taken to exist before it has a row.
    fn update(&mut self, table: Table, row: Vec<Cell>) {
        let Table { name, key, other_columns, .. } = table;
        let update = || {
            let set = |column| format!("{column} = excluded.{column}");
            let assignments = Vec::from_iter(other_columns.split(", ").map(set)).join(", ");
            Bulk::new(format!(
                "INSERT INTO {name} ({key}, {other_columns}) {{}} \
                 ON CONFLICT ({key}) DO UPDATE SET {assignments}"
            ))
        };
        self.updates.entry(table).or_insert_with(update).push(row);
    }

    /// It fails on an unexpected row.
    fn insert(&mut self, table: Table, row: impl Into<Vec<Cell>>) {
        let Table { name, key, other_columns, .. } = table;
        let insert = || Bulk::new(format!("INSERT INTO {name} ({key}, {other_columns}) {{}}"));
        self.inserts.entry(table).or_insert_with(insert).push(row);
    }

    /// The cells between a record's key and its sequence. A schema's references are inserted on the way.
    fn cells(&mut self, key: &Key, state: &State) -> Option<Vec<Cell>> {
        let State { registry, subscriptions, .. } = state;
        let document = || state.document(key).map(|document| to_json(&document));
        Some(match key {
            Key::Registry(Context(context)) => {
                let record = registry.context(context);
                vec![Cell::integer(record.last_id.0), Cell::Flag(record.listed)]
            }
            Key::Registry(Schema(key)) => self.schema_cells(registry.schema(key)?),
            Key::Registry(Version(subject, number)) => {
                let version = registry.version(subject, *number)?;
                let rest = [
                    Cell::Flag(version.deleted),
                    Cell::integer(version.written.at.as_millisecond()),
                    Cell::text(version.written.by.clone()),
                    Cell::Text(version.revision.as_ref().map(|it| it.to_string().into())),
                    Cell::text(<&str>::from(version.origin)),
                ];
                [schema_key(&version.schema.key), rest.into()].concat()
            }
            Key::Registry(ErasedRevision(subject, revision)) => {
                vec![Cell::text(registry.erased_hash(subject, revision)?.0.to_string())]
            }
            Key::Registry(Mode(scope)) => vec![Cell::text(registry.mode(scope)?.to_string())],
            Key::Registry(Config(_)) | Key::Envelope(_) | Key::EventType(_) => {
                vec![Cell::text(document()?)]
            }
            Key::ApiKey(_) => vec![Cell::Secret(document()?)],
            Key::Subscription(name) => {
                let queue = subscriptions.get(name)?.queue.clone();
                vec![Cell::text(queue), Cell::Secret(document()?)]
            }
        })
    }

    fn schema_cells(
        &mut self,
        StoredSchema { key, guid, hash, content, .. }: &StoredSchema,
    ) -> Vec<Cell> {
        for (position, reference) in (0_i64..).zip(&content.references) {
            let rest = [
                Cell::integer(position),
                Cell::text(&*reference.name),
                Cell::text(&*reference.subject),
                Cell::text(&*reference.target(&key.0)),
                Cell::integer(reference.version.0),
            ];
            self.insert(REFERENCES, [schema_key(key), rest.into()].concat());
        }
        vec![
            Cell::text(guid.0.to_string()),
            Cell::text(hash.0.to_string()),
            Cell::text(content.format.name()),
            Cell::text(super::schema_text::encode(&content.text)),
            json(content.metadata.as_ref()),
            json(content.rule_set.as_ref()),
        ]
    }
}

/// A record's table and key there, and whether the state has it.
fn place(
    key: &Key,
    State { registry, catalog, api_keys, subscriptions, .. }: &State,
) -> (Table, Vec<Cell>, bool) {
    let named = |table, name: &str, exists| (table, vec![Cell::text(name)], exists);
    match key {
        Key::Registry(Context(context)) => named(CONTEXTS, context.as_str(), true),
        Key::Registry(Schema(key)) => (SCHEMAS, schema_key(key), registry.schema(key).is_some()),
        Key::Registry(Version(subject, number)) => {
            let cells = vec![Cell::text(&**subject), Cell::integer(number.0)];
            (VERSIONS, cells, registry.version(subject, *number).is_some())
        }
        Key::Registry(ErasedRevision(subject, revision)) => {
            let cells = vec![Cell::text(&**subject), Cell::text(revision.to_string())];
            (ERASED_REVISIONS, cells, registry.erased_hash(subject, revision).is_some())
        }
        Key::Registry(Config(scope)) => named(CONFIGS, scope, registry.config(scope).is_some()),
        Key::Registry(Mode(scope)) => named(MODES, scope, registry.mode(scope).is_some()),
        Key::ApiKey(name) => named(API_KEYS, name, api_keys.get(name).is_some()),
        Key::Subscription(name) => named(SUBSCRIPTIONS, name, subscriptions.get(name).is_some()),
        Key::Envelope(name) => named(ENVELOPES, name, catalog.envelope(name).is_some()),
        Key::EventType(name) => named(EVENT_TYPES, name, catalog.event_type(name).is_some()),
    }
}

fn schema_key(SchemaKey(context, id): &SchemaKey) -> Vec<Cell> {
    vec![Cell::text(context.as_str()), Cell::integer(id.0)]
}

fn json(document: Option<&impl Serialize>) -> Cell {
    Cell::Text(document.map(to_json))
}

fn to_json(document: &impl Serialize) -> Arc<str> {
    serde_json::to_string(document).expect("the records have string keys").into()
}
