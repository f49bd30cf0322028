//! The business write, and the events that announce it.

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use sqlx::{Connection, PgConnection};

use crate::{STREAM, registry::Registry};

pub const TABLE: &str = "CREATE TABLE payments (id text PRIMARY KEY, cents bigint NOT NULL)";

#[derive(Clone, Copy, ValueEnum)]
pub enum Version {
    #[value(name = "1")]
    V1 = 1,
    #[value(name = "2")]
    V2 = 2,
}

#[derive(Args)]
pub struct Payment {
    id: String,
    cents: i64,
    #[arg(long, default_value = "tenant-17")]
    tenant: String,
}

impl Payment {
    /// Makes the event in each of the versions. It fails if the registry refuses any of them.
    pub async fn events(&self, versions: &[Version], registry: &Registry) -> Result<Vec<Value>> {
        let mut events = Vec::new();
        let mut event = json!({
            "type": "commerce.payment.received",
            "tenant_id": self.tenant,
            "source": "commerce",
        });
        for &version in versions {
            event["v"] = json!(version as u32);
            event["payload"] = self.payload(version);
            // The next version starts from this one, and so shares its `id` and `created_at`.
            event = registry.normalize(&event).await?;
            events.push(event.clone());
        }
        Ok(events)
    }

    fn payload(&self, version: Version) -> Value {
        match version {
            Version::V1 => json!({"payment_id": self.id, "cents": self.cents}),
            Version::V2 => json!({
                "payment_id": self.id,
                "amount": {"minor_units": self.cents, "currency": "USD"},
            }),
        }
    }

    /// The payment and its events are committed together or not at all.
    pub async fn record(&self, events: &[Value], database: &mut PgConnection) -> Result<()> {
        let mut transaction = database.begin().await?;
        for event in events {
            sqlx::query(
                "INSERT INTO outbox (queue, event_id, event_type, event) VALUES ($1, $2, $3, $4)",
            )
            .bind(STREAM)
            .bind(event["id"].as_str())
            .bind(event["type"].as_str())
            .bind(event.to_string())
            .execute(&mut *transaction)
            .await?;
        }
        sqlx::query("INSERT INTO payments (id, cents) VALUES ($1, $2)")
            .bind(&self.id)
            .bind(self.cents)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}
