//! The SQL that differs between PostgreSQL and SQLite.

use sqlx::migrate::Migrator;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Engine {
    Postgres,
    Sqlite,
}

impl Engine {
    pub fn migrator(self) -> Migrator {
        match self {
            Self::Postgres => sqlx::migrate!("migrations/postgres"),
            Self::Sqlite => sqlx::migrate!("migrations/sqlite"),
        }
    }

    /// Begins a transaction that nodes starting together take in turn. PostgreSQL ends the
    /// transaction of a node that freezes in it.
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

    /// The clause that makes a query lock its rows, and skip those that others have locked.
    pub fn skip_locked(self) -> &'static str {
        match self {
            Self::Postgres => "FOR UPDATE SKIP LOCKED",
            Self::Sqlite => "",
        }
    }

    /// An expression for the database's time, in milliseconds.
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

    /// An expression for 256 kB of text that hardly compresses, so that storing it takes new pages.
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
