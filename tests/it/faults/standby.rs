//! A failover leaves a node talking to a server in recovery, which may lack acknowledged writes.

use serde_json::json;

use super::{DEGRADED, await_health, own_cluster};
use crate::support::{Database, Fsync, numbered, serve, serve_at};

#[test]
fn a_standby_counts_as_out_of_reach_until_it_is_promoted() {
    let Some(cluster) = own_cluster("a standby", Fsync::Off) else { return };
    let database = Database::create_on(&cluster.url());
    let node = serve_at(&database.url());
    node.register("s", numbered(1)).gives(200);

    cluster.restart_as_standby();
    let refusal = serve().option("--database-url", &database.url()).refusal();
    assert!(refusal.contains("standby"), "{refusal}");
    await_health(&node, "degraded");
    for _ in 0..20 {
        node.get("/schemas/ids/2").gives(503).has_header(DEGRADED, "true");
        node.get("/api/v1/changes").problem(503);
    }
    node.versions("s").gives(200).is(json!([1]));

    cluster.promote();
    await_health(&node, "ok");
    node.get("/schemas/ids/2").fails(40403);
    node.register("t", numbered(2)).gives(200);
}
