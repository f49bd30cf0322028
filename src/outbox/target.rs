use std::time::Duration;

use eventry_core::subscriptions::{Destination, Subscription};
use tokio::time::timeout;

use super::{amqp::Exchange, stream::Stream, webhook::Webhook};
use crate::store::Message;

/// How long a receiver may take over one request, or a broker over one batch.
pub(super) const PATIENCE: Duration = Duration::from_secs(15);

/// The receiver's id for a message, or why it did not take it.
pub(super) type Attempt = Result<String, Failure>;

#[derive(Clone)]
pub(super) struct Failure {
    /// It quotes no URL.
    pub cause: String,
    pub retry: Retry,
}

/// When the receiver may be asked again to take a message.
#[derive(Clone, Copy)]
pub(super) enum Retry {
    NotBefore(Duration),
    Never,
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self { cause, retry: Retry::NotBefore(Duration::ZERO) }
    }
}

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

    /// How long it wants to be left alone.
    pub(super) fn pause(&self) -> Duration {
        if let Kind::Webhook(webhook) = &self.0 { webhook.pause() } else { Duration::ZERO }
    }

    /// One entry a message, which is `None` if the batch was ended before its turn.
    pub(super) async fn publish(
        &mut self,
        batch: &[Message],
        is_wanted: &impl Fn() -> bool,
    ) -> Vec<Option<Attempt>> {
        let published = match &mut self.0 {
            Kind::Webhook(webhook) => return webhook.publish(batch, is_wanted).await,
            Kind::Exchange(exchange) => timeout(PATIENCE, exchange.publish(batch)).await,
            Kind::Stream(stream) => timeout(PATIENCE, stream.publish(batch)).await,
        };
        match published.unwrap_or_else(|_| Err("the broker did not answer in time".to_owned())) {
            Ok(attempts) => attempts.into_iter().map(Some).collect(),
            Err(error) => vec![Some(Err(error.into())); batch.len()],
        }
    }
}
