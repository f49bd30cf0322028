//! Publishing to RabbitMQ so that nothing is lost in silence.

use std::collections::HashSet;

use lapin::{
    BasicProperties, Channel, Connection, ExchangeKind, PublisherConfirm,
    options::{BasicPublishOptions, ExchangeDeclareOptions},
    uri::AMQPUri,
};

use super::target::Attempt;
use crate::store::Message;

const PERSISTENT: u8 = 2;

/// Most clients take a URL that ends in a bare `/` for the default virtual host, and so does this.
pub async fn connect(url: &str) -> std::io::Result<Connection> {
    let mut uri: AMQPUri = url.parse().map_err(std::io::Error::other)?;
    if uri.vhost.is_empty() {
        uri.vhost = "/".to_owned();
    }
    Connection::connect_uri(uri, Default::default()).await.map_err(std::io::Error::other)
}

/// A channel on which the broker confirms each message.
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

/// The confirmation brings the message back if no queue is bound to take it.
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

pub(super) struct Exchange {
    url: String,
    name: String,
    /// Taken out while in use, so that a fault or a timeout drops it.
    link: Option<(Connection, Channel)>,
}

impl Exchange {
    pub fn new(url: &str, name: &str) -> Self {
        Self { url: url.to_owned(), name: name.to_owned(), link: None }
    }

    pub async fn publish(&mut self, batch: &[Message]) -> Result<Vec<Attempt>, String> {
        let (connection, channel) = match self.link.take() {
            Some(link) if link.1.status().connected() => link,
            _ => {
                let connection = connect(&self.url).await.map_err(|error| error.to_string())?;
                let channel = self.open(&connection).await.map_err(|error| error.to_string())?;
                (connection, channel)
            }
        };
        let attempts = self.send(&channel, batch).await.map_err(|error| error.to_string())?;
        self.link = Some((connection, channel));
        Ok(attempts)
    }

    /// An exchange that exists is used as it is, which needs no right to configure it.
    async fn open(&self, connection: &Connection) -> lapin::Result<Channel> {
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

    async fn send(&self, channel: &Channel, batch: &[Message]) -> lapin::Result<Vec<Attempt>> {
        let mut confirms = Vec::new();
        for Message { event_id, event_type, event, .. } in batch {
            let properties = cloud_event_properties(event_id);
            confirms.push(
                publish(channel, &self.name, event_type, event.as_bytes(), properties).await?,
            );
        }
        // A returned message can come with another's confirmation, so it is known by its id.
        let (mut acks, mut returned) = (Vec::new(), HashSet::new());
        for confirm in confirms {
            let confirmation = confirm.await?;
            acks.push(confirmation.is_ack());
            let id = confirmation.take_message().and_then(|it| it.properties.message_id().clone());
            returned.extend(id.map(|id| id.to_string()));
        }
        let attempts = batch.iter().zip(acks).map(|(message, is_ack)| match is_ack {
            false => Err("the broker refused the message".to_owned().into()),
            true if returned.contains(&message.event_id) => {
                Err(format!("no queue is bound to {} for {}", self.name, message.event_type).into())
            }
            true => Ok(message.event_id.clone()),
        });
        Ok(attempts.collect())
    }
}
