//! Reading the audit trail.

use jiff::Timestamp;

use super::{Connection, StoreError};

/// A change as it was recorded.
pub struct AuditEntry {
    pub sequence: i64,
    pub time: Timestamp,
    pub actor: String,
    pub action: String,
    pub target: String,
    pub forced: bool,
}

impl Connection {
    /// The changes that follow a sequence number, up to another.
    pub async fn audit_trail(
        &mut self,
        after: i64,
        through: i64,
    ) -> Result<Vec<AuditEntry>, StoreError> {
        let sql = "SELECT sequence, time_ms, actor, action, target, forced FROM changes \
                   WHERE sequence > $1 AND sequence <= $2 ORDER BY sequence";
        let mut entries = Vec::new();
        self.run(self.engine.begin_read()).await?;
        self.each_row(sql, &[after, through], |(sequence, time, actor, action, target, forced)| {
            let time = Timestamp::from_millisecond(time).map_err(StoreError::corrupt)?;
            entries.push(AuditEntry { sequence, time, actor, action, target, forced });
            Ok(())
        })
        .await?;
        self.run("COMMIT").await.map(|()| entries)
    }
}
