use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::{
    AnyConnection, ConnectOptions, Connection as _, Executor, FromRow, Row, SqlSafeStr,
    any::{AnyArguments, AnyRow},
};

use super::{Database, Head, StoreError, database::Engine};

/// The driver sets no keepalive, so without this a silent connection would hang for good.
const PATIENCE: Duration = Duration::from_millis(4500);

/// One connection. After any error, drop it: that rolls back whatever it had begun.
pub struct Connection {
    raw: AnyConnection,
    pub(super) engine: Engine,
}

impl Connection {
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        let raw = in_time(database.options.connect()).await?;
        let mut connection = Self { raw, engine: database.engine };
        if let Some(setup) = database.engine.session_setup() {
            connection.run(setup).await?;
        }
        Ok(connection)
    }

    pub async fn migrate(&mut self) -> Result<(), StoreError> {
        let mut migrator = self.engine.migrator();
        // Its own lock belongs to the session, which a pooler may hand to someone else.
        migrator.set_locking(false);
        let mut transaction = self.raw.begin_with(self.engine.begin_migration()).await?;
        migrator.run_direct(None, &mut *transaction, false).await?;
        Ok(transaction.commit().await?)
    }

    /// Ends the connection in good order, which lets SQLite fold its log into the one file.
    pub async fn close(self) -> Result<(), StoreError> {
        in_time(self.raw.close()).await
    }

    pub async fn head(&mut self) -> Result<Head, StoreError> {
        self.select_head("SELECT sequence, token FROM head").await
    }

    /// Sent as plain text, which is one round trip however many statements it has.
    pub(super) async fn select_head(&mut self, sql: &'static str) -> Result<Head, StoreError> {
        let rows = in_time(self.raw.fetch_all(sqlx::raw_sql(sql))).await?;
        let row = rows.first().ok_or_else(|| StoreError::corrupt("the table head is empty"))?;
        Ok(Head { sequence: row.try_get(0)?, token: row.try_get(1)? })
    }

    pub(super) async fn run(&mut self, sql: impl SqlSafeStr) -> Result<(), StoreError> {
        in_time(self.raw.execute(sqlx::raw_sql(sql))).await.map(drop)
    }

    pub(super) async fn run_with(
        &mut self,
        sql: impl SqlSafeStr,
        arguments: AnyArguments,
    ) -> Result<(), StoreError> {
        in_time(self.raw.execute(sqlx::query_with(sql, arguments))).await.map(drop)
    }

    /// Streams the rows of a query whose one parameter is a sequence number.
    pub(super) async fn each_row<R>(
        &mut self,
        sql: &'static str,
        sequence: i64,
        mut take: impl FnMut(R) -> Result<(), StoreError>,
    ) -> Result<(), StoreError>
    where
        R: for<'r> FromRow<'r, AnyRow>,
    {
        let mut rows = self.raw.fetch(sqlx::query(sql).bind(sequence));
        while let Some(row) = in_time(rows.try_next()).await? {
            take(R::from_row(&row)?)?;
        }
        Ok(())
    }
}

async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> Result<T, StoreError> {
    Ok(tokio::time::timeout(PATIENCE, query).await.map_err(|_| StoreError::Timeout)??)
}
