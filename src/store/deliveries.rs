//! An admin's queries on the outbox: listing deliveries, and replaying dead letters.

use sqlx::{AssertSqlSafe, FromRow};

use super::{DeliveryStatus, Outbox, StoreError, value::SqlValue};

/// A row of the outbox, with what has become of its event.
#[derive(FromRow)]
pub struct Delivery {
    pub event_id: String,
    pub event: String,
    pub attempts: i64,
    pub due_at_ms: i64,
    pub message_id: Option<String>,
    pub last_error: Option<String>,
}

impl Outbox {
    /// A page of a queue's rows in one status, oldest first, and how many there are in all.
    pub async fn deliveries(
        &self,
        queue: &str,
        status: DeliveryStatus,
        offset: usize,
        limit: usize,
    ) -> Result<(Vec<Delivery>, usize), StoreError> {
        let values = [SqlValue::text(queue), SqlValue::text(<&str>::from(status))];
        let count = "SELECT count(*) FROM outbox WHERE queue = $1 AND status = $2";
        let total = self.connection.read::<(i64,)>(count, values.clone()).await?[0].0 as usize;
        let page = format!(
            "SELECT event_id, event, attempts, due_at_ms, message_id, last_error FROM outbox \
             WHERE queue = $1 AND status = $2 ORDER BY due_at_ms, id LIMIT {} OFFSET {}",
            limit.min(total),
            offset.min(total)
        );
        Ok((self.connection.read(AssertSqlSafe(page), values).await?, total))
    }

    /// Gives a queue's dead letters, or one of them, a fresh set of attempts. Returns how many.
    pub async fn replay(&self, queue: &str, event_id: Option<&str>) -> Result<usize, StoreError> {
        let sql = format!(
            "UPDATE outbox SET status = 'pending', attempts = 0, due_at_ms = {} \
             WHERE queue = $1 AND status = 'dead_letter' AND event_id = coalesce($2, event_id) \
             RETURNING id",
            self.connection.engine().now()
        );
        let values = [SqlValue::text(queue), SqlValue::Text(event_id.map(Into::into))];
        Ok(self.connection.write::<(i64,)>(AssertSqlSafe(sql), values).await?.len())
    }
}
