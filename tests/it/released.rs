//! Databases that released versions wrote: this one opens each, and gives the same answers.
//!
//! A folder in `tests/released/` has a database for each store, and beside it a [`Record`] of
//! what that version said about it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{collections::BTreeMap, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::support::{
    Client, Edit, Manner, ORDER, Receiver, Store, avro_body, numbered, order_schema, protobuf_body,
    schema_body, serve,
};

const RELEASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released");

#[derive(Serialize, Deserialize)]
struct Record {
    /// The secret of the one key, an admin's.
    key: String,
    /// The live versions.
    registrations: Vec<Registration>,
    /// By the path of a GET. A later version may add fields to them.
    answers: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct Registration {
    subject: String,
    body: Value,
    id: u64,
    guid: String,
}

#[test]
fn each_released_database_keeps_its_contents_and_its_ids() {
    let entries = fs::read_dir(RELEASES).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(!releases.is_empty());
    for release in releases {
        for store in Store::each() {
            let (database, record) = files(&release, &store);
            eprintln!("Opening {}", database.display());
            load(&database, &store);
            check(
                &serve().on(&store),
                &serde_json::from_slice(&fs::read(record).unwrap()).unwrap(),
            );
        }
    }
}

pub fn load_first_release(store: &Store) {
    load(&files(&Path::new(RELEASES).join("0.1.0"), store).0, store);
}

#[test]
#[ignore = "it writes tests/released/ for this version, and needs `pg_dump`"]
fn write_this_release() {
    let release = Path::new(RELEASES).join(env!("CARGO_PKG_VERSION"));
    let stores: Vec<_> = Store::each().collect();
    assert_eq!(stores.len(), 2, "a release needs both stores");
    fs::create_dir_all(&release).unwrap();
    for store in stores {
        let server = serve().on(&store);
        let said = fill(&server);
        assert!(server.stop().success());
        let (database, record) = files(&release, &store);
        save(&store, &database);
        fs::write(record, format!("{:#}\n", json!(said))).unwrap();
    }
}

fn check(server: &Client, record: &Record) {
    server.get("/subjects").fails(401);
    let api = server.with_key(&record.key);
    for (path, answer) in &record.answers {
        api.get(path).gives(200).has(answer.clone());
    }

    let changes = || api.get("/api/v1/changes").gives(200).json;
    let register_again = |suffix: &str| {
        for Registration { subject, body, id, guid } in &record.registrations {
            let answer = api.register_body(&format!("{subject}{suffix}"), body).gives(200);
            answer.has(json!({"id": id, "guid": guid}));
        }
    };
    let before = changes();
    register_again("");
    assert_eq!(changes(), before, "a schema was stored twice");
    register_again("-elsewhere");

    let highest = record.registrations.iter().map(|registration| registration.id).max();
    assert!(api.register("new", numbered(0)).gives(200)["id"].as_u64() > highest);
}

/// Stores one of everything.
fn fill(server: &Client) -> Record {
    let key = server.post("/api/v1/keys", json!({"name": "ops", "role": "admin"})).gives(201);
    let key = key["secret"].as_str().unwrap().to_owned();
    let api = server.with_key(&key);

    api.register("retired", numbered(1)).gives(200);
    api.delete("/subjects/retired/versions/1").gives(200);
    api.declare("shop.draft", "{}").gives(201);
    api.revise("shop.draft", 2, numbered(2)).gives(201);
    api.delete("/subjects/shop.draft.v2").gives(200);
    api.delete("/subjects/shop.draft.v2?permanent=true").gives(200);
    let mut schemas = plain_schemas();
    schemas.extend(declare_order(&api));
    let registrations: Vec<_> = (schemas.into_iter())
        .map(|(subject, body)| {
            let answer = api.register_body(subject, &body).gives(200);
            let (id, guid) = (answer["id"].as_u64().unwrap(), answer["guid"].as_str().unwrap());
            Registration { subject: subject.to_owned(), body, id, guid: guid.to_owned() }
        })
        .collect();
    api.set_level("invoice", "FULL_TRANSITIVE");
    api.put_mode("money", "READONLY").gives(200);

    let paths = [
        "/schemas?deleted=true&subjectPrefix=:*:",
        "/subjects",
        "/contexts",
        "/config/invoice",
        "/mode/money",
        "/api/v1/envelopes/shop",
        &format!("/api/v1/event-types/{ORDER}"),
        &format!("/api/v1/event-types/{ORDER}/versions/1/schemas"),
        "/api/v1/keys",
        "/api/v1/subscriptions/chat",
        "/api/v1/subscriptions/chat/deliveries",
        "/api/v1/changes",
    ];
    let answers = paths.map(|path| (path.to_owned(), api.get(path).gives(200).json)).into();
    Record { key, registrations, answers }
}

/// In each format, a schema and one that refers to it. Then one in a context.
fn plain_schemas() -> Vec<(&'static str, Value)> {
    let refer = |name, subject| json!([{"name": name, "subject": subject, "version": 1}]);
    let record = |name, field: &str| {
        let fields = json!([{"name": "value", "type": field}]);
        avro_body(json!({"type": "record", "name": name, "namespace": "shop", "fields": fields}))
    };
    let invoice = record("Invoice", "shop.Money")
        .with("/references", refer("shop.Money", "money"))
        .with("/metadata", json!({"properties": {"owner": "Zoë's team"}}));
    let parcel = protobuf_body(r#"import "place.proto"; message Parcel { Place to = 1; }"#);
    let item = schema_body(json!({"type": "object", "properties": {"sku": {"$ref": "sku.json"}}}));
    vec![
        ("money", record("Money", "long")),
        ("invoice", invoice),
        ("place", protobuf_body("message Place { string city = 1; }")),
        ("parcel", parcel.with("/references", refer("place.proto", "place"))),
        ("sku", schema_body(json!({"type": "string", "pattern": r"^\d+$"}))),
        ("item", item.with("/references", refer("sku.json", "sku"))),
        (":.staging:money", record("Money", "double")),
    ]
}

/// Declares [`ORDER`], and gives its revisions. Its deprecation is left in the outbox as a dead
/// letter, which stays as it is and makes no server call anyone.
fn declare_order(api: &Client) -> [(&'static str, Value); 2] {
    let envelope = json!({
        "schema": {"type": "object", "required": ["type", "body"]},
        "pointers": {"payload": "/body"},
        "defaults": {"/id": {"generate": "uuid"}},
    });
    api.put("/api/v1/envelopes/shop", envelope).gives(201);
    let definition = json!({
        "envelope": "shop",
        "publisher": "Shop",
        "consumers": ["Billing"],
        "aliases": ["shop.order.made"],
        "routing": {"exchange": "shop.events", "routingKey": "order.placed.{id}"},
    });
    api.set_up_order(definition.clone());
    let revised = order_schema().with("/properties/gift", json!({"type": "boolean"}));
    api.revise(ORDER, 1, &revised).gives(201);

    let receiver = Receiver::start(Manner::Answer(500));
    let subscription = |url: &str| json!({"url": url, "events": ["eventry.event_type.deprecated"], "maxAttempts": 1});
    api.subscribe("chat", subscription(&receiver.url)).gives(201);
    let deprecations = json!([{"alias": "shop.order.made", "sunset": "2999-01-01"}]);
    api.declare(ORDER, definition.with("/deprecations", deprecations)).gives(200);
    api.await_deliveries("chat", "dead_letter", 1);
    api.subscribe("chat", subscription("http://127.0.0.1:1/")).gives(200);
    api.await_deliveries("chat", "dead_letter", 1);

    [order_schema(), revised].map(|schema| (ORDER, schema_body(schema)))
}

/// A release's database for this kind of store, and its record.
fn files(release: &Path, store: &Store) -> (PathBuf, PathBuf) {
    let database = release.join(match store {
        Store::Sqlite(_) => "sqlite.db",
        Store::Postgres(_) => "postgres.sql",
    });
    (database.clone(), database.with_extension("json"))
}

fn load(file: &Path, store: &Store) {
    let url = store.url();
    if let Some(path) = url.strip_prefix("sqlite://") {
        return fs::write(path, fs::read(file).unwrap()).unwrap();
    }
    let dump = AssertSqlSafe(fs::read_to_string(file).unwrap());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let mut connection = PgConnection::connect(&url).await.unwrap();
        sqlx::raw_sql(dump).execute(&mut connection).await.unwrap();
    });
}

fn save(store: &Store, file: &Path) {
    let url = store.url();
    if let Some(path) = url.strip_prefix("sqlite://") {
        return fs::write(file, fs::read(path).unwrap()).unwrap();
    }
    let options = ["--inserts", "--no-owner", "--no-privileges", "--encoding=UTF8"];
    let dump = Command::new("pg_dump").args(options).arg(url).output().expect("pg_dump");
    assert!(dump.status.success(), "{}", String::from_utf8_lossy(&dump.stderr));
    fs::write(file, portable(&String::from_utf8(dump.stdout).unwrap())).unwrap();
}

/// A dump without comments, psql's commands and settings, which differ between PostgreSQL's versions.
fn portable(dump: &str) -> String {
    let noise = ["\n", "--", "\\", "SET ", "SELECT pg_catalog.set_config"];
    let (mut kept, mut is_in_string) = (String::new(), false);
    for line in dump.split_inclusive('\n') {
        if is_in_string || !noise.iter().any(|start| line.starts_with(start)) {
            kept.push_str(line);
            is_in_string ^= line.matches('\'').count() % 2 == 1;
        }
    }
    kept
}
