//! The rows that each record is stored as.

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;
use uuid::Uuid;

use super::bulk::{Bulk, Cell};
use crate::{
    catalog::{Change, Key, State},
    registry::{Key::*, SchemaKey, StoredSchema},
};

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
    "context, schema_id, deleted, written_at_ms, written_by, revision, sequence",
);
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
    inserts: BTreeMap<Table, Bulk>,
}

impl Rows {
    pub fn into_statements(self) -> Vec<Bulk> {
        self.deletes.into_values().chain(self.inserts.into_values()).collect()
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
            Cell::text(announcement.news.topic().name()),
            Cell::text(&*change.target),
            json(Some(&announcement.cloud_event(change, id))),
        ];
        for queue in &announcement.queues {
            self.insert(OUTBOX, [&[Cell::text(queue.clone())], &cells[..]].concat());
        }
    }

    /// Deletes the record's row if it was there before, and inserts it if it is there after.
    pub fn replace(&mut self, key: &Key, before: &State, after: &State, sequence: i64) {
        let (table, key_cells, existed) = place(key, before);
        if existed {
            let Table { name, key, .. } = table;
            let delete = || Bulk::new(format!("DELETE FROM {name} WHERE ({key}) IN ({{}})"));
            self.deletes.entry(table).or_insert_with(delete).push(key_cells.clone());
        }
        if let Some(cells) = self.cells(key, after) {
            self.insert(table, [key_cells, cells, vec![Cell::integer(sequence)]].concat());
        }
    }

    fn insert(&mut self, table: Table, row: impl Into<Vec<Cell>>) {
        let Table { name, key, other_columns, .. } = table;
        let insert = || Bulk::new(format!("INSERT INTO {name} ({key}, {other_columns}) {{}}"));
        self.inserts.entry(table).or_insert_with(insert).push(row);
    }

    /// The cells between a record's key and its sequence. Its child rows are inserted on the way.
    fn cells(&mut self, key: &Key, State { registry, catalog, .. }: &State) -> Option<Vec<Cell>> {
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
                ];
                [schema_key(&version.schema.key), rest.into()].concat()
            }
            Key::Registry(Config(scope)) => vec![json(Some(registry.config(scope)?))],
            Key::Registry(Mode(scope)) => vec![Cell::text(registry.mode(scope)?.to_string())],
            Key::ApiKey(name) => vec![Cell::Secret(to_json(catalog.key(name)?))],
            Key::Subscription(name) => {
                let subscription = catalog.subscription(name)?;
                vec![
                    Cell::text(subscription.queue.clone()),
                    Cell::Secret(to_json(&subscription.definition)),
                ]
            }
            Key::Envelope(name) => vec![json(Some(&catalog.envelope(name)?.definition))],
            Key::EventType(name) => {
                let definition = &catalog.event_type(name)?.definition;
                for alias in &definition.aliases {
                    self.insert(ALIASES, [Cell::text(&**alias), Cell::text(&**name)]);
                }
                vec![json(Some(definition))]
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
            Cell::text(content.text.clone()),
            json(content.metadata.as_ref()),
            json(content.rule_set.as_ref()),
        ]
    }
}

/// A record's table and key there, and whether the state has it.
fn place(key: &Key, State { registry, catalog, .. }: &State) -> (Table, Vec<Cell>, bool) {
    let named = |table, name: &str, exists| (table, vec![Cell::text(name)], exists);
    match key {
        Key::Registry(Context(context)) => named(CONTEXTS, context.as_str(), true),
        Key::Registry(Schema(key)) => (SCHEMAS, schema_key(key), registry.schema(key).is_some()),
        Key::Registry(Version(subject, number)) => {
            let cells = vec![Cell::text(&**subject), Cell::integer(number.0)];
            (VERSIONS, cells, registry.version(subject, *number).is_some())
        }
        Key::Registry(Config(scope)) => named(CONFIGS, scope, registry.config(scope).is_some()),
        Key::Registry(Mode(scope)) => named(MODES, scope, registry.mode(scope).is_some()),
        Key::ApiKey(name) => named(API_KEYS, name, catalog.key(name).is_some()),
        Key::Subscription(name) => named(SUBSCRIPTIONS, name, catalog.subscription(name).is_some()),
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
