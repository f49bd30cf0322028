//! The task that keeps the replica level with the database.

use std::{
    iter,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::{mpsc, oneshot},
    task::{JoinSet, yield_now},
    time::timeout,
};

use super::{Trouble, replica::Replica, restore};
use crate::store::{Connection, Database, Head, StoreError};

/// Bounds the age of the answers that are given from memory.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a request waits for the database before the node goes on without it.
const CONFIRM_TIMEOUT: Duration = Duration::from_millis(1500);
/// How often a node that cannot read a row loads everything anew, in case it was mended by hand.
const RELOAD_INTERVAL: Duration = Duration::from_secs(5);

/// Told whether the replica was confirmed.
type Waiter = oneshot::Sender<bool>;

pub(super) struct Follower {
    waiters: mpsc::UnboundedSender<Waiter>,
}

impl Follower {
    pub fn spawn(
        tasks: &mut JoinSet<()>,
        database: Database,
        connection: Connection,
        replica: Arc<Replica>,
    ) -> Self {
        let (waiters, queue) = mpsc::unbounded_channel();
        let task =
            Task { database, connection: Some(connection), replica, loaded_at: Instant::now() };
        tasks.spawn(task.run(queue));
        Self { waiters }
    }

    /// Waits for a round that starts after this call, and so sees every write acknowledged before it.
    pub async fn confirm(&self) -> bool {
        let (waiter, confirmed) = oneshot::channel();
        self.waiters.send(waiter).is_ok() && confirmed.await.unwrap_or(false)
    }
}

struct Task {
    database: Database,
    connection: Option<Connection>,
    replica: Arc<Replica>,
    loaded_at: Instant,
}

impl Task {
    async fn run(mut self, mut queue: mpsc::UnboundedReceiver<Waiter>) {
        let replica = self.replica.clone();
        let mut waiters = Vec::new();
        while timeout(POLL_INTERVAL, queue.recv_many(&mut waiters, usize::MAX)).await != Ok(0) {
            // The requests that have arrived meanwhile get to share the query.
            yield_now().await;
            waiters.extend(iter::from_fn(|| queue.try_recv().ok()));
            let mut round = pin!(self.round());
            let outcome = match timeout(CONFIRM_TIMEOUT, &mut round).await {
                Ok(outcome) => outcome,
                Err(_) => {
                    report(&replica, &Err(StoreError::Timeout));
                    // Dropping a waiter tells it that nothing is confirmed.
                    waiters.clear();
                    while queue.try_recv().is_ok() {}
                    round.await
                }
            };
            report(&replica, &outcome);
            for waiter in waiters.drain(..) {
                waiter.send(outcome.is_ok()).ok();
            }
        }
        if let Some(connection) = self.connection {
            connection.close().await.ok();
        }
    }

    async fn round(&mut self) -> Result<(), StoreError> {
        // Taken before the query, so that a head behind it can only mean a restore.
        let known = self.replica.current();
        let (mut connection, head) = self.read_head().await?;
        if !known.is_at(&head) {
            self.replica.publish_staged_if_at(&head);
            let current = self.replica.current();
            let was_overtaken =
                (known.state.sequence + 1..current.state.sequence).contains(&head.sequence);
            if !current.is_at(&head) && !was_overtaken {
                match connection.catch_up(current).await {
                    Ok(snapshot) => self.replica.publish(&snapshot),
                    Err(StoreError::Restored) => {
                        restore::recover(&mut connection, &self.replica).await?
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        if self.replica.unreadable_row().is_some() && self.loaded_at.elapsed() >= RELOAD_INTERVAL {
            let reloaded = connection.catch_up(Arc::default()).await?;
            if reloaded.token == self.replica.current().token {
                self.replica.reset(reloaded);
            }
            self.loaded_at = Instant::now();
        }
        self.replica.note_confirmed();
        self.connection = Some(connection);
        Ok(())
    }

    /// A connection that was cut while idle is no outage, so a fresh one gets a try at once.
    async fn read_head(&mut self) -> Result<(Connection, Head), StoreError> {
        if let Some(mut connection) = self.connection.take()
            && let Ok(Ok(head)) = timeout(CONFIRM_TIMEOUT, connection.head()).await
        {
            return Ok((connection, head));
        }
        let mut connection = Connection::open(&self.database).await?;
        let head = connection.head().await?;
        Ok((connection, head))
    }
}

fn report(replica: &Replica, outcome: &Result<(), StoreError>) {
    let trouble = match outcome {
        Ok(()) => replica.unreadable_row(),
        // An outage does not put a node back into service.
        Err(cause) if cause.is_outage() => (replica.trouble().filter(Trouble::ends_service))
            .or_else(|| Some(Trouble::Unreachable(cause.to_string().into()))),
        Err(cause) => Some(Trouble::CannotFollow(cause.to_string().into())),
    };
    if !replica.set_trouble(trouble.as_ref()) {
        return;
    }
    match (trouble, outcome) {
        (Some(Trouble::CannotFollow(cause)), _) => {
            tracing::error!(%cause, "cannot follow the database; out of service");
        }
        (_, Err(cause)) => {
            tracing::warn!(%cause, "the database is out of reach; answering from memory")
        }
        (_, Ok(())) => tracing::info!("the database is back"),
    }
}
