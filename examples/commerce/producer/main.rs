//! Records payments, and announces each through an outbox in the same transaction.

mod payments;
mod registry;

use std::{future::pending, sync::Arc, time::Duration};

use anyhow::{Error, Result};
use clap::{Parser, Subcommand};
use eventry::{
    outbox::{DeliveryPolicy, Dispatcher, Target},
    store::Outbox,
};
use sqlx::{Connection, PgConnection};

use payments::{Payment, Version};
use registry::Registry;

/// The Redis stream, and the outbox's queue for it.
const STREAM: &str = "commerce.events";

#[derive(Parser)]
struct Options {
    /// The service's own PostgreSQL database, not the registry's
    #[arg(long, env = "COMMERCE_DATABASE_URL", hide_env_values = true)]
    database_url: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Create the tables
    Init,
    /// Record a payment and its event
    Pay {
        #[command(flatten)]
        payment: Payment,
        /// The versions to publish: `1,2` during the migration
        #[arg(long, value_delimiter = ',', default_value = "1")]
        versions: Vec<Version>,
        #[command(flatten)]
        registry: Registry,
    },
    /// Move events from the outbox to Redis. Any number may run.
    Relay {
        #[arg(long, env = "REDIS_URL", hide_env_values = true)]
        redis_url: String,
    },
}

#[tokio::main]
async fn main() -> Result<()> {
    tracing_subscriber::fmt().init();
    let Options { database_url, command } = Options::parse();
    match command {
        Command::Init => {
            let mut database = PgConnection::connect(&database_url).await?;
            sqlx::raw_sql(payments::TABLE).execute(&mut database).await?;
            sqlx::raw_sql(Outbox::TABLE).execute(&mut database).await?;
        }
        Command::Pay { payment, versions, registry } => {
            // The registry is asked first, so that no transaction stays open while it answers.
            let events = payment.events(&versions, &registry).await?;
            payment.record(&events, &mut PgConnection::connect(&database_url).await?).await?;
            println!("recorded {}", events[0]["id"]);
        }
        Command::Relay { redis_url } => {
            let outbox = Arc::new(Outbox::new(database_url.parse().map_err(Error::msg)?));
            let target = Target::redis_stream(&redis_url, STREAM);
            let policy =
                DeliveryPolicy { max_attempts: 300, keep_delivered: Duration::from_secs(86_400) };
            let mut dispatcher = Dispatcher::new(outbox, STREAM, target, policy);
            loop {
                dispatcher.step(pending::<()>()).await;
            }
        }
    }
    Ok(())
}
