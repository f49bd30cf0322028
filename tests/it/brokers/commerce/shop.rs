//! All that the examples need around them.

use std::cell::RefCell;
use std::process::Command;
use std::sync::Arc;

use redis::streams::StreamInfoGroupsReply;
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::runtime::Runtime;
use uuid::Uuid;

use crate::support::{Database, Example, Redis, Server, Store, Workspace, eventually, serve, skip};

pub const STREAM: &str = "commerce.events";
pub const DEAD_LETTERS: &str = "commerce.events.dead_letter";
const CATALOG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/commerce/catalog");

pub struct Shop {
    pub redis: Redis,
    pub database: Arc<Database>,
    registry: Server,
}

impl Shop {
    pub fn open() -> Option<Self> {
        let database = Database::create().or_else(|| skip("the Commerce example", "PostgreSQL"))?;
        let (redis, registry) = (Redis::start()?, serve().on(&Store::each().next()?));
        let workspace = Workspace::empty();
        std::os::unix::fs::symlink(CATALOG, workspace.path().join("catalog")).unwrap();
        workspace.eventry("apply catalog").on(&registry).exits(0);
        let shop = Self { redis, database, registry };
        shop.producer("init").exits(0);
        Some(shop)
    }

    pub fn producer(&self, arguments: &str) -> Example {
        Example::start(&mut self.command("commerce-producer", arguments))
    }

    pub fn consumer(&self, arguments: &str) -> Example {
        Example::start(&mut self.command("commerce-consumer", arguments))
    }

    fn command(&self, name: &str, arguments: &str) -> Command {
        let mut command = Example::command(name);
        command.args(arguments.split_whitespace()).env("EVENTRY_URL", self.registry.url());
        command.env("COMMERCE_DATABASE_URL", self.database.url());
        command.env("REDIS_URL", self.redis.url());
        command
    }

    /// Adds an entry without the producer, and gives its id.
    pub fn inject(&self, event: impl ToString) -> String {
        self.redis.run(&["XADD", STREAM, "*", "event", &event.to_string()])
    }

    /// Waits until the stream has so many entries, and the consumer has acknowledged them all.
    #[track_caller]
    pub fn await_acknowledged(&self, consumer: &str, count: usize) {
        eventually(&format!("{consumer} has acknowledged {count} entries"), || {
            let entries = self.redis.entries(STREAM);
            let groups = self.redis.try_run::<StreamInfoGroupsReply>(&["XINFO", "GROUPS", STREAM]);
            entries.len() == count
                && groups.into_iter().flat_map(|reply| reply.groups).any(|info| {
                    info.name == consumer
                        && info.pending == 0
                        && info.last_delivered_id == entries[count - 1].id
                })
        });
    }

    /// What a consumer has booked, each as `PAYMENT vN`.
    pub fn booked(&self, consumer: &str) -> Vec<String> {
        self.session().texts(&format!(
            "SELECT payment_id || ' v' || from_version FROM ledger \
             WHERE booked_by = '{consumer}' ORDER BY 1"
        ))
    }

    /// The dead letters, each as `CONSUMER REASON`.
    pub fn dead_letters(&self) -> Vec<String> {
        let entries = self.redis.entries(DEAD_LETTERS).into_iter();
        entries
            .map(|entry| format!("{} {}", entry.fields["consumer"], entry.fields["reason"]))
            .collect()
    }

    pub fn session(&self) -> Session {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let connection = runtime.block_on(PgConnection::connect(&self.database.url())).unwrap();
        Session { connection: RefCell::new(connection), runtime }
    }
}

/// A connection to the shop's database.
pub struct Session {
    connection: RefCell<PgConnection>,
    runtime: Runtime,
}

impl Session {
    pub fn run(&self, sql: &str) {
        let statements = sqlx::raw_sql(AssertSqlSafe(sql));
        self.runtime.block_on(statements.execute(&mut *self.connection.borrow_mut())).unwrap();
    }

    pub fn texts(&self, sql: &str) -> Vec<String> {
        let query = sqlx::query_scalar(AssertSqlSafe(sql));
        self.runtime.block_on(query.fetch_all(&mut *self.connection.borrow_mut())).unwrap()
    }
}

/// One occurrence, as v1 and as v2.
pub fn twins(payment: &str) -> [Value; 2] {
    let id = Uuid::new_v4();
    let amount = json!({"minor_units": 5, "currency": "USD"});
    [
        (1, json!({"payment_id": payment, "cents": 5})),
        (2, json!({"payment_id": payment, "amount": amount})),
    ]
    .map(|(v, payload)| {
        json!({"id": id, "type": "commerce.payment.received", "v": v, "payload": payload})
    })
}
