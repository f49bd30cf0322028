//! Reading the audit trail.

use sqlx::FromRow;

use super::{Database, StoreError, shared_connection::SharedConnection, value::SqlValue};

/// A change as it was recorded.
#[derive(FromRow)]
pub struct AuditEntry {
    pub sequence: i64,
    pub time_ms: i64,
    pub actor: String,
    pub action: String,
    pub target: String,
    pub forced: bool,
}

pub struct AuditTrail(SharedConnection);

impl AuditTrail {
    pub fn new(database: Database) -> Self {
        Self(SharedConnection::new(database))
    }

    /// The changes that follow a sequence number, up to another.
    pub async fn between(&self, after: i64, through: i64) -> Result<Vec<AuditEntry>, StoreError> {
        let sql = "SELECT sequence, time_ms, actor, action, target, forced FROM changes \
                   WHERE sequence > $1 AND sequence <= $2 ORDER BY sequence";
        self.0.read(sql, [after, through].map(SqlValue::Integer)).await
    }
}
