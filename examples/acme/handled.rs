//! The ids of the events that a consumer has handled, kept across restarts.

use std::path::Path;

use sqlx::{Result, SqlitePool, query, sqlite::SqliteConnectOptions};

pub struct HandledEvents {
    database: SqlitePool,
    consumer: String,
}

impl HandledEvents {
    pub async fn open(file: &Path, consumer: &str) -> Result<Self> {
        let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
        let database = SqlitePool::connect_with(options).await?;
        query(
            "CREATE TABLE IF NOT EXISTS seen (consumer TEXT, id TEXT, PRIMARY KEY (consumer, id))",
        )
        .execute(&database)
        .await?;
        Ok(Self { database, consumer: consumer.to_lowercase() })
    }

    pub async fn contains(&self, id: &str) -> Result<bool> {
        let select = query("SELECT 1 FROM seen WHERE consumer = ? AND id = ?");
        Ok(select.bind(&self.consumer).bind(id).fetch_optional(&self.database).await?.is_some())
    }

    pub async fn insert(&self, id: &str) -> Result<()> {
        let insert = query("INSERT OR IGNORE INTO seen VALUES (?, ?)");
        insert.bind(&self.consumer).bind(id).execute(&self.database).await.map(drop)
    }
}
