use std::{fmt, str::FromStr};

use sqlx::{any::AnyConnectOptions, migrate::Migrator};

/// Where the registry is stored.
#[derive(Clone)]
pub struct Database {
    pub(super) engine: Engine,
    pub(super) options: AnyConnectOptions,
}

impl Database {
    /// The file `eventry.db` in the working directory.
    pub fn embedded() -> Self {
        "sqlite://eventry.db".parse().expect("a valid URL")
    }
}

impl FromStr for Database {
    type Err = &'static str;

    /// The errors do not quote the URL, which may hold a password.
    fn from_str(url: &str) -> Result<Self, Self::Err> {
        sqlx::any::install_default_drivers();
        let mut options: AnyConnectOptions = url.trim().parse().map_err(|_| "it is not a URL")?;
        let url = &mut options.database_url;
        let engine = match url.scheme() {
            "postgres" | "postgresql" => Engine::Postgres,
            "sqlite"
                if url.as_str().contains(":memory:") || url.as_str().contains("mode=memory") =>
            {
                return Err("an in-memory database would lose every schema: name a file");
            }
            "sqlite" => {
                url.query_pairs_mut().append_pair("mode", "rwc");
                Engine::Sqlite
            }
            _ => return Err("it must start with postgres:// or sqlite://"),
        };
        Ok(Self { engine, options: sqlx::ConnectOptions::disable_statement_logging(options) })
    }
}

/// The URL without its credentials and options.
impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = &self.options.database_url;
        write!(f, "{}://{}", url.scheme(), url.host_str().unwrap_or_default())?;
        url.port().map_or(Ok(()), |port| write!(f, ":{port}"))?;
        f.write_str(url.path())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Postgres,
    Sqlite,
}

/// All that differs between the two.
impl Engine {
    pub fn migrator(self) -> Migrator {
        match self {
            Self::Postgres => sqlx::migrate!("migrations/postgres"),
            Self::Sqlite => sqlx::migrate!("migrations/sqlite"),
        }
    }

    /// PostgreSQL needs none: behind a pooler, a session's settings would not last.
    pub fn session_setup(self) -> Option<&'static str> {
        (self == Self::Sqlite).then_some(
            "PRAGMA busy_timeout = 4000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
             PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON",
        )
    }

    /// Begins a transaction that nodes starting together take in turn.
    pub fn begin_migration(self) -> &'static str {
        match self {
            Self::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL client_min_messages = warning; \
                 SELECT pg_advisory_xact_lock(hashtext('eventry migrations'))::text"
            }
            Self::Sqlite => "BEGIN IMMEDIATE",
        }
    }

    /// Begins a transaction that reads one snapshot and waits for no writer.
    pub fn begin_read(self) -> &'static str {
        match self {
            Self::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Self::Sqlite => "BEGIN",
        }
    }

    /// Begins a transaction, takes the one write lock and selects the head. PostgreSQL itself takes
    /// the lock away from a node that freezes while it holds it.
    pub fn begin_write(self) -> &'static str {
        match self {
            Self::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; \
                 SET LOCAL idle_in_transaction_session_timeout = '3s'; \
                 SET LOCAL statement_timeout = '4s'; \
                 SELECT sequence, token FROM head FOR UPDATE"
            }
            Self::Sqlite => "BEGIN IMMEDIATE; SELECT sequence, token FROM head",
        }
    }
}
