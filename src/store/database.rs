use std::{fmt, str::FromStr, sync::Arc};

use sqlx::{ConnectOptions, migrate::Migrator, sqlite::SqliteConnectOptions};
use uuid::Uuid;

use super::url::{self, InvalidUrl, Options};

/// Where the registry is stored.
#[derive(Clone)]
pub struct Database {
    pub(super) options: Arc<Options>,
}

impl Database {
    /// The file `eventry.db` in the working directory.
    pub fn embedded() -> Self {
        "sqlite://eventry.db".parse().expect("a valid URL")
    }

    /// A new and empty one, which is gone when its last connection is.
    pub fn in_memory() -> Self {
        // With this file system, the connections of a process share a name that starts with a slash.
        let options = SqliteConnectOptions::new()
            .vfs("memdb")
            .filename(format!("/{}", Uuid::new_v4()))
            .create_if_missing(true)
            .disable_statement_logging();
        Self { options: Arc::new(Options::Sqlite(options)) }
    }

    pub(super) fn engine(&self) -> Engine {
        match *self.options {
            Options::Postgres { .. } => Engine::Postgres,
            Options::Sqlite(_) => Engine::Sqlite,
        }
    }
}

impl FromStr for Database {
    type Err = InvalidUrl;

    fn from_str(url: &str) -> Result<Self, InvalidUrl> {
        Ok(Self { options: Arc::new(url::parse(url.trim())?) })
    }
}

/// The URL without its credentials and options.
impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.options {
            Options::Postgres { options, .. } => {
                let name = options.get_database().unwrap_or_default();
                write!(f, "postgres://{}:{}/{name}", options.get_host(), options.get_port())
            }
            Options::Sqlite(options) => write!(f, "sqlite://{}", options.get_filename().display()),
        }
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

    /// Begins a transaction that nodes starting together take in turn. One that freezes in it
    /// loses its turn.
    pub fn begin_migration(self) -> &'static str {
        match self {
            Self::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL client_min_messages = warning; \
                 SET LOCAL idle_in_transaction_session_timeout = '5s'; \
                 SELECT pg_advisory_xact_lock(hashtext('eventry migrations'))::text"
            }
            Self::Sqlite => "BEGIN IMMEDIATE",
        }
    }

    /// Begins a transaction on the outbox alone. A crash that undoes it only delivers an event
    /// again, so it waits for no disk. The table's size swings faster than its statistics follow,
    /// so the planner is kept to the indexes.
    pub fn begin_outbox_write(self) -> &'static str {
        match self {
            Self::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = off; \
                 SET LOCAL idle_in_transaction_session_timeout = '3s'; \
                 SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; \
                 SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; \
                 SET LOCAL jit = off"
            }
            Self::Sqlite => "BEGIN IMMEDIATE",
        }
    }

    /// Ends a query that is to lock its rows and pass over those that others have locked.
    pub fn skip_locked(self) -> &'static str {
        match self {
            Self::Postgres => "FOR UPDATE SKIP LOCKED",
            Self::Sqlite => "",
        }
    }

    /// The database's time, in milliseconds.
    pub fn now(self) -> &'static str {
        match self {
            Self::Postgres => "(date_part('epoch', now()) * 1000)::bigint",
            Self::Sqlite => "CAST(unixepoch('subsec') * 1000 AS integer)",
        }
    }

    /// Selects the head, and whether the server is a standby. Behind a pooler or a failover address
    /// each statement can reach another server, so one statement asks both.
    pub fn select_head(self) -> &'static str {
        match self {
            Self::Postgres => {
                "SELECT sequence, token, pg_is_in_recovery(), required_migration, closed FROM head"
            }
            Self::Sqlite => "SELECT sequence, token, false, required_migration, closed FROM head",
        }
    }

    /// A text of 256 kB that does not compress much, so that storing it takes new pages.
    pub fn filler(self) -> &'static str {
        match self {
            Self::Postgres => {
                "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 8192) n)"
            }
            Self::Sqlite => "hex(randomblob(131072))",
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
    /// the lock away from a node that freezes while it holds it. If that happens in the middle of
    /// a long answer, PostgreSQL is blocked in sending, and only the TCP timeout ends that.
    pub fn begin_write(self) -> &'static str {
        match self {
            Self::Postgres => {
                "BEGIN ISOLATION LEVEL READ COMMITTED; \
                 SET LOCAL idle_in_transaction_session_timeout = '3s'; \
                 SET LOCAL statement_timeout = '4s'; \
                 SET LOCAL tcp_user_timeout = '3s'; \
                 SELECT sequence, token, false, required_migration, closed FROM head FOR UPDATE"
            }
            Self::Sqlite => {
                "BEGIN IMMEDIATE; SELECT sequence, token, false, required_migration, closed FROM head"
            }
        }
    }
}
