use std::time::Duration;

use futures_util::TryStreamExt;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection as _, Executor, FromRow, PgConnection, Row,
    SqlSafeStr, SqliteConnection, postgres::PgRow, sqlite::SqliteRow,
};
use tokio::time::timeout;

use super::{Database, Head, StoreError, bulk::Cell, database::Engine, url::Options};

/// The driver sets no keepalive, so without this a silent connection would hang for good.
const PATIENCE: Duration = Duration::from_millis(4500);

/// One connection. After any error, drop it: that rolls back whatever it had begun.
pub struct Connection {
    pub(super) raw: Raw,
    pub(super) engine: Engine,
}

pub(super) enum Raw {
    Postgres(PgConnection),
    Sqlite(SqliteConnection),
}

/// What a row of either driver can be read as.
pub(super) trait AnyRow:
    for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin
{
}

impl<R: for<'r> FromRow<'r, PgRow> + for<'r> FromRow<'r, SqliteRow> + Send + Unpin> AnyRow for R {}

/// The same code for both drivers, whose types differ.
macro_rules! either {
    ($connection:expr, |$raw:ident| $body:expr) => {
        match $connection {
            Raw::Postgres($raw) => $body,
            Raw::Sqlite($raw) => $body,
        }
    };
}
pub(super) use either;

impl Connection {
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        let raw = match &*database.options {
            Options::Postgres { options, connect_timeout } => {
                let connected = timeout(connect_timeout.unwrap_or(PATIENCE), options.connect());
                Raw::Postgres(connected.await.map_err(|_| StoreError::Timeout)??)
            }
            Options::Sqlite(options) => Raw::Sqlite(in_time(options.connect()).await?),
        };
        Ok(Self { raw, engine: database.engine() })
    }

    /// Ends the connection in good order.
    pub async fn close(self) -> Result<(), StoreError> {
        either!(self.raw, |raw| in_time(raw.close()).await)
    }

    /// A standby may lack acknowledged writes, so its head is an error.
    pub async fn head(&mut self) -> Result<Head, StoreError> {
        self.select_head(self.engine.select_head()).await
    }

    /// For reads that do without the head.
    pub(super) async fn require_primary(&mut self) -> Result<(), StoreError> {
        let is_standby = self.engine == Engine::Postgres
            && self.rows::<(bool,)>("SELECT pg_is_in_recovery()", &[]).await? == [(true,)];
        if is_standby { Err(StoreError::Standby) } else { Ok(()) }
    }

    /// Sent as plain text, which is one round trip however many statements it has.
    pub(super) async fn select_head(&mut self, sql: &'static str) -> Result<Head, StoreError> {
        either!(&mut self.raw, |raw| {
            let rows = in_time(raw.fetch_all(sqlx::raw_sql(sql))).await?;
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

    pub(super) async fn run(&mut self, sql: impl SqlSafeStr) -> Result<(), StoreError> {
        either!(&mut self.raw, |raw| in_time(raw.execute(sqlx::raw_sql(sql))).await.map(drop))
    }

    /// Runs a statement with parameters, and gives the rows that it returns.
    pub(super) async fn rows<R: AnyRow>(
        &mut self,
        sql: impl SqlSafeStr,
        cells: &[Cell],
    ) -> Result<Vec<R>, StoreError> {
        either!(&mut self.raw, |raw| {
            let query = cells.iter().fold(sqlx::query_as(sql), |query, cell| match cell {
                Cell::Integer(number) => query.bind(number),
                Cell::Flag(flag) => query.bind(flag),
                Cell::Text(text) => query.bind(text.as_deref()),
                Cell::Secret(text) => query.bind(&**text),
            });
            in_time(query.fetch_all(raw)).await
        })
    }

    /// Streams the rows of a query whose one parameter is a sequence number. That goes into its
    /// text, which saves a round trip.
    pub(super) async fn each_row<R: AnyRow>(
        &mut self,
        sql: &'static str,
        sequence: i64,
        mut take: impl FnMut(R) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let sql = AssertSqlSafe(sql.replace("$1", &sequence.to_string()));
        either!(&mut self.raw, |raw| {
            let mut rows = raw.fetch(sqlx::raw_sql(sql));
            while let Some(row) = in_time(rows.try_next()).await? {
                take(R::from_row(&row)?)?;
            }
            Ok(())
        })
    }
}

async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> Result<T, StoreError> {
    Ok(timeout(PATIENCE, query).await.map_err(|_| StoreError::Timeout)??)
}
