//! Validates the event on standard input, and publishes it where the registry says.

mod registry;

use std::io;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use eventry::brokers::rabbitmq;
use reqwest::Method;
use serde::Deserialize;
use serde_json::value::RawValue;

use registry::Registry;

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    registry: Registry,
    #[arg(long, env = "AMQP_URL", hide_env_values = true, default_value = "amqp://127.0.0.1")]
    amqp: String,
}

/// The verdict on a valid event of a type that has a routing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoutedEvent {
    /// Kept as text, so that no number is rounded.
    event: Box<RawValue>,
    exchange: String,
    routing_key: String,
}

#[derive(Deserialize)]
struct EventId {
    id: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    let options = Options::parse();
    let event = io::read_to_string(io::stdin())?;
    let RoutedEvent { event, exchange, routing_key } = validate(&options.registry, event).await?;
    let EventId { id } = serde_json::from_str(event.get())?;

    // A service keeps its connection and channel for as long as it runs.
    let connection = rabbitmq::connect(&options.amqp).await?;
    let channel = rabbitmq::confirming_channel(&connection).await?;

    let (body, properties) = (event.get().as_bytes(), rabbitmq::cloud_event_properties(&id));
    let confirm = rabbitmq::publish(&channel, &exchange, &routing_key, body, properties).await?;
    ensure!(rabbitmq::is_queued(confirm).await?, "no queue took {routing_key} from {exchange}");
    println!("published {id} to {exchange} as {routing_key}");
    Ok(connection.close(200, "done".into()).await?)
}

async fn validate(registry: &Registry, event: String) -> Result<RoutedEvent> {
    let request = registry.request(Method::POST, "validate?normalize=true");
    let response = request.header("content-type", "application/json").body(event).send().await?;
    let (status, verdict) = (response.status(), response.text().await?);
    ensure!(status.is_success(), "not published, as the registry answered {status}: {verdict}");
    serde_json::from_str(&verdict).context("the event's type has no routing")
}
