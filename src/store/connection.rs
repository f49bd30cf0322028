//! One interface over the two drivers, with a time limit on every query.

use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection as _, Executor, FromRow, PgConnection, Row,
    SqlSafeStr, SqliteConnection, postgres::PgRow, sqlite::SqliteRow,
};
use tokio::time::timeout;

use super::{Database, Head, StoreError, engine::Engine, url::DriverOptions, value::SqlValue};

/// The driver sets no keepalive, so without this a silent connection would hang for good.
const QUERY_TIMEOUT: Duration = Duration::from_millis(4500);

/// One connection. After any error, drop it: that rolls back whatever it had begun.
pub struct Connection {
    pub(super) driver: Driver,
    pub(super) engine: Engine,
}

pub(super) enum Driver {
    Postgres(PgConnection),
    Sqlite(SqliteConnection),
}

/// What a row of either driver can be read as.
pub(super) trait AnyRow:
    for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin
{
}

impl<R: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin> AnyRow for R {}

/// Expands the body once for each driver, since their types differ.
macro_rules! with_driver {
    ($connection:expr, |$driver:ident| $body:expr) => {
        match $connection {
            Driver::Postgres($driver) => $body,
            Driver::Sqlite($driver) => $body,
        }
    };
}
pub(super) use with_driver;

impl Connection {
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        let driver = match &*database.options {
            DriverOptions::Postgres { options, connect_timeout } => {
                let connected =
                    timeout(connect_timeout.unwrap_or(QUERY_TIMEOUT), options.connect());
                Driver::Postgres(connected.await.map_err(|_| StoreError::Timeout)??)
            }
            DriverOptions::Sqlite(options) => {
                Driver::Sqlite(with_timeout(options.connect()).await?)
            }
        };
        Ok(Self { driver, engine: database.engine() })
    }

    /// Ends the connection in good order.
    pub async fn close(self) -> Result<(), StoreError> {
        with_driver!(self.driver, |driver| with_timeout(driver.close()).await)
    }

    /// Reads the head. It fails on a standby, which may lack acknowledged writes.
    pub async fn head(&mut self) -> Result<Head, StoreError> {
        self.select_head(self.engine.select_head()).await
    }

    /// Fails on a standby. A read that selects the head has this check already.
    pub(super) async fn require_primary(&mut self) -> Result<(), StoreError> {
        let is_standby = self.engine == Engine::Postgres
            && self.fetch_all::<(bool,)>("SELECT pg_is_in_recovery()", &[]).await? == [(true,)];
        if is_standby { Err(StoreError::Standby) } else { Ok(()) }
    }

    /// Runs SQL that ends by selecting the head. With no parameters it takes one round trip,
    /// however many statements it has.
    pub(super) async fn select_head(&mut self, sql: &'static str) -> Result<Head, StoreError> {
        with_driver!(&mut self.driver, |driver| {
            let rows = with_timeout(driver.fetch_all(sqlx::raw_sql(sql))).await?;
            let row = rows.last().ok_or_else(|| StoreError::corrupt("the table head is empty"))?;
            if row.try_get::<bool, _>(2)? {
                return Err(StoreError::Standby);
            }
            let required = row.try_get("required_migration")?;
            if required > 0 && !self.engine.migrator().version_exists(required) {
                return Err(StoreError::TooOld { required });
            }
            Ok(Head {
                sequence: row.try_get(0)?,
                token: row.try_get(1)?,
                is_closed: row.try_get("closed")?,
            })
        })
    }

    pub(super) async fn execute(&mut self, sql: impl SqlSafeStr) -> Result<(), StoreError> {
        with_driver!(&mut self.driver, |driver| {
            with_timeout(driver.execute(sqlx::raw_sql(sql))).await.map(drop)
        })
    }

    /// Runs a statement with parameters, and returns its rows.
    pub(super) async fn fetch_all<R: AnyRow>(
        &mut self,
        sql: impl SqlSafeStr,
        values: &[SqlValue],
    ) -> Result<Vec<R>, StoreError> {
        with_driver!(&mut self.driver, |driver| {
            let query = values.iter().fold(sqlx::query_as(sql), |query, value| match value {
                SqlValue::Integer(number) => query.bind(number),
                SqlValue::Flag(flag) => query.bind(flag),
                SqlValue::Text(text) => query.bind(text.as_deref()),
            });
            with_timeout(query.fetch_all(driver)).await
        })
    }

    /// Streams the rows of a query whose one parameter is a sequence number. The number goes into
    /// the text, which saves a round trip.
    pub(super) async fn for_each_row<R: AnyRow>(
        &mut self,
        sql: &'static str,
        sequence: i64,
        mut on_row: impl FnMut(R) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let sql = AssertSqlSafe(sql.replace("$1", &sequence.to_string()));
        with_driver!(&mut self.driver, |driver| {
            let mut rows = driver.fetch(sqlx::raw_sql(sql));
            while let Some(row) = with_timeout(rows.try_next()).await? {
                on_row(R::from_row(&row)?)?;
            }
            Ok(())
        })
    }
}

pub(super) async fn with_timeout<T>(
    query: impl Future<Output = sqlx::Result<T>>,
) -> Result<T, StoreError> {
    Ok(timeout(QUERY_TIMEOUT, query).await.map_err(|_| StoreError::Timeout)??)
}
