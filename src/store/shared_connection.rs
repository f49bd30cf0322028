use sqlx::SqlSafeStr;
use tokio::sync::Mutex;

use super::{
    Connection, Database, StoreError, bulk::BulkStatement, connection::AnyRow, engine::Engine,
    value::SqlValue,
};

/// One connection that many tasks use in turn, each for one short transaction.
pub(super) struct SharedConnection {
    database: Database,
    /// Taken out while in use, so that a fault or a cancelled task drops it.
    idle: Mutex<Option<Connection>>,
}

impl SharedConnection {
    pub fn new(database: Database) -> Self {
        Self { database, idle: Mutex::default() }
    }

    pub fn engine(&self) -> Engine {
        self.database.engine()
    }

    pub async fn read<R: AnyRow>(
        &self,
        sql: impl SqlSafeStr,
        values: impl AsRef<[SqlValue]>,
    ) -> Result<Vec<R>, StoreError> {
        self.transact(self.engine().begin_read(), async |connection| {
            connection.require_primary().await?;
            connection.fetch_all(sql, values.as_ref()).await
        })
        .await
    }

    pub async fn write<R: AnyRow>(
        &self,
        sql: impl SqlSafeStr,
        values: impl AsRef<[SqlValue]>,
    ) -> Result<Vec<R>, StoreError> {
        let begin = self.engine().begin_outbox_write();
        self.transact(begin, async |connection| connection.fetch_all(sql, values.as_ref()).await)
            .await
    }

    pub async fn write_bulk(&self, statement: BulkStatement) -> Result<(), StoreError> {
        self.transact(self.engine().begin_outbox_write(), async |connection| {
            connection.execute_bulk(&[statement]).await
        })
        .await
    }

    async fn transact<T>(
        &self,
        begin: &'static str,
        work: impl AsyncFnOnce(&mut Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut idle = self.idle.lock().await;
        // A connection that was cut while idle is no fault, so a fresh one gets a try at once.
        let mut connection = if let Some(mut kept) = idle.take()
            && kept.execute(begin).await.is_ok()
        {
            kept
        } else {
            let mut fresh = Connection::open(&self.database).await?;
            fresh.execute(begin).await?;
            fresh
        };
        let outcome = work(&mut connection).await?;
        connection.execute("COMMIT").await?;
        *idle = Some(connection);
        Ok(outcome)
    }
}
