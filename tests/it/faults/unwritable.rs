//! The database answers, and takes no writes.

use std::{fs, path::Path, process::Command};

use serde_json::json;
use tempfile::TempDir;

use super::await_health;
use crate::support::{Client, Database, Store, announce, numbered, serve, serve_at};

#[test]
fn a_full_disk_is_named_until_there_is_room() {
    let Some(disk) = SmallDisk::mount() else { return };
    let node = serve_at(&format!("sqlite://{}/eventry.db", disk.path().display()));
    node.register("s", numbered(1)).gives(200);

    let filler = disk.path().join("filler");
    fs::write(&filler, vec![0; SmallDisk::BYTES]).unwrap_err();
    expect_refused_writes(&node, "full");
    fs::remove_file(filler).unwrap();
    expect_recovery(&node);
}

#[test]
fn a_database_that_is_made_read_only_is_named_until_it_is_not() {
    let Some(database) = Database::create() else { return };
    let node = serve().on(&Store::from(&database));
    node.register("s", numbered(1)).gives(200);

    // As hosted databases do when their disk is nearly full.
    database.configure("default_transaction_read_only = on");
    database.cut_connections();
    expect_refused_writes(&node, "read-only");
    database.configure("default_transaction_read_only = off");
    expect_recovery(&node);
}

#[track_caller]
fn expect_refused_writes(node: &Client, cause: &str) {
    let large = json!({"description": "a".repeat(1 << 20)});
    node.register("large", &large).gives(503).mentions(cause).has_header("retry-after", "");
    node.declare("large", &large).problem(503).mentions(cause);
    node.get("/health/ready").gives(200).has(json!({"status": "degraded"})).mentions(cause);
    node.get("/metrics").gives(200).mentions("eventry_database_writable 0");
    // Reads are as sure as ever.
    node.versions("s").gives(200);
    node.versions("large").fails(40401);
}

/// With no write to show it.
#[track_caller]
fn expect_recovery(node: &Client) {
    await_health(node, "ok");
    node.get("/metrics").gives(200).mentions("eventry_database_writable 1");
    assert_eq!(node.get("/api/v1/changes").gives(200).each("items", "target"), ["s"]);
    node.register("t", numbered(2)).gives(200).has(json!({"id": 2}));
}

struct SmallDisk(TempDir);

impl SmallDisk {
    const BYTES: usize = 8 << 20;

    fn mount() -> Option<Self> {
        let (folder, size) = (TempDir::new().unwrap(), format!("size={}", Self::BYTES));
        let mut mount = Command::new("mount");
        mount.args(["-t", "tmpfs", "-o", &size, "tmpfs"]).arg(folder.path());
        if !mount.output().is_ok_and(|output| output.status.success()) {
            announce("Not testing a full disk, which needs the right to mount a tmpfs.");
            return None;
        }
        Some(Self(folder))
    }

    fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        Command::new("umount").arg(self.path()).status().ok();
    }
}
