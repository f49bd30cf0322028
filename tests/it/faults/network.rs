//! The connection to the database fails in the middle of a write.

use std::thread;

use serde_json::json;

use super::await_health;
use crate::support::{Database, Ledger, Relay, Store, numbered, serve};

#[test]
fn a_node_that_goes_silent_with_the_lock_stops_nobody_and_recovers() {
    let Some(database) = Database::create() else { return };
    let relay = Relay::to(&database);
    let (cut_off, other) = (relay.node(), serve().on(&Store::from(&database)));
    let ledger = Ledger::default();
    ledger.write_during(&[&cut_off, &other, &cut_off, &other], || {
        let lock = relay.hold_answer_to("FOR UPDATE").wait();
        relay.go_silent();
        lock.deliver();
        await_health(&cut_off, "degraded");
        ledger.await_write(&other);
        relay.come_back();
        ledger.await_write(&cut_off);
    });
    ledger.audit(&cut_off);
    ledger.audit(&other);
}

#[test]
fn a_commit_whose_answer_is_lost_is_a_503_that_is_safe_to_repeat() {
    let Some(database) = Database::create() else { return };
    let relay = Relay::to(&database);
    let (api, other) = (relay.node(), serve().on(&Store::from(&database)));
    let commit = relay.hold_answer_to("; COMMIT");
    thread::scope(|scope| {
        scope.spawn(|| commit.wait().lose());
        api.register("s", numbered(1)).gives(503).has_header("retry-after", "");
    });

    other.versions("s").gives(200).is(json!([1]));
    api.register("s", numbered(1)).gives(200).has(json!({"id": 1, "version": 1}));
    api.register("s", numbered(2)).gives(200).has(json!({"id": 2, "version": 2}));
}

#[test]
fn under_load_lost_answers_and_cut_connections_mix_up_no_id() {
    let Some(database) = Database::create() else { return };
    let (relay, store) = (Relay::to(&database), Store::from(&database));
    let (unlucky, other) = (relay.node(), serve().on(&store));
    let ledger = Ledger::default();
    ledger.write_during(&[&unlucky, &other, &unlucky, &other], || {
        // The first leaves nothing stored, and the second everything.
        for query in ["FOR UPDATE", "; COMMIT"] {
            relay.hold_answer_to(query).wait().lose();
            ledger.await_write(&unlucky);
        }
        database.cut_connections();
        ledger.await_more();
    });
    for node in [&unlucky, &other, &serve().on(&store)] {
        ledger.audit(node);
    }
}
