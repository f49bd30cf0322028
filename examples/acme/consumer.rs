//! Handles one consumer's events from one exchange, with the retries that the registry prescribes.
//!
//! A fault of the broker, the registry or the database ends the process. Whatever it had not
//! acknowledged is delivered again when its supervisor restarts it.

mod failure;
mod handled;
mod registry;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use eventry::brokers::rabbitmq;
use eventry_core::events::{EventVersion, routing::queues};
use futures_util::TryStreamExt;
use lapin::message::Delivery;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use self::{failure::Failures, handled::HandledEvents, registry::Registry};

const PREFETCH: u16 = 20;

#[derive(Parser)]
struct Options {
    /// The consumer's name in the catalog.
    consumer: String,
    exchange: String,
    #[command(flatten)]
    registry: Registry,
    #[arg(long, env = "AMQP_URL", hide_env_values = true, default_value = "amqp://127.0.0.1")]
    amqp: String,
    /// The SQLite file that holds the ids of handled events.
    #[arg(long, default_value = "seen.db")]
    seen: PathBuf,
    /// Fail on payloads that hold this text, to watch the retries.
    #[arg(long)]
    fail_on: Option<String>,
}

#[derive(Deserialize)]
struct Event {
    id: String,
    r#type: String,
    #[serde(default)]
    data: Value,
}

/// The service's own work goes here.
fn handle(event: &Event, options: &Options) -> Result<()> {
    if let Some(text) = &options.fail_on {
        ensure!(!event.data.to_string().contains(text), "cannot handle {text}");
    }
    println!("handled {} of type {}", event.id, event.r#type);
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let options = Options::parse();
    let Options { consumer, exchange, .. } = &options;
    let handled = HandledEvents::open(&options.seen, consumer).await?;
    let connection = rabbitmq::connect(&options.amqp).await?;
    let channel = rabbitmq::confirming_channel(&connection).await?;
    channel.basic_qos(PREFETCH, Default::default()).await?;
    let failures = Failures { channel: &channel, exchange, consumer };

    let queue = queues::consumer_queue(exchange, consumer).into();
    let mut deliveries =
        channel.basic_consume(queue, "".into(), Default::default(), Default::default()).await?;
    while let Some(delivery) = deliveries.try_next().await? {
        process(&delivery, &options, &handled, &failures).await?;
        // The acknowledgement comes last, so that a crash repeats a message and never loses one.
        delivery.ack(Default::default()).await?;
    }
    bail!("the broker ended the subscription")
}

async fn process(
    delivery: &Delivery,
    options: &Options,
    handled: &HandledEvents,
    failures: &Failures<'_>,
) -> Result<()> {
    let event: Event = match serde_json::from_slice(&delivery.data) {
        Ok(event) => event,
        // A malformed message gets no retries, since none would mend it.
        Err(error) => {
            let cause = format!("malformed: {error}");
            return failures.retry_or_dead_letter(delivery, &cause, &[]).await;
        }
    };
    if handled.contains(&event.id).await? {
        println!("skipped {}", event.id);
        return Ok(());
    }
    match handle(&event, options) {
        Ok(()) => Ok(handled.insert(&event.id).await?),
        Err(error) => {
            let delays = retry_delays(&options.registry, &event.r#type).await?;
            failures.retry_or_dead_letter(delivery, &format!("{error:#}"), &delays).await
        }
    }
}

/// A type that the registry does not know gets no retries.
async fn retry_delays(registry: &Registry, event_type: &str) -> Result<Vec<u32>> {
    let name = EventVersion::split_from(event_type).map_or(event_type, |(name, _)| name);
    let path = format!("event-types/{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    let response = match registry.request(Method::GET, &path).send().await {
        // The name is too long for a URL.
        Err(error) if error.is_builder() => return Ok(Vec::new()),
        response => response?,
    };
    if matches!(response.status().as_u16(), 400 | 404 | 414 | 422 | 431) {
        return Ok(Vec::new());
    }
    let definition: Value = serde_json::from_slice(&response.error_for_status()?.bytes().await?)?;
    Ok(Option::deserialize(&definition["routing"]["retryDelaysSeconds"])?.unwrap_or_default())
}
