//! Nodes on a database that a later release, or another application, has written to.

mod databases;
mod out_of_service;
mod rows;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row, SqliteConnection, raw_sql};

use crate::support::{Edit, Store};

/// Runs statements, and gives the first column of their rows, which must be text.
fn query(store: &Store, sql: &str) -> Vec<String> {
    let (url, sql) = (store.url(), raw_sql(AssertSqlSafe(sql.to_owned())));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        match store {
            Store::Sqlite(_) => {
                let url = format!("{url}?mode=rwc");
                let mut connection = SqliteConnection::connect(&url).await.unwrap();
                let rows = sql.fetch_all(&mut connection).await.unwrap();
                connection.close().await.unwrap();
                rows.iter().map(|row| row.get(0)).collect()
            }
            Store::Postgres(_) => {
                let mut connection = PgConnection::connect(&url).await.unwrap();
                let rows = sql.fetch_all(&mut connection).await.unwrap();
                rows.iter().map(|row| row.get(0)).collect()
            }
        }
    })
}

/// Commits a change as a later release would: of an unknown kind, and also to an unknown record.
/// In `sql`, `$sequence` is the change's number.
fn commit_later(store: &Store, sql: &str, keys: &[Value]) {
    let sql = sql.replace("$sequence", "(SELECT sequence FROM head)");
    let keys = json!([&[json!({"service": "Billing"})], keys].concat());
    query(
        store,
        &format!(
            "BEGIN; UPDATE head SET sequence = sequence + 1, token = token || '+'; {sql}; \
             INSERT INTO changes (sequence, token, time_ms, actor, action, target, forced, keys) \
             SELECT sequence, token, 0, 'later', 'waiver_spent', '', false, '{keys}' FROM head; COMMIT"
        ),
    );
}

/// A record that is stored as a JSON document.
struct Document {
    table: &'static str,
    column: &'static str,
    condition: String,
    key: Value,
}

impl Document {
    fn named(table: &'static str, kind: &str, name: &str) -> Self {
        let (condition, key) = (format!("name = '{name}'"), json!({kind: name}));
        Self { table, column: "definition", condition, key }
    }

    fn event_type(name: &str) -> Self {
        Self::named("event_types", "eventType", name)
    }

    fn envelope(name: &str) -> Self {
        Self::named("envelopes", "envelope", name)
    }

    fn api_key(name: &str) -> Self {
        Self::named("api_keys", "apiKey", name)
    }

    fn subscription(name: &str) -> Self {
        Self::named("subscriptions", "subscription", name)
    }

    fn config(scope: &str) -> Self {
        let (condition, key) = (format!("scope = '{scope}'"), json!({"config": scope}));
        Self { table: "configs", column: "settings", condition, key }
    }

    fn read(&self, store: &Store) -> Value {
        let Self { table, column, condition, .. } = self;
        query(store, &format!("SELECT {column} FROM {table} WHERE {condition}"))[0].parse().unwrap()
    }

    /// Sets the values at these JSON Pointers, as a later release would.
    fn extend(&self, store: &Store, values: Value) {
        let values = values.as_object().unwrap().iter();
        let document =
            values.fold(self.read(store), |all, (at, value)| all.with(at, value.clone()));
        let Self { table, column, condition, key } = self;
        let sql = format!(
            "UPDATE {table} SET {column} = '{document}', sequence = $sequence WHERE {condition}"
        );
        commit_later(store, &sql, std::slice::from_ref(key));
    }
}
