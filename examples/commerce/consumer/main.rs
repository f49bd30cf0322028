//! Books each payment once, however often and in however many versions its event arrives.

mod event;
mod group;
mod inbox;
mod ledger;

use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use sqlx::{Connection, PgConnection};

use event::Event;
use group::{Delivery, Group, Reason};

#[derive(Parser)]
struct Options {
    /// Names the Redis group and the inbox's rows. It stays the same across instances and upgrades.
    #[arg(long, default_value = "finance")]
    name: String,
    #[arg(long, default_value_t = 1)]
    min_version: i64,
    #[arg(long, default_value_t = 1)]
    max_version: i64,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    max_attempts: u32,
    #[arg(long, env = "COMMERCE_DATABASE_URL", hide_env_values = true)]
    database_url: String,
    #[arg(long, env = "REDIS_URL", hide_env_values = true)]
    redis_url: String,
}

#[derive(Debug)]
enum Outcome {
    Handled,
    Duplicate,
    OtherType,
    Failed(Reason, String),
}

#[tokio::main]
async fn main() {
    let options = Options::parse();
    // Nothing is read while either server is away, so an outage does not use up attempts.
    while let Err(error) = consume(&options).await {
        eprintln!("reconnecting after: {error}");
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

async fn consume(options: &Options) -> Result<()> {
    let mut database = PgConnection::connect(&options.database_url).await?;
    for table in [inbox::TABLE, ledger::TABLE] {
        sqlx::raw_sql(table).execute(&mut database).await?;
    }
    let mut group = Group::join(&options.redis_url, &options.name).await?;
    loop {
        let delivery = group.next().await?;
        let outcome = process(&delivery, options, &mut database).await?;
        println!("{} attempt {}: {outcome:?}", delivery.entry.id, delivery.attempt);
        match outcome {
            Outcome::Handled | Outcome::Duplicate | Outcome::OtherType => {
                group.acknowledge(&delivery).await?;
            }
            Outcome::Failed(reason, error) => {
                // Any other entry stays pending, and comes again after its backoff.
                if reason == Reason::Malformed || delivery.attempt >= options.max_attempts {
                    group.dead_letter(&delivery, reason, &error).await?;
                }
            }
        }
    }
}

/// The inbox's row and the handler's effects are committed together or not at all.
async fn process(
    delivery: &Delivery,
    options: &Options,
    database: &mut PgConnection,
) -> Result<Outcome> {
    let event = match Event::of(&delivery.entry) {
        Ok(event) if event.r#type == ledger::EVENT_TYPE => event,
        Ok(_) => return Ok(Outcome::OtherType),
        Err(error) => return Ok(Outcome::Failed(Reason::Malformed, error.to_string())),
    };
    let versions = options.min_version..=options.max_version;
    let mut transaction = database.begin().await?;
    let outcome = if !inbox::insert(&mut transaction, &options.name, event.id).await? {
        Outcome::Duplicate
    } else if !versions.contains(&event.v) {
        // It is retried like any failure. If the same event is handled in a supported version
        // meanwhile, the retry finds a duplicate. Otherwise it becomes a dead letter.
        Outcome::Failed(Reason::UnsupportedVersion, format!("v{} is not in {versions:?}", event.v))
    } else if delivery.attempt > options.max_attempts {
        // The event may be what kills the process, so it is not handled again.
        Outcome::Failed(Reason::HandlerFailed, "the last attempt did not finish".to_owned())
    } else if let Err(error) = ledger::book(&mut transaction, &options.name, &event).await {
        Outcome::Failed(Reason::HandlerFailed, error.to_string())
    } else {
        transaction.commit().await?;
        return Ok(Outcome::Handled);
    };
    transaction.rollback().await?;
    Ok(outcome)
}
