//! Finding out whether a database that has refused writes takes them again.

use sqlx::AssertSqlSafe;

use super::{Connection, StoreError};

impl Connection {
    /// Commits a large row of `changes`, which every write adds to, and its removal. Nothing is left
    /// of it, but it needs room and rights as a write does.
    pub async fn probe_writes(&mut self) -> Result<(), StoreError> {
        self.select_head(self.engine.begin_write()).await?;
        let filler = self.engine.filler();
        let probe = format!(
            "INSERT INTO changes (sequence, token, time_ms, actor, action, target, forced, keys) \
             VALUES (-1, '', 0, '', '', '', false, {filler}); \
             DELETE FROM changes WHERE sequence = -1; COMMIT"
        );
        self.execute(AssertSqlSafe(probe)).await
    }
}
