//! Behind PgBouncer in transaction mode, where no session outlasts a transaction.

use serde_json::json;

use super::own_cluster;
use crate::support::{Database, Fsync, Ledger, Manner, Pooler, Receiver, concurrently, serve_at};

#[test]
fn nodes_migrate_write_and_follow_through_pgbouncer() {
    let Some(cluster) = own_cluster("PgBouncer", Fsync::Off) else { return };
    let Some(pooler) = Pooler::start(&cluster) else { return };
    let database = Database::create_on(&cluster.url());
    let url = database.url_through(pooler.port);
    let nodes = concurrently(2, |_| serve_at(&url));

    let receiver = Receiver::start(Manner::Forget);
    nodes[0].subscribe("hook", json!({"url": receiver.url})).gives(201);

    let ledger = Ledger::default();
    ledger.write_during(&[&nodes[0], &nodes[1], &nodes[0], &nodes[1]], || {
        nodes[0].set_up_order(json!({}));
        nodes[1].get("/api/v1/changes").gives(200);
        ledger.await_more();
    });
    nodes[0].await_deliveries("hook", "pending", 0);
    // The ledger would put up with a 503, and here there is no cause for one.
    for node in &nodes {
        let log = node.log();
        assert!(!log.contains("a commit failed") && !log.contains("outbox"), "{log}");
        ledger.audit(node);
    }
    ledger.audit(&serve_at(&url));
}
