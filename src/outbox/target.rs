//! One interface over webhooks and brokers.

use std::time::Duration;

use eventry_core::subscriptions::{Destination, Subscription};
use tokio::time::timeout;

use super::{
    attempt::{DELIVERY_TIMEOUT, DeliveryError, DeliveryResult},
    webhook::Webhook,
};
use crate::{
    brokers::{OutgoingEvent, rabbitmq::Exchange, redis::Stream},
    store::Message,
};

/// Where events go. It connects on first use, and again after a fault.
pub struct Target(Kind);

enum Kind {
    Webhook(Webhook),
    Exchange(Exchange),
    Stream(Stream),
}

impl Target {
    pub fn redis_stream(url: &str, stream: &str) -> Self {
        Self(Kind::Stream(Stream::new(url, stream)))
    }

    pub(super) fn of(subscription: &Subscription) -> Self {
        let url = subscription.url.as_str();
        match subscription.destination.as_ref().expect("only a known destination is served") {
            Destination::Webhook { format, secret } => {
                Self(Kind::Webhook(Webhook::new(subscription.url.clone(), *format, secret.key())))
            }
            Destination::Exchange(name) => Self(Kind::Exchange(Exchange::new(url, name))),
            Destination::Stream(name) => Self::redis_stream(url, name),
        }
    }

    /// What is left of a pause that the receiver has asked for.
    pub(super) fn remaining_pause(&self) -> Duration {
        match &self.0 {
            Kind::Webhook(webhook) => webhook.remaining_pause(),
            Kind::Exchange(_) | Kind::Stream(_) => Duration::ZERO,
        }
    }

    /// Returns a result for each message, which is `None` if the batch ended before its turn.
    pub(super) async fn publish(
        &mut self,
        batch: &[Message],
        is_wanted: &impl Fn() -> bool,
    ) -> Vec<Option<DeliveryResult>> {
        let published = match &mut self.0 {
            Kind::Webhook(webhook) => return webhook.publish(batch, is_wanted).await,
            Kind::Exchange(exchange) => {
                timeout(DELIVERY_TIMEOUT, publish_to_exchange(exchange, batch)).await
            }
            Kind::Stream(stream) => {
                timeout(DELIVERY_TIMEOUT, append_to_stream(stream, batch)).await
            }
        };
        let error = match published {
            Ok(Ok(results)) => return results.into_iter().map(Some).collect(),
            Ok(Err(error)) => error,
            Err(_) => DeliveryError::transient("the broker did not answer in time"),
        };
        vec![Some(Err(error)); batch.len()]
    }
}

/// A result for each message, or one error for the whole batch.
type BatchResult = Result<Vec<DeliveryResult>, DeliveryError>;

async fn publish_to_exchange(exchange: &mut Exchange, batch: &[Message]) -> BatchResult {
    let events = outgoing_events(batch);
    let results = exchange.publish(&events).await.map_err(DeliveryError::transient)?;
    let results = events.iter().zip(results).map(|(event, result)| match result {
        // RabbitMQ gives a message no id of its own.
        Ok(()) => Ok(event.id.to_owned()),
        Err(cause) => Err(DeliveryError::transient(cause)),
    });
    Ok(results.collect())
}

async fn append_to_stream(stream: &mut Stream, batch: &[Message]) -> BatchResult {
    let ids = stream.append(&outgoing_events(batch)).await.map_err(DeliveryError::transient)?;
    Ok(ids.into_iter().map(Ok).collect())
}

fn outgoing_events(batch: &[Message]) -> Vec<OutgoingEvent<'_>> {
    let events = batch.iter().map(|message| OutgoingEvent {
        id: &message.event_id,
        event_type: &message.event_type,
        body: &message.event,
    });
    events.collect()
}
