//! A node that cannot honour what is stored says why, and answers nothing from what it remembers.

use serde_json::json;

use super::{Document, commit_later, query};
use crate::support::{Client, Database, ORDER, Server, Store, eventually, numbered, order, serve};

/// A node with [`ORDER`], and a client with the key `ci`.
fn node_with_key(store: &Store) -> (Server, Client) {
    let node = serve().env("EVENTRY_ADMIN_KEY", "admin").on(store);
    node.with_key("admin").set_up_order(json!({}));
    let client = node.with_key("admin").make_key("ci", "writer", &[]);
    (node, client)
}

fn revoke_key(store: &Store) {
    commit_later(store, "DELETE FROM api_keys", &[json!({"apiKey": "ci"})]);
}

fn await_readiness(node: &Client, status: u16) {
    eventually("readiness changes", || node.get("/health/ready").send().status == status);
}

#[track_caller]
fn expect_out_of_service(node: &Server, client: &Client, cause: &str) {
    await_readiness(node, 503);
    node.get("/health/ready").gives(503).has(json!({"status": "failing"})).mentions(cause);
    node.get("/health/live").gives(200);
    client.validate(order()).problem(503).has(json!({"code": "out_of_service"})).mentions(cause);
    client.get("/schemas/ids/1").gives(503).mentions(cause).has_header("retry-after", "");
    client.register("s", numbered(1)).gives(503).mentions(cause);
    node.get("/metrics").gives(200).mentions("eventry_ready 0").mentions("eventry_database_up 1");
    eventually("the log has the cause", || node.log().contains(cause));
    assert!(!node.log().contains("out of reach"));
}

#[test]
fn a_later_release_can_put_older_nodes_out_of_service() {
    for store in Store::each() {
        let (node, client) = node_with_key(&store);
        query(&store, "UPDATE head SET required_migration = 3");
        client.get("/subjects").gives(200);

        query(&store, "UPDATE head SET required_migration = 9999");
        // The very next read learns of it.
        client.get("/subjects").gives(503);
        revoke_key(&store);
        expect_out_of_service(&node, &client, "a newer Eventry has upgraded");
        let said = serve().option("--database-url", &store.url()).refusal();
        assert!(said.contains("a newer Eventry has upgraded") && said.contains("9999"), "{said}");
    }
}

#[test]
fn a_row_that_cannot_be_read_ends_service_until_it_is_replaced_or_mended() {
    for store in Store::each() {
        let (node, client) = node_with_key(&store);
        let document = Document::event_type(ORDER);
        document.extend(&store, json!({"/versions": "hush"}));
        revoke_key(&store);
        let restarted = serve().env("EVENTRY_ADMIN_KEY", "admin").on(&store);
        for node in [&node, &restarted] {
            expect_out_of_service(node, &node.with_key("admin"), "event_types");
            assert!(node.log().contains(ORDER) && !node.log().contains("hush"));
        }
        client.validate(order()).problem(503);

        document.extend(&store, json!({"/versions": {"min": 1, "max": 1}}));
        await_readiness(&node, 200);
        client.get("/subjects").fails(401);

        document.extend(&store, json!({"/versions": 1}));
        await_readiness(&node, 503);
        query(&store, "UPDATE event_types SET definition = '{}'");
        await_readiness(&node, 200);
        node.with_key("admin").validate(order()).valid();
    }
}

#[test]
fn a_change_that_does_not_say_what_it_touched_is_followed_all_the_same() {
    for store in Store::each() {
        let (_node, client) = node_with_key(&store);
        query(
            &store,
            "BEGIN; UPDATE head SET sequence = sequence + 1; DELETE FROM api_keys; \
             INSERT INTO changes SELECT sequence, token, 0, '', '', '', false, 'all' FROM head; COMMIT",
        );
        client.get("/subjects").fails(401);
    }
}

#[test]
fn a_query_that_fails_is_no_outage_and_a_later_outage_does_not_hide_it() {
    let Some(database) = Database::create() else { return };
    let store = Store::from(&database);
    let (node, client) = node_with_key(&store);
    query(&store, "ALTER TABLE api_keys RENAME COLUMN definition TO moved");
    revoke_key(&store);
    expect_out_of_service(&node, &client, "does not exist");

    database.go_down();
    for _ in 0..100 {
        client.validate(order()).problem(503);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    database.come_back();
    query(&store, "ALTER TABLE api_keys RENAME COLUMN moved TO definition");
    await_readiness(&node, 200);
    client.get("/subjects").fails(401);
}
