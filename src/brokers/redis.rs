//! Appends events to a Redis stream.

use std::time::Duration;

use redis::{AsyncConnectionConfig, Client, RedisResult, aio::MultiplexedConnection};
use tokio::time::timeout;

use super::OutgoingEvent;

/// Short, so that the caller still has time for a new connection if the old one is silent.
const PING_TIMEOUT: Duration = Duration::from_secs(3);

/// Connects to a server, with one time limit for connecting and for each answer. The library's own
/// limits, of a second and less, are too short for a distant server.
pub async fn connect(url: &str, limit: Option<Duration>) -> RedisResult<MultiplexedConnection> {
    let config =
        AsyncConnectionConfig::new().set_connection_timeout(limit).set_response_timeout(limit);
    Client::open(url)?.get_multiplexed_async_connection_with_config(&config).await
}

/// A stream to append events to. It connects on first use, and again after a fault.
pub struct Stream {
    url: String,
    name: String,
    /// Taken out while in use, so that a fault or a timeout drops it.
    connection: Option<MultiplexedConnection>,
}

impl Stream {
    pub fn new(url: &str, name: &str) -> Self {
        Self { url: url.to_owned(), name: name.to_owned(), connection: None }
    }

    /// Appends the events, and returns the ids of their entries. The caller sets the time limit.
    pub async fn append(&mut self, events: &[OutgoingEvent<'_>]) -> RedisResult<Vec<String>> {
        let mut connection = self.take_live_connection().await?;
        let mut commands = redis::pipe();
        for event in events {
            let fields = [("id", event.id), ("type", event.event_type), ("event", event.body)];
            commands.xadd(&self.name, "*", &fields);
        }
        let ids = commands.query_async(&mut connection).await?;
        self.connection = Some(connection);
        Ok(ids)
    }

    /// Servers close idle connections and firewalls forget them, which should not fail an append.
    async fn take_live_connection(&mut self) -> RedisResult<MultiplexedConnection> {
        if let Some(mut kept) = self.connection.take()
            && let Ok(pong) = timeout(PING_TIMEOUT, redis::cmd("PING").exec_async(&mut kept)).await
            && !pong.is_err_and(|error| error.is_io_error())
        {
            return Ok(kept);
        }
        connect(&self.url, None).await
    }
}
