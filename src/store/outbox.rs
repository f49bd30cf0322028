//! A dispatcher's queries on the outbox. All times are the database's, since nodes' clocks differ.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use sqlx::{AssertSqlSafe, FromRow};

use super::{
    Database, DeliveryStatus, StoreError, bulk::BulkStatement, shared_connection::SharedConnection,
    value::SqlValue,
};

/// How many rows one statement deletes. With more, it could time out.
const PRUNE_ROWS: usize = 5000;

/// The table `outbox` of a database.
pub struct Outbox {
    pub(super) connection: SharedConnection,
    counters: Counters,
}

#[derive(Default)]
struct Counters {
    delivered: AtomicU64,
    retried: AtomicU64,
    dead_lettered: AtomicU64,
}

/// A row of the outbox that a dispatcher has claimed.
#[derive(FromRow)]
pub struct Message {
    id: i64,
    pub event_id: String,
    pub event_type: String,
    pub subject: String,
    pub event: String,
    /// How many attempts to deliver it have failed.
    pub attempts: i64,
}

/// What becomes of a claimed row.
pub enum DeliveryOutcome {
    Delivered {
        message_id: String,
    },
    Retry {
        error: String,
        after: Duration,
    },
    DeadLetter {
        error: String,
    },
    /// It was not tried, and keeps its place in the queue.
    Released,
}

impl Outbox {
    /// The table's definition on PostgreSQL, for a service that keeps an outbox of its own.
    pub const TABLE: &str = include_str!("../../migrations/postgres/0002_outbox.sql");

    /// Connects on first use, and again after a fault.
    pub fn new(database: Database) -> Self {
        Self { connection: SharedConnection::new(database), counters: Counters::default() }
    }

    /// The delivery attempts that this process has made, by how they ended.
    pub fn delivery_counts(&self) -> [(&'static str, u64); 3] {
        let Counters { delivered, retried, dead_lettered } = &self.counters;
        let counters =
            [("delivered", delivered), ("retry", retried), ("dead_letter", dead_lettered)];
        counters.map(|(outcome, counter)| (outcome, counter.load(Ordering::Relaxed)))
    }

    /// How long until an unclaimed row of the queue is due, if it has any. It takes no lock.
    pub async fn next_due(&self, queue: &str) -> Result<Option<Duration>, StoreError> {
        let now = self.connection.engine().now();
        let sql = format!(
            "SELECT due_at_ms - {now} FROM outbox \
             WHERE queue = $1 AND status = 'pending' AND leased_until_ms <= {now} \
             ORDER BY due_at_ms LIMIT 1"
        );
        let rows =
            self.connection.read::<(i64,)>(AssertSqlSafe(sql), [SqlValue::text(queue)]).await?;
        Ok(rows.first().map(|(wait,)| Duration::from_millis((*wait).try_into().unwrap_or(0))))
    }

    /// Takes due rows, oldest first. No one else gets them until the lease is over.
    pub async fn claim(
        &self,
        queue: &str,
        limit: usize,
        lease: Duration,
    ) -> Result<Vec<Message>, StoreError> {
        let engine = self.connection.engine();
        let (now, skip_locked, lease) = (engine.now(), engine.skip_locked(), lease.as_millis());
        let sql = format!(
            "WITH due AS MATERIALIZED (SELECT id FROM outbox \
               WHERE queue = $1 AND status = 'pending' AND due_at_ms <= {now} \
                 AND leased_until_ms <= {now} \
               ORDER BY due_at_ms, id LIMIT {limit} {skip_locked}) \
             UPDATE outbox SET leased_until_ms = {now} + {lease} WHERE id IN (SELECT id FROM due) \
             RETURNING id, event_id, event_type, subject, event, attempts"
        );
        let mut claimed: Vec<Message> =
            self.connection.write(AssertSqlSafe(sql), [SqlValue::text(queue)]).await?;
        claimed.sort_by_key(|message| message.id);
        Ok(claimed)
    }

    /// Records what became of claimed rows, and ends their lease.
    pub async fn record_outcomes(
        &self,
        outcomes: impl IntoIterator<Item = (&Message, DeliveryOutcome)>,
    ) -> Result<(), StoreError> {
        let template = format!(
            "UPDATE outbox SET status = outcome.column2, attempts = attempts + outcome.column3, \
               due_at_ms = CASE outcome.column3 WHEN 0 THEN due_at_ms ELSE {} + outcome.column4 END, \
               leased_until_ms = 0, message_id = outcome.column5, \
               last_error = coalesce(outcome.column6, last_error) \
             FROM ({{}}) AS outcome WHERE id = outcome.column1 AND status <> 'delivered'",
            self.connection.engine().now()
        );
        let mut update = BulkStatement::new("outbox", template);
        let Counters { delivered, retried, dead_lettered } = &self.counters;
        for (message, outcome) in outcomes {
            let (status, counter, wait, message_id, error) = match outcome {
                DeliveryOutcome::Delivered { message_id } => {
                    (DeliveryStatus::Delivered, Some(delivered), 0, Some(message_id), None)
                }
                DeliveryOutcome::Retry { error, after } => (
                    DeliveryStatus::Pending,
                    Some(retried),
                    after.as_millis() as i64,
                    None,
                    Some(error),
                ),
                DeliveryOutcome::DeadLetter { error } => {
                    (DeliveryStatus::DeadLetter, Some(dead_lettered), 0, None, Some(error))
                }
                DeliveryOutcome::Released => (DeliveryStatus::Pending, None, 0, None, None),
            };
            if let Some(counter) = counter {
                counter.fetch_add(1, Ordering::Relaxed);
            }
            update.push([
                SqlValue::integer(message.id),
                SqlValue::text(<&str>::from(status)),
                SqlValue::integer(counter.is_some()),
                SqlValue::integer(wait),
                SqlValue::Text(message_id.map(Into::into)),
                // The error may quote a broker, and PostgreSQL's text cannot hold a NUL.
                SqlValue::Text(error.map(|text| format!("{text:.500}").replace('\0', " ").into())),
            ]);
        }
        self.connection.write_bulk(update).await
    }

    /// Deletes a queue's rows that were delivered longer ago than this.
    pub async fn prune(&self, queue: &str, kept_for: Duration) -> Result<(), StoreError> {
        let (now, age) = (self.connection.engine().now(), kept_for.as_millis());
        let old = format!("queue = $1 AND status = 'delivered' AND due_at_ms <= {now} - {age}");
        self.delete_where(&old, &[SqlValue::text(queue)]).await
    }

    /// Deletes the rows of subscriptions that are gone.
    pub async fn prune_orphans(&self) -> Result<(), StoreError> {
        self.delete_where("queue NOT IN (SELECT queue FROM subscriptions)", &[]).await
    }

    async fn delete_where(&self, condition: &str, values: &[SqlValue]) -> Result<(), StoreError> {
        let sql = format!(
            "WITH old AS MATERIALIZED (SELECT id FROM outbox WHERE {condition} LIMIT {PRUNE_ROWS} {}) \
             DELETE FROM outbox WHERE id IN (SELECT id FROM old) RETURNING id",
            self.connection.engine().skip_locked()
        );
        let delete = || self.connection.write::<(i64,)>(AssertSqlSafe(sql.clone()), values);
        while delete().await?.len() == PRUNE_ROWS {}
        Ok(())
    }
}
