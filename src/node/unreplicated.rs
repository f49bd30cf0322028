//! The audit trail and the outbox, which are read from the database and not from memory.

use std::sync::Arc;

use super::{Node, NodeError};
use crate::store::{AuditEntry, Outbox, StoreError};
pub use crate::store::{Delivery, DeliveryStatus};

impl Node {
    /// The changes that follow a sequence number, up to another.
    pub async fn audit_trail(
        &self,
        after: i64,
        through: i64,
    ) -> Result<Vec<AuditEntry>, NodeError> {
        if after >= through {
            return Ok(Vec::new());
        }
        self.ask_database(self.audit.between(after, through)).await
    }

    /// A page of a queue's deliveries in one status, and how many there are in all.
    pub async fn deliveries(
        &self,
        queue: &str,
        status: DeliveryStatus,
        offset: usize,
        limit: usize,
    ) -> Result<(Vec<Delivery>, usize), NodeError> {
        self.ask_database(self.outbox.deliveries(queue, status, offset, limit)).await
    }

    /// Makes a queue's dead letters, or one of them, pending again. Says how many.
    pub async fn replay(&self, queue: &str, event_id: Option<&str>) -> Result<usize, NodeError> {
        self.ask_database(self.outbox.replay(queue, event_id)).await
    }

    /// The attempts that this node has made, by how they ended.
    pub fn delivery_counts(&self) -> [(&'static str, u64); 3] {
        self.outbox.delivery_counts()
    }

    pub fn outbox(&self) -> &Arc<Outbox> {
        &self.outbox
    }

    /// Does not wait for a database that is known to be out of reach.
    async fn ask_database<T>(
        &self,
        query: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, NodeError> {
        if self.is_degraded() {
            return Err(NodeError::Unavailable);
        }
        query.await.map_err(|cause| {
            tracing::warn!(%cause, "a query failed");
            NodeError::Unavailable
        })
    }
}
