//! When a node or the database fails, nothing acknowledged is lost and producers keep going.

use serde_json::json;

use crate::support::{
    Cluster, Database, Edit, Fsync, Ledger, ORDER, Store, announce, eventually, numbered, order,
    serve,
};

const DEGRADED: &str = "eventry-degraded";

#[test]
fn in_an_outage_reads_and_validation_go_on_and_writes_resume_after_it() {
    let Some(database) = Database::create() else { return };
    let api = serve().on(&Store::from(&database));
    api.set_up_order(json!({}));

    database.go_down();
    let readiness = || api.get("/health/ready").gives(200);
    eventually("the node notices", || readiness()["status"] == "degraded");
    // None of these has been asked for before, so no cache can be what answers.
    api.validate(order()).valid().has_header(DEGRADED, "true");
    api.validate(order().without("/data/id")).invalid("payload", "/data/id");
    api.get("/schemas/ids/1").gives(200).has_header(DEGRADED, "true");
    api.versions(ORDER).gives(200).is(json!([1]));
    // Clients take a 404 as final, and another node may know better.
    api.get("/schemas/ids/2").gives(503).has_header("retry-after", "");
    api.event_type("absent").problem(503).has_header("retry-after", "");
    api.register("s", numbered(1)).gives(503);
    api.declare("other", "{}").problem(503);

    database.come_back();
    eventually("the node recovers", || readiness()["status"] != "degraded");
    eventually("writes resume", || api.register("s", numbered(2)).send().status == 200);
    assert_eq!(api.versions("s").gives(200).is(json!([1])).header(DEGRADED), None);
}

#[test]
fn a_node_whose_connections_were_cut_never_denies_an_acknowledged_write() {
    let Some(database) = Database::create() else { return };
    let store = Store::from(&database);
    let (writer, reader) = (serve().on(&store), serve().on(&store));
    reader.get("/schemas/ids/1").fails(40403);
    writer.register("s", numbered(1)).gives(200);
    database.cut_connections();
    eventually("the schema is served", || {
        let status = reader.get("/schemas/ids/1").send().status;
        assert!(matches!(status, 200 | 503), "{status}");
        status == 200
    });
}

#[test]
fn a_node_killed_in_mid_write_has_lost_nothing() {
    for store in Store::each() {
        let node = serve().on(&store);
        let ledger = Ledger::default();
        ledger.write_during(&[&node; 4], || node.signal("KILL"));
        ledger.audit(&serve().on(&store));
    }
}

#[test]
fn no_id_is_lost_or_given_out_twice_when_a_node_and_postgres_crash() {
    // A cluster of its own, since the other tests still need theirs.
    let Some(cluster) = Cluster::start(Fsync::On) else {
        return announce("Not testing a crash of PostgreSQL, which needs its binaries.");
    };
    let store = Store::from(&Database::create_on(&cluster.url()));
    let (victim, survivor) = (serve().on(&store), serve().on(&store));
    let ledger = Ledger::default();
    ledger.write_during(&[&victim, &survivor, &victim, &survivor], || {
        victim.signal("KILL");
        cluster.crash();
        cluster.boot();
        ledger.await_more();
    });
    ledger.audit(&survivor);
    ledger.audit(&serve().on(&store));
}
