//! All the SQL: load, commit, read changes. Each query is written once for PostgreSQL and SQLite;
//! only locking and the migrations differ.

mod audit;
mod bulk;
mod commit;
mod connection;
mod database;
mod deliveries;
mod error;
mod file;
mod lenient;
mod load;
mod migrate;
mod outbox;
mod probe;
mod rows;
mod schema_text;
mod shared;
mod url;

use eventry_core::State;

pub use audit::{AuditEntry, AuditTrail};
pub use connection::Connection;
pub use database::Database;
pub use deliveries::{Delivery, Status};
pub use error::StoreError;
pub use file::SqliteFile;
pub use outbox::{DeliveryOutcome, Message, Outbox};

/// The state as of one commit.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub state: State,
    /// The random mark of that commit.
    pub token: String,
}

/// Where the database stands.
#[derive(Debug)]
pub struct Head {
    pub sequence: i64,
    pub token: String,
    /// It can turn true without a change of the sequence.
    pub is_closed: bool,
}

impl Snapshot {
    /// A state that is about to be committed.
    pub fn new(state: State) -> Self {
        Self { state, token: uuid::Uuid::new_v4().to_string() }
    }

    pub fn is_at(&self, head: &Head) -> bool {
        self.state.sequence == head.sequence
            && self.token == head.token
            && self.state.api_keys.is_registry_closed() >= head.is_closed
    }
}
