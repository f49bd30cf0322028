//! The steps of `docs/operations.md`, run as they stand there, and the SQLite file that they copy.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use tempfile::TempDir;

use crate::support::{Client, Database, Server, Store, eventually, numbered, serve};

const SUBJECTS: usize = 40;

/// Runs the `sh` block of the page that starts with this comment, and says whether it succeeded.
fn documented_step(comment: &str, folder: &Path, database_url: &str) -> bool {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/operations.md"));
    let page = page.unwrap();
    let start = page.find(&format!("```sh\n# {comment}")).expect(comment) + "```sh\n".len();
    let script = page[start..].split("```").next().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder).env("EVENTRY_DATABASE_URL", database_url);
    shell.output().unwrap().status.success()
}

fn fill(api: &Client, numbers: std::ops::Range<usize>) {
    for number in numbers {
        api.register(&format!("s-{number}"), numbered(number)).gives(200);
    }
}

#[track_caller]
fn expect_the_backup(api: &Client) {
    assert_eq!(api.get("/subjects").gives(200).json.as_array().unwrap().len(), SUBJECTS);
    assert!(api.register("next", numbered(999)).gives(200)["id"].as_u64() > Some(SUBJECTS as u64));
}

fn start_in(folder: &TempDir) -> Server {
    serve().in_folder(folder.path())
}

fn has_log(folder: &TempDir) -> bool {
    fs::metadata(folder.path().join("eventry.db-wal")).is_ok_and(|log| log.len() > 0)
}

#[test]
fn the_one_file_is_a_whole_backup_however_the_server_ended() {
    for signal in ["TERM", "HUP", "KILL"] {
        let folder = TempDir::new().unwrap();
        let api = start_in(&folder);
        fill(&api, 0..SUBJECTS);
        if signal == "KILL" {
            eventually("the log is checkpointed", || !has_log(&folder));
        }
        api.signal(signal);
        assert_eq!(api.wait().code(), (signal != "KILL").then_some(0), "{signal}");
        assert!(documented_step("Back up SQLite", folder.path(), ""));

        fill(&start_in(&folder), SUBJECTS..2 * SUBJECTS);
        assert!(documented_step("Restore SQLite", folder.path(), ""));
        expect_the_backup(&start_in(&folder));
    }
}

#[test]
fn a_backup_that_is_put_beside_another_log_is_neither_served_nor_harmed() {
    let folder = TempDir::new().unwrap();
    let (database, backup) = (folder.path().join("eventry.db"), folder.path().join("backup.db"));
    let api = start_in(&folder);
    fill(&api, 0..SUBJECTS);
    api.stop();
    assert!(documented_step("Back up SQLite", folder.path(), ""));

    let api = start_in(&folder);
    fill(&api, SUBJECTS..5 * SUBJECTS);
    api.stop();
    // Killed straight after a write, before its checkpoint.
    let mut number = 5 * SUBJECTS;
    while !has_log(&folder) {
        number += 1;
        fill(&start_in(&folder), number..number + 1);
    }
    assert!(!documented_step("Back up SQLite", folder.path(), ""));

    fs::copy(&backup, &database).unwrap();
    let url = format!("sqlite://{}", database.display());
    let refusal = serve().option("--database-url", &url).refusal();
    assert!(refusal.contains("eventry.db-wal does not belong"), "{refusal}");
    assert!(fs::read(&backup).unwrap() == fs::read(&database).unwrap());
}

#[test]
fn a_server_whose_file_is_replaced_stops() {
    let folder = TempDir::new().unwrap();
    let api = start_in(&folder);
    let (database, other) = (folder.path().join("eventry.db"), folder.path().join("other.db"));
    fs::copy(&database, &other).and_then(|_| fs::rename(&other, &database)).unwrap();
    eventually("it says why", || api.log().contains("deleted or replaced"));
    assert_eq!(api.wait().code(), Some(2));
}

#[test]
fn the_file_and_its_side_files_are_private() {
    let folder = TempDir::new().unwrap();
    let paths =
        ["eventry.db", "eventry.db-wal", "eventry.db-shm"].map(|name| folder.path().join(name));
    for _ in ["made", "left open to all"] {
        let api = start_in(&folder);
        fill(&api, 0..1);
        for path in &paths {
            assert_eq!(fs::metadata(path).unwrap().mode() & 0o777, 0o600, "{path:?}");
            fs::set_permissions(path, fs::Permissions::from_mode(0o644)).unwrap();
        }
    }
}

#[test]
fn a_server_under_nohup_outlives_a_hangup() {
    let api = serve().under_nohup().on(&Store::each().next().unwrap());
    api.signal("HUP");
    thread::sleep(Duration::from_millis(300));
    api.get("/subjects").gives(200).is(json!([]));
}

#[test]
fn a_dump_of_postgresql_restores_under_a_running_node() {
    let Some(database) = Database::create() else { return };
    let folder = TempDir::new().unwrap();
    let api = serve().option("--database-url", &database.url()).in_folder(folder.path());
    fill(&api, 0..SUBJECTS);
    assert!(documented_step("Back up PostgreSQL", folder.path(), &database.url()));
    fill(&api, SUBJECTS..SUBJECTS + 1);

    assert!(documented_step("Restore PostgreSQL", folder.path(), &database.url()));
    eventually("the node reloads", || api.versions(&format!("s-{SUBJECTS}")).send().status == 404);
    expect_the_backup(&api);
}
