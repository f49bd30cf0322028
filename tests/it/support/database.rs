//! A PostgreSQL database of one test's own.

use std::env;
use std::io::{self, Write};
use std::sync::{Arc, LazyLock};

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use uuid::Uuid;

use super::{Cluster, Fsync};

/// The server that the tests share: `TEST_DATABASE_URL`, or else a throwaway cluster.
static SHARED_URL: LazyLock<Option<String>> = LazyLock::new(|| {
    static CLUSTER: LazyLock<Option<Cluster>> = LazyLock::new(|| Cluster::start(Fsync::Off));
    let url = env::var("TEST_DATABASE_URL").ok().or_else(|| CLUSTER.as_ref().map(Cluster::url));
    if url.is_none() {
        announce(&format!("{NO_POSTGRES} Testing on SQLite alone."));
    }
    url
});

const NO_POSTGRES: &str =
    "PostgreSQL was not found: install it (Debian's `postgresql`) or set TEST_DATABASE_URL.";

/// Says what is going untested. Unlike `eprintln!`, this gets past the capture of a test's output.
pub fn announce(notice: &str) {
    io::stderr().write_all(format!("\n{notice}\n").as_bytes()).unwrap();
}

/// Announces a test that this machine cannot run. CI has to run them all.
pub fn skip<T>(subject: &str, need: &str) -> Option<T> {
    assert!(!in_ci(), "CI must test {subject}, which needs {need}.");
    announce(&format!("Not testing {subject}, which needs {need}."));
    None
}

fn in_ci() -> bool {
    env::var("CI").is_ok_and(|ci| ci == "true")
}

pub struct Database {
    server_url: String,
    name: String,
}

impl Database {
    /// A new database on the shared server, or `None` on a machine without PostgreSQL.
    pub fn create() -> Option<Arc<Self>> {
        assert!(SHARED_URL.is_some() || !in_ci(), "{NO_POSTGRES} CI must test on both stores.");
        SHARED_URL.as_deref().map(Self::create_on)
    }

    pub fn create_on(server_url: &str) -> Arc<Self> {
        Self::create_from(server_url, "DEFAULT")
    }

    fn create_from(server_url: &str, template: &str) -> Arc<Self> {
        let name = format!("eventry_test_{}", Uuid::new_v4().simple());
        let database = Self { server_url: server_url.to_owned(), name };
        database.fill_from(template);
        Arc::new(database)
    }

    fn fill_from(&self, template: &str) {
        self.administer(format!("CREATE DATABASE {} TEMPLATE {template}", self.name)).unwrap();
    }

    /// A copy. No node may be connected.
    pub fn back_up(&self) -> Arc<Self> {
        Self::create_from(&self.server_url, &self.name)
    }

    /// Goes back to a copy, under the feet of the nodes that are connected.
    pub fn restore(&self, backup: &Self) {
        self.remove().unwrap();
        self.fill_from(&backup.name);
    }

    fn remove(&self) -> sqlx::Result<()> {
        self.administer(format!("DROP DATABASE {} WITH (FORCE)", self.name))
    }

    pub fn url(&self) -> String {
        // `dbname` wins over the path, so the rest of the URL can stay as it was given.
        let separator = if self.server_url.contains('?') { '&' } else { '?' };
        format!("{}{separator}dbname={}", self.server_url, self.name)
    }

    /// The URL by way of a relay or a pooler on loopback.
    pub fn url_through(&self, port: u16) -> String {
        format!("{}&host=127.0.0.1&port={port}&sslmode=disable", self.url())
    }

    /// The server's host and port.
    pub(super) fn address(&self) -> (String, u16) {
        let options: PgConnectOptions = self.server_url.parse().unwrap();
        (options.get_host().to_owned(), options.get_port())
    }

    /// Ends the sessions that are open. New ones may start.
    pub fn cut_connections(&self) {
        let sessions = format!("pg_stat_activity WHERE datname = '{}'", self.name);
        self.administer(format!("SELECT pg_terminate_backend(pid) FROM {sessions}")).unwrap();
    }

    /// An outage of this database alone, so other tests go on beside it.
    pub fn go_down(&self) {
        self.allow_connections(false);
        self.cut_connections();
    }

    pub fn come_back(&self) {
        self.allow_connections(true);
    }

    fn allow_connections(&self, allow: bool) {
        self.administer(format!("ALTER DATABASE {} ALLOW_CONNECTIONS {allow}", self.name)).unwrap();
    }

    /// Changes a setting, such as `work_mem = '1MB'`, for the sessions that start from now on.
    pub fn configure(&self, setting: &str) {
        self.administer(format!("ALTER DATABASE {} SET {setting}", self.name)).unwrap();
    }

    /// Runs a statement in this database, as its administrator might.
    pub fn alter(&self, statement: &str) {
        execute(&self.url(), statement.to_owned()).unwrap();
    }

    /// Runs a statement from outside this database.
    fn administer(&self, statement: String) -> sqlx::Result<()> {
        execute(&self.server_url, statement)
    }
}

fn execute(url: &str, statement: String) -> sqlx::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut connection = PgConnection::connect(url).await?;
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
        connection.close().await
    })
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Err(error) = self.remove() {
            eprintln!("{} was not dropped: {error}", self.name);
        }
    }
}
