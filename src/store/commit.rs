use std::{collections::BTreeMap, sync::Arc};

use eventry_core::{State, decide::Change};

use super::{Connection, Snapshot, StoreError, bulk::Bulk, rows::Rows};

impl Connection {
    /// Takes the write lock, and gives the state that the next commit builds on.
    pub async fn lock(&mut self, known: Arc<Snapshot>) -> Result<Arc<Snapshot>, StoreError> {
        let head = self.select_head(self.engine.begin_write()).await?;
        self.advance(known, head).await
    }

    pub async fn unlock(&mut self) -> Result<(), StoreError> {
        self.run("ROLLBACK").await
    }

    /// Makes every node refuse callers that it does not know, for good, whatever it is started with.
    pub async fn close_registry(&mut self) -> Result<(), StoreError> {
        if self.head().await?.is_closed {
            return Ok(());
        }
        self.run("UPDATE head SET closed = true").await
    }

    /// Stores the changes that lead from the locked state to `after`, and releases the lock.
    pub async fn commit(
        &mut self,
        before: &State,
        after: &Snapshot,
        changes: &[Change],
    ) -> Result<(), StoreError> {
        let mut rows = Rows::default();
        let mut last_written = BTreeMap::new();
        for change in changes {
            rows.log(change, &after.token);
            rows.enqueue(change);
            last_written.extend(change.keys.iter().map(|key| (key, change.sequence)));
        }
        for (key, sequence) in last_written {
            rows.replace(key, before, &after.state, sequence);
        }
        // The values are the node's own number and UUID.
        let (sequence, token) = (after.state.sequence, &after.token);
        let closed = after.state.api_keys.is_registry_closed();
        let ending = format!(
            "UPDATE head SET sequence = {sequence}, token = '{token}', closed = {closed}; COMMIT"
        );
        Bulk::run_all(rows.into_statements(), Some(ending), self).await
    }
}
