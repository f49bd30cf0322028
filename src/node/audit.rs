//! The audit trail is the one thing that is read from the database and not from memory.

use tokio::sync::Mutex;

use super::{Node, NodeError};
use crate::store::{AuditEntry, Connection, Database, StoreError};

pub(super) struct Audit {
    database: Database,
    /// Readers take turns, so that they hold at most one connection between them.
    turn: Mutex<()>,
}

impl Audit {
    pub fn new(database: Database) -> Self {
        Self { database, turn: Mutex::default() }
    }
}

impl Node {
    /// The changes that follow a sequence number, up to another.
    pub async fn audit_trail(
        &self,
        after: i64,
        through: i64,
    ) -> Result<Vec<AuditEntry>, NodeError> {
        if after >= through {
            return Ok(Vec::new());
        }
        let _turn = self.audit.turn.lock().await;
        if self.is_degraded() {
            return Err(NodeError::Unavailable);
        }
        let read = async {
            let mut connection = Connection::open(&self.audit.database).await?;
            let entries = connection.audit_trail(after, through).await?;
            connection.close().await.map(|()| entries)
        };
        read.await.map_err(|cause: StoreError| {
            tracing::warn!(%cause, "cannot read the audit trail");
            NodeError::Unavailable
        })
    }
}
