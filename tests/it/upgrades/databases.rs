//! Databases that are shared, restricted or unfit.

use serde_json::json;
use sqlx::{
    Connection, PgConnection, SqlSafeStr, SqliteConnection,
    migrate::{Migration, MigrationType, Migrator},
};

use super::query;
use crate::{
    released::load_first_release,
    support::{Cluster, Database, Fsync, Store, eventually, numbered, serve, serve_at, skip},
};

/// What another application's migrator does at its start. It fails on any row that is not its own.
fn run_other_application(store: &Store) {
    let sql = "CREATE TABLE invoices (id integer)".into_sql_str();
    let first = Migration::new(1, "invoices".into(), MigrationType::Simple, sql, false);
    let (migrator, url) = (Migrator::with_migrations(vec![first]), store.url());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        match store {
            Store::Sqlite(_) => {
                let mut connection =
                    SqliteConnection::connect(&format!("{url}?mode=rwc")).await.unwrap();
                migrator.run(&mut connection).await.unwrap();
                connection.close().await.unwrap();
            }
            Store::Postgres(_) => {
                migrator.run(&mut PgConnection::connect(&url).await.unwrap()).await.unwrap();
            }
        }
    });
}

#[test]
fn another_sqlx_application_can_come_before_or_after() {
    let beginnings: [fn(&Store); 3] = [run_other_application, |_| {}, load_first_release];
    for begin in beginnings {
        for store in Store::each() {
            begin(&store);
            for number in 0..2 {
                let node = serve().env("EVENTRY_ADMIN_KEY", "admin").on(&store);
                node.with_key("admin").register("s", numbered(number)).gives(200);
                run_other_application(&store);
            }
        }
    }
}

#[test]
fn a_table_of_another_application_with_one_of_our_names_is_named_and_left_alone() {
    for table in ["head", "outbox"] {
        for store in Store::each() {
            run_other_application(&store);
            query(
                &store,
                &format!("CREATE TABLE {table} (a text); INSERT INTO {table} VALUES ('theirs')"),
            );
            let said = serve().option("--database-url", &store.url()).refusal();
            assert!(said.contains(table) && said.contains("Another application"), "{said}");
            assert_eq!(query(&store, &format!("SELECT a FROM {table}")), ["theirs"]);
        }
    }
}

#[test]
fn a_schema_of_its_own_keeps_the_names_apart() {
    let Some(database) = Database::create() else { return };
    database.alter("CREATE TABLE outbox (a text); CREATE SCHEMA eventry");
    let url = format!("{}&options=-csearch_path%3Deventry", database.url());
    serve_at(&url).register("s", numbered(1)).gives(200);
    serve_at(&url).versions("s").gives(200).is(json!([1]));
}

/// For roles and databases that must not outlive the test.
fn own_cluster() -> Option<Cluster> {
    Cluster::start(Fsync::Off).or_else(|| skip("Roles and encodings", "PostgreSQL's binaries"))
}

#[test]
fn a_role_that_may_create_nothing_serves_a_migrated_database() {
    let Some(cluster) = own_cluster() else { return };
    let database = Database::create_on(&cluster.url());
    database.alter(
        "CREATE ROLE node LOGIN PASSWORD 'node'; REVOKE CREATE ON SCHEMA public FROM PUBLIC",
    );
    let url = format!("{}&user=node&password=node", database.url());
    let said = serve().option("--database-url", &url).refusal();
    assert!(said.contains("permission denied") && said.contains("as a role that owns"), "{said}");

    drop(serve_at(&database.url()));
    database.alter("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO node");
    let node = serve_at(&url);
    node.subscribe("hook", json!({"url": "http://127.0.0.1:1/"})).gives(201);
    node.register("s", numbered(1)).gives(200);

    database.alter("ALTER ROLE node PASSWORD 'rotated'");
    database.cut_connections();
    eventually("the node names the cause", || {
        let health = node.get("/health/ready").send();
        health.text.contains("password authentication failed")
    });
    // As in any outage: a rotation that misses the nodes must not stop every producer.
    node.get("/health/ready").gives(200).has(json!({"status": "degraded"}));
    node.versions("s").gives(200);
}

#[test]
fn a_database_is_refused_unless_it_holds_any_text() {
    let Some(cluster) = own_cluster() else { return };
    let database = Database::create_on(&cluster.url());
    let create = |encoding: &str| {
        database.alter(&format!(
            "CREATE DATABASE \"{encoding}\" ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"
        ));
        format!("{}&dbname={encoding}", database.url())
    };
    for encoding in ["LATIN1", "WIN1252"] {
        let said = serve().option("--database-url", &create(encoding)).refusal();
        assert!(said.contains(&format!("its encoding is {encoding}")), "{said}");
    }
    let url = create("SQL_ASCII");
    serve_at(&url).register("s", json!({"title": "€"})).gives(200);
    serve_at(&url).get("/schemas/ids/1").gives(200).mentions("€");
}
