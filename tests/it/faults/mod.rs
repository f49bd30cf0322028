//! When a node or the database fails, nothing acknowledged is lost and producers keep going.
//!
//! These tests wait on conditions and assert no short times, which a busy machine would miss.

mod crashes;
mod network;
mod outage;
mod pooler;
mod restore;
mod signals;
mod standby;
mod statements;
mod tls;
mod unwritable;

use crate::support::{Client, Cluster, Fsync, eventually, skip};

const DEGRADED: &str = "eventry-degraded";

/// A cluster for one test, since the others still need theirs.
fn own_cluster(subject: &str, fsync: Fsync) -> Option<Cluster> {
    Cluster::start(fsync).or_else(|| skip(subject, "PostgreSQL's binaries"))
}

/// Readiness stays 200 through every fault.
fn await_health(node: &Client, status: &str) {
    let has_status = || node.get("/health/ready").gives(200)["status"] == status;
    eventually(&format!("the node is {status}"), has_status);
}
