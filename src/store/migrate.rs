//! Bringing a database's tables up to this release, at the start of a node.

use std::time::Duration;

use sqlx::{
    AssertSqlSafe, Connection as _, Executor, FromRow,
    migrate::{Migrate, MigrateError, Migrator},
    raw_sql,
};
use tokio::time::timeout;

use super::{
    Connection, StoreError,
    connection::{Driver, with_driver},
    engine::Engine,
};

/// The limit for all the migrations and the wait for other nodes. Raise it for a slow migration.
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(20);

/// The table of applied migrations. The driver's default one may belong to another application.
const HISTORY: &str = "eventry_migrations";
/// The driver's default table, where 0.1.0 kept its history.
const SHARED_HISTORY: &str = "_sqlx_migrations";

/// What a database is like before any migration.
#[derive(FromRow)]
struct DatabaseInfo {
    encoding: String,
    has_history: bool,
    has_shared_history: bool,
    has_head: bool,
}

impl Connection {
    /// Applies the pending migrations. With none it only reads, and needs no right to create tables.
    pub async fn migrate(&mut self) -> Result<(), StoreError> {
        let (engine, migrator) = (self.engine, self.engine.migrator());
        let migration = async {
            with_driver!(&mut self.driver, |driver| {
                let mut transaction = driver.begin_with(engine.begin_migration()).await?;
                let driver = &mut *transaction;
                let info = DatabaseInfo::from_row(
                    &driver.fetch_one(raw_sql(DatabaseInfo::query(engine))).await?,
                )?;
                info.require_unicode()?;
                if !info.has_history {
                    driver.ensure_migrations_table(HISTORY).await?;
                    if info.has_head && info.has_shared_history {
                        for version in copy_shared_history(driver, &migrator).await? {
                            let sql =
                                format!("DELETE FROM {SHARED_HISTORY} WHERE version = {version}");
                            driver.execute(raw_sql(AssertSqlSafe(sql))).await?;
                        }
                    }
                }
                apply_pending(driver, &migrator).await?;
                Ok(transaction.commit().await?)
            })
        };
        timeout(MIGRATION_TIMEOUT, migration).await.map_err(|_| StoreError::Timeout)?
    }
}

impl DatabaseInfo {
    fn query(engine: Engine) -> AssertSqlSafe<String> {
        let encoding = match engine {
            Engine::Postgres => "current_setting('server_encoding')",
            // Each of SQLite's encodings holds any text.
            Engine::Sqlite => "'UTF8'",
        };
        let [history, shared_history, head] =
            [HISTORY, SHARED_HISTORY, "head"].map(|table| match engine {
                Engine::Postgres => format!("to_regclass('{table}') IS NOT NULL"),
                Engine::Sqlite => format!("'{table}' IN (SELECT name FROM sqlite_master)"),
            });
        AssertSqlSafe(format!(
            "SELECT {encoding} AS encoding, {history} AS has_history, \
             {shared_history} AS has_shared_history, {head} AS has_head"
        ))
    }

    /// `SQL_ASCII` converts nothing, so it gives UTF-8 back as it came.
    fn require_unicode(&self) -> Result<(), StoreError> {
        match &*self.encoding {
            "UTF8" | "SQL_ASCII" => Ok(()),
            other => Err(StoreError::Encoding(other.to_owned())),
        }
    }
}

/// Copies the rows that are Eventry's, which their checksums tell, and returns their versions.
async fn copy_shared_history(
    connection: &mut impl Migrate,
    migrator: &Migrator,
) -> Result<Vec<i64>, MigrateError> {
    let shared = connection.list_applied_migrations(SHARED_HISTORY).await?;
    let mut copied = Vec::new();
    for migration in migrator.iter() {
        if shared.iter().any(|row| row.checksum == migration.checksum) {
            connection.skip(HISTORY, migration).await?;
            copied.push(migration.version);
        }
    }
    Ok(copied)
}

/// A later release's migrations are no obstacle: `head.required_migration` says if one is.
async fn apply_pending(
    connection: &mut impl Migrate,
    migrator: &Migrator,
) -> Result<(), MigrateError> {
    let applied = connection.list_applied_migrations(HISTORY).await?;
    for migration in migrator.iter() {
        match applied.iter().find(|row| row.version == migration.version) {
            Some(row) if row.checksum == migration.checksum => {}
            Some(row) => return Err(MigrateError::VersionMismatch(row.version)),
            None => {
                connection.apply(HISTORY, migration).await?;
            }
        }
    }
    Ok(())
}
