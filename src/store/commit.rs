//! The write lock, and the commit that releases it.

use std::{collections::BTreeMap, sync::Arc};

use eventry_core::{State, decide::Change};
use sqlx::AssertSqlSafe;

use super::{Connection, Snapshot, StoreError, rows::CommitStatements};

impl Connection {
    /// Takes the write lock, and returns the state that the next commit builds on.
    pub async fn lock(&mut self, known: Arc<Snapshot>) -> Result<Arc<Snapshot>, StoreError> {
        let head = self.select_head(self.engine.begin_write()).await?;
        self.load_up_to(known, head).await
    }

    pub async fn unlock(&mut self) -> Result<(), StoreError> {
        self.execute("ROLLBACK").await
    }

    /// Makes every node refuse callers that it does not know, for good, whatever it is started with.
    pub async fn close_registry(&mut self) -> Result<(), StoreError> {
        if self.head().await?.is_closed {
            return Ok(());
        }
        self.execute("UPDATE head SET closed = true").await
    }

    /// Stores the changes that lead from the locked state to `after`, and releases the lock.
    pub async fn commit(
        &mut self,
        before: &State,
        after: &Snapshot,
        changes: &[Change],
    ) -> Result<(), StoreError> {
        let mut statements = CommitStatements::default();
        let mut last_written = BTreeMap::new();
        for change in changes {
            statements.log(change, &after.token);
            statements.enqueue(change);
            last_written.extend(change.keys.iter().map(|key| (key, change.sequence)));
        }
        for (key, sequence) in last_written {
            statements.replace(key, before, &after.state, sequence);
        }
        self.execute_bulk(&statements.into_ordered()).await?;
        // With no parameters, this shares the commit's round trip. Its values are the node's own.
        let (sequence, token) = (after.state.sequence, &after.token);
        let closed = after.state.api_keys.is_registry_closed();
        let ending = format!(
            "UPDATE head SET sequence = {sequence}, token = '{token}', closed = {closed}; COMMIT"
        );
        self.execute(AssertSqlSafe(ending)).await
    }
}
