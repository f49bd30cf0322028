//! The events that each consumer has handled.

use sqlx::PgTransaction;
use uuid::Uuid;

/// The key leaves out the version, so that the same event in another version is a duplicate.
pub const TABLE: &str = "CREATE TABLE IF NOT EXISTS inbox (
    consumer_name text,
    event_id uuid,
    handled_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (consumer_name, event_id)
)";

/// Notes the event, and says whether it is new. If another instance is at work on it, this waits
/// for that one's commit or rollback.
pub async fn insert(
    transaction: &mut PgTransaction<'_>,
    consumer: &str,
    event_id: Uuid,
) -> sqlx::Result<bool> {
    let insert = sqlx::query("INSERT INTO inbox VALUES ($1, $2::uuid) ON CONFLICT DO NOTHING");
    let done = insert.bind(consumer).bind(event_id.to_string()).execute(&mut **transaction).await?;
    Ok(done.rows_affected() == 1)
}
