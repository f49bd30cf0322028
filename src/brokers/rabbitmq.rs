//! Publishes to RabbitMQ with confirmations, so that no message is lost unnoticed.

use std::{collections::HashSet, io};

use lapin::{
    BasicProperties, Channel, Connection, ExchangeKind, PublisherConfirm,
    options::{BasicPublishOptions, ExchangeDeclareOptions},
    uri::AMQPUri,
};
use url::Url;

use super::OutgoingEvent;

/// The delivery mode in which the broker writes a message to disk.
const PERSISTENT: u8 = 2;

/// Whether this is an AMQP URL with a virtual host or an option that [`connect`] would refuse.
pub fn is_invalid_amqp_url(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| {
        matches!(url.scheme(), "amqp" | "amqps") && url.as_str().parse::<AMQPUri>().is_err()
    })
}

/// Connects to a broker. As in most clients, a URL that ends in a bare `/` means the default
/// virtual host.
pub async fn connect(url: &str) -> io::Result<Connection> {
    let mut uri: AMQPUri = url.parse().map_err(io::Error::other)?;
    if uri.vhost.is_empty() {
        uri.vhost = "/".to_owned();
    }
    Connection::connect_uri(uri, Default::default()).await.map_err(io::Error::other)
}

/// Opens a channel on which the broker confirms each message.
pub async fn confirming_channel(connection: &Connection) -> lapin::Result<Channel> {
    let channel = connection.create_channel().await?;
    channel.confirm_select(Default::default()).await?;
    Ok(channel)
}

/// The properties of a persistent message that holds a whole CloudEvent.
pub fn cloud_event_properties(id: &str) -> BasicProperties {
    let properties = BasicProperties::default().with_delivery_mode(PERSISTENT);
    properties.with_content_type("application/cloudevents+json".into()).with_message_id(id.into())
}

/// Publishes a message as mandatory, so that its confirmation returns it if no queue is bound.
pub async fn publish(
    channel: &Channel,
    exchange: &str,
    routing_key: &str,
    body: &[u8],
    properties: BasicProperties,
) -> lapin::Result<PublisherConfirm> {
    let options = BasicPublishOptions { mandatory: true, immediate: false };
    channel.basic_publish(exchange.into(), routing_key.into(), options, body, properties).await
}

/// Waits for the confirmation, and says whether a queue has the message.
pub async fn is_queued(confirm: PublisherConfirm) -> lapin::Result<bool> {
    let confirmation = confirm.await?;
    Ok(confirmation.is_ack() && confirmation.take_message().is_none())
}

/// Why a broker that is up did not queue a message.
#[derive(Debug, thiserror::Error)]
pub enum NotQueued {
    #[error("the broker refused the message")]
    Refused,
    #[error("no queue is bound to {exchange} for {routing_key}")]
    Unroutable { exchange: String, routing_key: String },
}

/// A topic exchange to publish events to. It connects on first use, and again after a fault.
pub struct Exchange {
    url: String,
    name: String,
    /// Taken out while in use, so that a fault or a timeout drops it.
    session: Option<(Connection, Channel)>,
}

impl Exchange {
    pub fn new(url: &str, name: &str) -> Self {
        Self { url: url.to_owned(), name: name.to_owned(), session: None }
    }

    /// Publishes the events with their types as routing keys, and returns a result for each.
    pub async fn publish(
        &mut self,
        events: &[OutgoingEvent<'_>],
    ) -> io::Result<Vec<Result<(), NotQueued>>> {
        let (connection, channel) = match self.session.take() {
            Some((connection, channel)) if channel.status().connected() => (connection, channel),
            _ => {
                let connection = connect(&self.url).await?;
                let channel = self.open_channel(&connection).await.map_err(io::Error::other)?;
                (connection, channel)
            }
        };
        let results = self.send(&channel, events).await.map_err(io::Error::other)?;
        self.session = Some((connection, channel));
        Ok(results)
    }

    /// Declares the exchange only if it is missing, since that takes the right to configure it.
    async fn open_channel(&self, connection: &Connection) -> lapin::Result<Channel> {
        let declare = async |passive| {
            let channel = confirming_channel(connection).await?;
            let options = ExchangeDeclareOptions { passive, durable: true, ..Default::default() };
            let name = self.name.as_str().into();
            channel
                .exchange_declare(name, ExchangeKind::Topic, options, Default::default())
                .await?;
            Ok(channel)
        };
        match declare(true).await {
            Err(_) => declare(false).await,
            found => found,
        }
    }

    async fn send(
        &self,
        channel: &Channel,
        events: &[OutgoingEvent<'_>],
    ) -> lapin::Result<Vec<Result<(), NotQueued>>> {
        let mut confirms = Vec::new();
        for event in events {
            let (body, properties) = (event.body.as_bytes(), cloud_event_properties(event.id));
            confirms.push(publish(channel, &self.name, event.event_type, body, properties).await?);
        }
        // A returned message can come with another's confirmation, so it is known by its id.
        let (mut acks, mut returned_ids) = (Vec::new(), HashSet::new());
        for confirm in confirms {
            let confirmation = confirm.await?;
            acks.push(confirmation.is_ack());
            if let Some(returned) = confirmation.take_message()
                && let Some(id) = returned.properties.message_id()
            {
                returned_ids.insert(id.to_string());
            }
        }
        let results = events.iter().zip(acks).map(|(event, is_ack)| match is_ack {
            false => Err(NotQueued::Refused),
            true if returned_ids.contains(event.id) => Err(NotQueued::Unroutable {
                exchange: self.name.clone(),
                routing_key: event.event_type.to_owned(),
            }),
            true => Ok(()),
        });
        Ok(results.collect())
    }
}
