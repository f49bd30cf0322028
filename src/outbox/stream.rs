//! A Redis stream.

use std::time::Duration;

use redis::{AsyncConnectionConfig, Client, RedisResult, aio::MultiplexedConnection};
use tokio::time::timeout;

use super::target::Attempt;
use crate::store::Message;

/// Leaves most of a batch's time for a new connection.
const PING_PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct Stream {
    url: String,
    name: String,
    /// Taken out while in use, so that a fault or a timeout drops it.
    connection: Option<MultiplexedConnection>,
}

impl Stream {
    pub fn new(url: &str, name: &str) -> Self {
        Self { url: url.to_owned(), name: name.to_owned(), connection: None }
    }

    pub async fn publish(&mut self, batch: &[Message]) -> Result<Vec<Attempt>, String> {
        let ids = self.append(batch).await.map_err(|error| error.to_string())?;
        Ok(ids.into_iter().map(Ok).collect())
    }

    async fn append(&mut self, batch: &[Message]) -> RedisResult<Vec<String>> {
        let mut connection = self.connect().await?;
        let mut commands = redis::pipe();
        for Message { event_id, event_type, event, .. } in batch {
            let fields = [("id", event_id), ("type", event_type), ("event", event)];
            commands.xadd(&self.name, "*", &fields);
        }
        let ids = commands.query_async(&mut connection).await?;
        self.connection = Some(connection);
        Ok(ids)
    }

    /// Servers close idle connections and firewalls forget them, which should cost no attempt.
    async fn connect(&mut self) -> RedisResult<MultiplexedConnection> {
        if let Some(mut kept) = self.connection.take()
            && let Ok(pong) = timeout(PING_PATIENCE, redis::cmd("PING").exec_async(&mut kept)).await
            && !pong.is_err_and(|it| it.is_io_error())
        {
            return Ok(kept);
        }
        // The library's own limits, of a second and less, are too short for a distant server.
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        Client::open(&*self.url)?.get_multiplexed_async_connection_with_config(&config).await
    }
}
