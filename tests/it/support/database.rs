//! A PostgreSQL database of one test's own.

use std::env;
use std::io::{self, Write};
use std::sync::{Arc, LazyLock};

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

pub struct Database {
    server_url: String,
    name: String,
}

impl Database {
    /// A new database on the shared server, or `None` on a machine without PostgreSQL.
    pub fn create() -> Option<Arc<Self>> {
        let in_ci = env::var("CI").is_ok_and(|ci| ci == "true");
        assert!(SHARED_URL.is_some() || !in_ci, "{NO_POSTGRES} CI must test on both stores.");
        SHARED_URL.as_deref().map(Self::create_on)
    }

    pub fn create_on(server_url: &str) -> Arc<Self> {
        let name = format!("eventry_test_{}", Uuid::new_v4().simple());
        let database = Self { server_url: server_url.to_owned(), name };
        database.administer(format!("CREATE DATABASE {}", database.name)).unwrap();
        Arc::new(database)
    }

    pub fn url(&self) -> String {
        // `dbname` wins over the path, so the rest of the URL can stay as it was given.
        let separator = if self.server_url.contains('?') { '&' } else { '?' };
        format!("{}{separator}dbname={}", self.server_url, self.name)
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

    /// Runs a statement from outside this database.
    fn administer(&self, statement: String) -> sqlx::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let mut connection = PgConnection::connect(&self.server_url).await?;
            sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await?;
            connection.close().await
        })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Err(error) = self.administer(format!("DROP DATABASE {} WITH (FORCE)", self.name)) {
            eprintln!("{} was not dropped: {error}", self.name);
        }
    }
}
