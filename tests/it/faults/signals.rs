//! A node is frozen, or told to stop.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Client, Database, Ledger, Relay, Store, numbered, schema_body, serve};

/// Far more than a stop takes, and less than the timeouts that would end idle connections anyway.
const PROMPTLY: Duration = Duration::from_secs(10);

#[test]
fn a_node_frozen_with_the_lock_loses_it() {
    let Some(database) = Database::create() else { return };
    let relay = Relay::to(&database);
    let (frozen, other) = (relay.node(), serve().on(&Store::from(&database)));
    let ledger = Ledger::default();
    ledger.write_during(&[&frozen, &other, &frozen, &other], || {
        let lock = relay.hold_answer_to("FOR UPDATE").wait();
        frozen.signal("STOP");
        lock.deliver();
        ledger.await_write(&other);
        ledger.await_more();
        // It wakes in mid-write, with ids that others have given out since.
        frozen.signal("CONT");
        ledger.await_write(&frozen);
    });
    ledger.audit(&frozen);
    ledger.audit(&other);
}

#[test]
fn a_node_that_stalls_while_migrating_gives_up_and_keeps_no_other_from_starting() {
    let Some(database) = Database::create() else { return };
    let relay = Relay::to(&database);
    let lock = relay.hold_answer_to("pg_advisory_xact_lock");
    let stalled = serve().option("--database-url", &relay.url());
    thread::scope(|scope| {
        let refusal = scope.spawn(|| stalled.refusal());
        let _never_answered = lock.wait();
        serve().on(&Store::from(&database)).register("s", numbered(1)).gives(200);
        assert!(refusal.join().unwrap().contains("did not answer in time"));
    });
}

#[test]
fn sigterm_finishes_the_request_under_way_and_waits_for_no_idle_connection() {
    for store in Store::each() {
        let node = serve().on(&store);
        let (mut unused, mut kept_alive) = (connect(&node), connect(&node));
        send(&mut kept_alive, "HEAD /health/live", "");
        expect_status(&mut kept_alive, 200);
        // "Continue" says that the handler is waiting for the body.
        let (mut busy, body) = (connect(&node), schema_body(numbered(1)).to_string());
        let headers = format!(
            "Content-Type: application/json\r\nContent-Length: {}\r\nExpect: 100-continue\r\n",
            body.len()
        );
        send(&mut busy, "POST /subjects/s/versions", &headers);
        expect_status(&mut busy, 100);

        let start = Instant::now();
        node.signal("TERM");
        for idle in [&mut unused, &mut kept_alive] {
            assert_eq!(idle.read(&mut [0]).unwrap(), 0);
        }
        busy.write_all(body.as_bytes()).unwrap();
        expect_status(&mut busy, 200);
        assert_eq!(node.stop().code(), Some(0));
        assert!(start.elapsed() < PROMPTLY, "{:?}", start.elapsed());
        serve().on(&store).versions("s").gives(200).is(json!([1]));
    }
}

#[test]
fn sigterm_under_load_loses_nothing() {
    for store in Store::each() {
        let node = serve().on(&store);
        let ledger = Ledger::default();
        ledger.write_during(&[&node; 4], || node.signal("TERM"));
        assert_eq!(node.stop().code(), Some(0));
        ledger.audit(&serve().on(&store));
    }
}

fn connect(node: &Client) -> TcpStream {
    let stream = TcpStream::connect(node.url().trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(PROMPTLY)).unwrap();
    stream
}

fn send(stream: &mut TcpStream, request: &str, headers: &str) {
    let head = format!("{request} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n");
    stream.write_all(head.as_bytes()).unwrap();
}

/// Reads the head of one response, and no further.
#[track_caller]
fn expect_status(stream: &mut TcpStream, status: u16) {
    let (mut head, mut byte) = (String::new(), [0]);
    while !head.ends_with("\r\n\r\n") {
        stream.read_exact(&mut byte).unwrap();
        head.push(byte[0].into());
    }
    assert!(head.starts_with(&format!("HTTP/1.1 {status} ")), "{head}");
}
