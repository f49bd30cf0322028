//! Passes a message that failed on to a delay queue, or to the dead letters.

use anyhow::{Result, ensure};
use eventry::brokers::rabbitmq;
use eventry_core::events::routing::queues;
use lapin::{BasicProperties, Channel, message::Delivery, types::AMQPValue};

const RETRY_COUNT: &str = "x-retry-count";
/// All of a message's headers must fit in one frame.
const MAX_ERROR_BYTES: usize = 1000;

pub struct Failures<'a> {
    pub channel: &'a Channel,
    pub exchange: &'a str,
    pub consumer: &'a str,
}

impl Failures<'_> {
    /// Succeeds only once the broker has confirmed the copy.
    pub async fn retry_or_dead_letter(
        &self,
        delivery: &Delivery,
        error: &str,
        delays: &[u32],
    ) -> Result<()> {
        let retries = retry_count(delivery);
        if let Some(&seconds) = delays.get(retries as usize) {
            let queue = queues::delay_queue(self.exchange, self.consumer, seconds);
            if self.copy(delivery, &queue, error, retries + 1).await? {
                println!("retrying in {seconds} s: {error}");
                return Ok(());
            }
            eprintln!("{queue} did not take the message: import the definitions again");
        }
        // With its count at 0, a dead letter that is replayed gets all its retries again.
        let queue = queues::dead_letter_queue(self.exchange);
        ensure!(self.copy(delivery, &queue, error, 0).await?, "{queue} did not take the message");
        println!("dead-lettered: {error}");
        Ok(())
    }

    async fn copy(
        &self,
        delivery: &Delivery,
        queue: &str,
        error: &str,
        retries: u32,
    ) -> Result<bool> {
        let text = |text: &str| AMQPValue::LongString(text.into());
        let original = &delivery.properties;
        let mut headers = original.headers().clone().unwrap_or_default().inner().clone();
        // A retry comes back with the queue's name as its routing key.
        let key = text(delivery.routing_key.as_str());
        headers.entry("x-original-routing-key".into()).or_insert(key);
        let error = &error[..error.floor_char_boundary(MAX_ERROR_BYTES)];
        headers.insert("x-last-error".into(), text(error));
        let own_queue = queues::consumer_queue(self.exchange, self.consumer);
        headers.insert("x-failed-queue".into(), text(&own_queue));
        headers.insert(RETRY_COUNT.into(), AMQPValue::LongLongInt(retries.into()));
        // The broker would route the copy by this header too.
        headers.remove("CC");

        let properties = copied_properties(original).with_headers(headers.into());
        let confirm =
            rabbitmq::publish(self.channel, "", queue, &delivery.data, properties).await?;
        Ok(rabbitmq::is_queued(confirm).await?)
    }
}

fn retry_count(delivery: &Delivery) -> u32 {
    let headers = delivery.properties.headers().as_ref();
    let count = headers.and_then(|headers| headers.inner().get(RETRY_COUNT)?.as_long_long_int());
    count.and_then(|count| count.try_into().ok()).unwrap_or(0)
}

/// The properties that a copy keeps. An `expiration` would cut its wait short, and the broker
/// refuses another user's `user_id`.
fn copied_properties(original: &BasicProperties) -> BasicProperties {
    let id = original.message_id().clone().unwrap_or_default();
    let properties = rabbitmq::cloud_event_properties(id.as_str());
    match original.correlation_id() {
        Some(id) => properties.with_correlation_id(id.clone()),
        None => properties,
    }
}
