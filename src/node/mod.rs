//! One running instance: the snapshot in memory, the tasks that keep it current, and the caches.

mod attempt;
mod caches;
mod command;
mod error;
mod follower;
mod reads;
mod replica;
mod responder;
mod restore;
mod turns;
mod unreplicated;
mod workers;
mod writer;
mod writes;

use std::{sync::Arc, time::Duration};

use eventry_core::{State, decide::Settings};
use eventry_schema::STACK_BYTES;
use tokio::{sync::watch, task::JoinSet};

pub use attempt::Attempt;
pub use caches::Caches;
pub use command::Decision;
pub use error::{NodeError, Trouble};
pub use reads::{Input, Reply};
pub use unreplicated::{Delivery, DeliveryStatus};
pub use writes::Purpose;

use self::{follower::Follower, replica::Replica, turns::Turns, workers::Workers, writer::Writer};
use crate::store::{AuditTrail, Connection, Database, Outbox, Snapshot, StoreError};

/// How many long jobs of one kind, beyond one a core, can be under way before short ones must wait.
const SPARE_THREADS: usize = 6;
/// The usual size is enough, because validation makes a larger stack when it needs one.
const VALIDATION_STACK_BYTES: usize = 2 << 20;

pub struct Node {
    replica: Arc<Replica>,
    follower: Follower,
    writer: Writer,
    settings: Settings,
    caches: Arc<Caches>,
    /// Writes, checks that store nothing, long reads, slow validations and batches each have threads of their
    /// own, so that none starves another.
    writes: Workers,
    checks: Workers,
    renderers: Workers,
    validations: Workers,
    batches: Workers,
    turns: Turns,
    audit: AuditTrail,
    outbox: Arc<Outbox>,
}

impl Node {
    /// Migrates the database and loads it. The tasks run until the node is dropped.
    ///
    /// A node with access control closes the registry, so that a later start without the options, or
    /// another node without them, is not open.
    pub async fn start(
        database: Database,
        settings: Settings,
        max_waiting: usize,
        has_access_control: bool,
    ) -> Result<(Self, JoinSet<()>), StoreError> {
        let mut connection = Connection::open(&database).await?;
        connection.migrate().await?;
        if has_access_control {
            connection.close_registry().await?;
        }
        let replica = Arc::new(Replica::new(connection.catch_up(Arc::default()).await?));

        let mut tasks = JoinSet::new();
        let node = Self {
            audit: AuditTrail::new(database.clone()),
            outbox: Arc::new(Outbox::new(database.clone())),
            follower: Follower::spawn(&mut tasks, database.clone(), connection, replica.clone()),
            writer: Writer::spawn(&mut tasks, database, replica.clone(), max_waiting),
            replica,
            settings,
            caches: Arc::default(),
            writes: Workers::start(max_waiting, SPARE_THREADS, STACK_BYTES),
            checks: Workers::start(max_waiting, SPARE_THREADS, STACK_BYTES),
            renderers: Workers::start(max_waiting, SPARE_THREADS, STACK_BYTES),
            validations: Workers::start(max_waiting, SPARE_THREADS, VALIDATION_STACK_BYTES),
            // Each batch under way takes many times its size in memory.
            batches: Workers::start(max_waiting, 0, VALIDATION_STACK_BYTES),
            turns: Turns::default(),
        };
        Ok((node, tasks))
    }

    /// Whether the database is out of reach, so that answers come from memory unconfirmed.
    pub fn is_degraded(&self) -> bool {
        self.replica.is_degraded()
    }

    pub fn trouble(&self) -> Option<Trouble> {
        self.replica.trouble().or_else(|| self.replica.write_refusal())
    }

    /// False from a write that the database has refused, as for a full disk, until it takes one.
    pub fn is_writable(&self) -> bool {
        self.replica.write_refusal().is_none()
    }

    /// Fails while the node cannot honour what is stored.
    pub fn require_service(&self) -> Result<(), NodeError> {
        let trouble = self.replica.trouble().filter(Trouble::ends_service);
        trouble.map(NodeError::OutOfService).map_or(Ok(()), Err)
    }

    /// The number of the last change that this node has seen.
    pub fn sequence(&self) -> i64 {
        self.read_unconfirmed(|state| state.sequence)
    }

    /// The time since the database last confirmed that.
    pub fn unconfirmed_for(&self) -> Duration {
        self.replica.unconfirmed_for()
    }

    /// Looks at the newest state that this node has seen, unconfirmed.
    pub fn read_unconfirmed<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        self.replica.read(look)
    }

    /// Each newer state, until the node's tasks have ended.
    pub fn snapshots(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.replica.watch()
    }

    pub fn caches(&self) -> &Caches {
        &self.caches
    }
}
