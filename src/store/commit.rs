use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{
    Connection, Snapshot, StoreError,
    bulk::{Bulk, Cell},
};
use crate::{
    catalog::{Change, Key, State},
    registry::{self, SchemaId},
};

impl Connection {
    /// Takes the write lock, and gives the state that the next commit builds on.
    pub async fn lock(&mut self, known: Arc<Snapshot>) -> Result<Arc<Snapshot>, StoreError> {
        let head = self.select_head(self.engine.begin_write()).await?;
        self.advance(known, head).await
    }

    pub async fn unlock(&mut self) -> Result<(), StoreError> {
        self.run("ROLLBACK").await
    }

    /// Stores the changes that lead from the locked state to `after`, and releases the lock.
    pub async fn commit(
        &mut self,
        before: &State,
        after: &Snapshot,
        changes: &[Change],
    ) -> Result<(), StoreError> {
        let mut rows = Rows::new();
        let mut last_written = BTreeMap::new();
        for change in changes {
            rows.log(change, &after.token);
            last_written.extend(change.keys.iter().map(|key| (key, change.sequence)));
        }
        // An update is a delete and an insert. Unlike an upsert, that fails on an unexpected row.
        for (key, sequence) in last_written {
            rows.delete(key, before);
            rows.insert(key, &after.state, sequence);
        }
        for statement in rows.in_order() {
            statement.run(self).await?;
        }

        let Snapshot { state, token } = after;
        let (sequence, last_id) = (state.sequence, state.registry.last_id());
        // The values are the node's own numbers and UUID. As text, this is one round trip.
        self.run(AssertSqlSafe(format!(
            "UPDATE head SET sequence = {sequence}, token = '{token}', last_schema_id = {last_id}; \
             COMMIT"
        )))
        .await
    }

    /// Makes sure that no id up to this one is given out from now on.
    pub async fn reserve_ids(&mut self, id: SchemaId) -> Result<(), StoreError> {
        let sql = format!("UPDATE head SET last_schema_id = {id} WHERE last_schema_id < {id}");
        self.run(AssertSqlSafe(sql)).await
    }
}

struct Table {
    delete: Bulk,
    insert: Bulk,
}

/// The statements of one commit.
struct Rows {
    schemas: Table,
    versions: Table,
    configs: Table,
    envelopes: Table,
    event_types: Table,
    references: Bulk,
    aliases: Bulk,
    changes: Bulk,
}

impl Rows {
    fn new() -> Self {
        let table = |delete, insert| Table { delete: Bulk::new(delete), insert: Bulk::new(insert) };
        Self {
            schemas: table(
                "DELETE FROM schemas WHERE id IN ({})",
                "INSERT INTO schemas (id, guid, format, text, sequence) {}",
            ),
            versions: table(
                "DELETE FROM subject_versions WHERE (subject, version) IN ({})",
                "INSERT INTO subject_versions \
                 (subject, version, schema_id, deleted, written_at_ms, revision, sequence) {}",
            ),
            configs: table(
                "DELETE FROM configs WHERE scope IN ({})",
                "INSERT INTO configs (scope, settings, sequence) {}",
            ),
            envelopes: table(
                "DELETE FROM envelopes WHERE name IN ({})",
                "INSERT INTO envelopes (name, definition, sequence) {}",
            ),
            event_types: table(
                "DELETE FROM event_types WHERE name IN ({})",
                "INSERT INTO event_types (name, definition, sequence) {}",
            ),
            references: Bulk::new(
                "INSERT INTO schema_references (schema_id, position, name, subject, version) {}",
            ),
            aliases: Bulk::new("INSERT INTO event_type_aliases (alias, event_type) {}"),
            changes: Bulk::new(
                "INSERT INTO changes \
                 (sequence, token, time_ms, actor, action, target, forced, keys) {}",
            ),
        }
    }

