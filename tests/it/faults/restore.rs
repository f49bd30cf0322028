//! The database goes back to a backup. Messages still carry the ids that it has forgotten.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    Client, Database, Relay, Server, Store, concurrently, eventually, numbered, serve,
};

#[test]
fn no_id_is_given_out_twice_by_nodes_that_write_through_a_restore() {
    let Some((database, backup)) = backed_up() else { return };
    let folder = TempDir::new().unwrap();
    let nodes = [(); 2].map(|()| start(&database.url(), &folder));
    let ids = concurrently(4, |writer| {
        let mut ids = Vec::new();
        for round in 0..30 {
            if (writer, round) == (0, 10) {
                // A node can tell only if it has seen something that the backup lacks.
                nodes[1].get("/subjects/s-100/versions").gives(200);
                database.restore(&backup);
            }
            ids.push(register(&nodes[writer % 2], 100 * (writer + 1) + round));
        }
        ids
    })
    .concat();
    assert_eq!(BTreeSet::from_iter(&ids).len(), ids.len(), "{ids:?}");

    let fresh = start(&database.url(), &folder).get("/schemas").gives(200).json;
    for node in &nodes {
        eventually("the node agrees", || node.get("/schemas").send().json == fresh);
    }
}

#[test]
fn a_restore_is_noticed_when_the_sequence_has_caught_up_and_what_it_lost_is_saved() {
    let Some((database, backup)) = backed_up() else { return };
    let folder = TempDir::new().unwrap();
    let node = start(&database.url(), &folder);
    let lost = register(&node, 2);
    node.get(&format!("/schemas/ids/{lost}")).gives(200);
    // The backup moves on to the same sequence, by another way.
    serve().on(&Store::from(&backup)).set_level("s-1", "FULL");

    database.restore(&backup);
    eventually("the node reloads", || node.get("/subjects").send().json == json!(["s-1"]));
    eventually("the id is gone", || node.get(&format!("/schemas/ids/{lost}")).send().status == 404);
    node.get("/config/s-1").gives(200).has(json!({"compatibilityLevel": "FULL"}));
    assert!(register(&node, 3) > lost);

    let file = fs::read_dir(&folder).unwrap().next().expect("no file was saved").unwrap();
    let saved: Value = serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap();
    assert_eq!((&saved["subject"], &saved["id"]), (&json!("s-2"), &json!(lost)));
    assert_eq!(saved["schema"].as_str().unwrap().parse::<Value>().unwrap(), numbered(2));
}

#[test]
fn a_node_that_missed_the_last_writes_before_a_restore_does_not_reuse_their_ids() {
    let Some((database, backup)) = backed_up() else { return };
    let (relay, folder) = (Relay::to(&database), TempDir::new().unwrap());
    let (behind, ahead) = (start(&relay.url(), &folder), start(&database.url(), &folder));
    register(&behind, 2);
    relay.go_silent();
    let unseen = register(&ahead, 3);
    drop(ahead);

    database.restore(&backup);
    relay.come_back();
    assert!(register(&behind, 4) > unseen);
}

/// A database with one schema, and its backup.
fn backed_up() -> Option<(Arc<Database>, Arc<Database>)> {
    let database = Database::create()?;
    register(&serve().on(&Store::from(&database)), 1);
    let backup = database.back_up();
    Some((database, backup))
}

/// The folder is where the node saves what a restore has lost.
fn start(url: &str, folder: &TempDir) -> Server {
    serve().option("--database-url", url).in_folder(folder.path())
}

/// Tries until the schema is acknowledged, and returns its id.
fn register(node: &Client, number: usize) -> u64 {
    let mut id = None;
    eventually("the write is acknowledged", || {
        let answer = node.register(&format!("s-{number}"), numbered(number)).send();
        id = (answer.status != 503).then(|| answer.has_status(200)["id"].as_u64().unwrap());
        id.is_some()
    });
    id.unwrap()
}
