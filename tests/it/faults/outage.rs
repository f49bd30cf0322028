//! The database goes away, and comes back.

use serde_json::json;

use super::{DEGRADED, await_health};
use crate::support::{
    Client, Database, Edit, Ledger, ORDER, Relay, Store, eventually, numbered, order, serve,
};

#[test]
fn in_an_outage_reads_and_validation_go_on_and_writes_resume_after_it() {
    let Some(database) = Database::create() else { return };
    let store = Store::from(&database);
    let (writer, api) = (serve().on(&store), serve().on(&store));
    writer.set_up_order(json!({}));
    api.get("/subjects").gives(200).is(json!([ORDER]));
    let ledger = Ledger::default();
    ledger.write_during(&[&writer, &api], || {
        database.go_down();
        expect_service_from_memory(&api);
        database.come_back();
        ledger.await_write(&writer);
        ledger.await_write(&api);
    });
    ledger.audit(&writer);
    ledger.audit(&api);
    // What was refused has not been stored behind the caller's back.
    assert_eq!(api.versions("refused").fails(40401).header(DEGRADED), None);
}

#[test]
fn the_first_write_after_a_silent_outage_succeeds() {
    let Some(database) = Database::create() else { return };
    let relay = Relay::to(&database);
    let api = relay.node();
    api.set_up_order(json!({}));

    relay.go_silent();
    // This read is waiting for the database when the node gives up on it.
    api.get("/subjects").gives(200).is(json!([ORDER]));
    expect_service_from_memory(&api);

    relay.come_back();
    await_health(&api, "ok");
    // The writer was idle, so nothing has told it that its own connection is dead too.
    api.register("s", numbered(1)).gives(200);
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

#[track_caller]
fn expect_service_from_memory(api: &Client) {
    await_health(api, "degraded");
    // None of these has been asked for before, so no cache can be what answers.
    api.validate(order()).valid().has_header(DEGRADED, "true");
    api.validate(order().without("/data/id")).invalid("payload", "/data/id");
    api.get("/schemas/ids/1").gives(200).has_header(DEGRADED, "true");
    api.versions(ORDER).gives(200).is(json!([1]));
    // Clients take a 404 as final, and another node may know better.
    api.get("/schemas/ids/999999").gives(503).has_header("retry-after", "");
    api.event_type("absent").problem(503).has_header("retry-after", "");
    api.register("refused", numbered(1)).gives(503).has_header("retry-after", "");
    api.declare("other", "{}").problem(503).has_header("retry-after", "");
}