    fn in_order(self) -> Vec<Bulk> {
        let tables = [self.schemas, self.versions, self.configs, self.envelopes, self.event_types];
        let records = tables.into_iter().flat_map(|table| [table.delete, table.insert]);
        records.chain([self.references, self.aliases, self.changes]).collect()
    }

    fn log(&mut self, change: &Change, token: &str) {
        self.changes.push([
            Cell::integer(change.sequence),
            Cell::text(token),
            Cell::integer(change.time.as_millisecond()),
            Cell::text(change.actor.clone()),
            Cell::text(<&str>::from(change.action)),
            Cell::text(&*change.target),
            Cell::Flag(change.forced),
            json(&change.keys),
        ]);
    }

    /// Deletes the record's row, if the state has it. References and aliases go with it.
    fn delete(&mut self, key: &Key, State { registry, catalog, .. }: &State) {
        match key {
            Key::Registry(registry::Key::Schema(id)) if registry.schema(*id).is_some() => {
                self.schemas.delete.push([Cell::integer(id.0)]);
            }
            Key::Registry(registry::Key::Version(subject, number))
                if registry.version(subject, *number).is_some() =>
            {
                self.versions.delete.push([Cell::text(&**subject), Cell::integer(number.0)]);
            }
            Key::Registry(registry::Key::Config(scope)) if registry.config(scope).is_some() => {
                self.configs.delete.push([Cell::text(scope.to_string())]);
            }
            Key::Envelope(name) if catalog.envelope(name).is_some() => {
                self.envelopes.delete.push([Cell::text(&**name)]);
            }
            Key::EventType(name) if catalog.event_type(name).is_some() => {
                self.event_types.delete.push([Cell::text(&**name)]);
            }
            _ => {}
        }
    }

    /// Inserts the record's rows, if the state has it.
    fn insert(&mut self, key: &Key, state: &State, sequence: i64) -> Option<()> {
        let State { registry, catalog, .. } = state;
        let sequence = Cell::integer(sequence);
        match key {
            Key::Registry(registry::Key::Schema(id)) => {
                let schema = registry.schema(*id)?;
                self.schemas.insert.push([
                    Cell::integer(id.0),
                    Cell::text(schema.guid.0.to_string()),
                    Cell::text(schema.content.format.name()),
                    Cell::text(schema.content.text.clone()),
                    sequence,
                ]);
                for (position, reference) in (0_i64..).zip(&schema.content.references) {
                    self.references.push([
                        Cell::integer(id.0),
                        Cell::integer(position),
                        Cell::text(&*reference.name),
                        Cell::text(&*reference.subject),
                        Cell::integer(reference.version.0),
                    ]);
                }
            }
            Key::Registry(registry::Key::Version(subject, number)) => {
                let version = registry.version(subject, *number)?;
                self.versions.insert.push([
                    Cell::text(&**subject),
                    Cell::integer(number.0),
                    Cell::integer(version.schema.id.0),
                    Cell::Flag(version.deleted),
                    Cell::integer(version.written_at.as_millisecond()),
                    Cell::Text(version.revision.as_ref().map(|r| r.to_string().into())),
                    sequence,
                ]);
            }
            Key::Registry(registry::Key::Config(scope)) => {
                let settings = json(registry.config(scope)?);
                self.configs.insert.push([Cell::text(scope.to_string()), settings, sequence]);
            }
            Key::Envelope(name) => {
                let definition = json(&catalog.envelope(name)?.definition);
                self.envelopes.insert.push([Cell::text(&**name), definition, sequence]);
            }
            Key::EventType(name) => {
                let definition = &catalog.event_type(name)?.definition;
                self.event_types.insert.push([Cell::text(&**name), json(definition), sequence]);
                for alias in &definition.aliases {
                    self.aliases.push([Cell::text(&**alias), Cell::text(&**name)]);
                }
            }
        }
        Some(())
    }
}

fn json(document: &impl Serialize) -> Cell {
    Cell::text(serde_json::to_string(document).expect("the records have string keys"))
}
