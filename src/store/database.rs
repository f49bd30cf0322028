use std::{fmt, str::FromStr, sync::Arc, time::Duration};

use sqlx::{
    ConnectOptions,
    migrate::Migrator,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};

/// Where the registry is stored.
#[derive(Clone)]
pub struct Database {
    pub(super) options: Arc<Options>,
}

pub(super) enum Options {
    Postgres(PgConnectOptions),
    Sqlite(SqliteConnectOptions),
}

impl Database {
    /// The file `eventry.db` in the working directory.
    pub fn embedded() -> Self {
        "sqlite://eventry.db".parse().expect("a valid URL")
    }

    pub(super) fn engine(&self) -> Engine {
        match *self.options {
            Options::Postgres(_) => Engine::Postgres,
            Options::Sqlite(_) => Engine::Sqlite,
        }
    }
}

impl FromStr for Database {
    type Err = &'static str;

    /// The errors do not quote the URL, which may hold a password.
    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let (url, malformed) =
            (url.trim(), |_| "it is malformed, or has an option with a wrong value");
        let options = match url.split_once(':') {
            // Nothing that outlasts a transaction, such as a named statement, works behind a pooler.
            Some(("postgres" | "postgresql", _)) => Options::Postgres(
                (PgConnectOptions::from_str(url).map_err(malformed)?)
                    .statement_cache_capacity(0)
                    .extra_float_digits(None)
                    .disable_statement_logging(),
            ),
            Some(("sqlite", rest))
                if rest.contains(":memory:")
                    || rest.contains("mode=memory")
                    || rest.trim_matches('/').is_empty() =>
            {
                return Err("an in-memory database would lose every schema: name a file");
            }
            Some(("sqlite", _)) => Options::Sqlite(
                (SqliteConnectOptions::from_str(url).map_err(malformed)?)
                    .create_if_missing(true)
                    .busy_timeout(Duration::from_secs(4))
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .pragma("secure_delete", "ON")
                    .disable_statement_logging(),
            ),
            _ => return Err("it must start with postgres:// or sqlite://"),
        };
        Ok(Self { options: Arc::new(options) })
    }
}

/// The URL without its credentials and options.
impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.options {
            Options::Postgres(it) => {
                write!(
                    f,
                    "postgres://{}:{}/{}",
                    it.get_host(),
                    it.get_port(),
                    it.get_database().unwrap_or_default()
                )
            }
            Options::Sqlite(it) => write!(f, "sqlite://{}", it.get_filename().display()),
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
                 SELECT sequence, token FROM head FOR UPDATE"
            }
            Self::Sqlite => "BEGIN IMMEDIATE; SELECT sequence, token FROM head",
        }
    }
}
