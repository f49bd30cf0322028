//! A revision's number stands for one schema for good.

use serde_json::json;
use tempfile::TempDir;

use crate::support::{
    Client, Database, Edit, ORDER, Store, eventually, numbered, order_schema, schema_body, serve,
};

/// Version 2 is outside the range, so its revisions can be erased.
const SUBJECT: &str = "shop.order.placed.v2";

#[track_caller]
fn erase(api: &Client, path: &str) {
    api.delete(&format!("/subjects/{SUBJECT}{path}")).gives(200);
    api.delete(&format!("/subjects/{SUBJECT}{path}?permanent=true")).gives(200);
}

/// Registers the order with one more field.
#[track_caller]
fn expect_revision(api: &Client, field: &str, revision: &str) {
    let schema = order_schema().with(&format!("/properties/{field}"), json!({"type": "string"}));
    api.revise(ORDER, 2, schema).gives(201).has(json!({"revision": revision}));
}

#[test]
fn no_erasure_frees_a_number_on_any_node() {
    for store in Store::each() {
        let (one, other) = (serve().on(&store), serve().on(&store));
        one.declare(ORDER, "{}").gives(201);
        one.revise(ORDER, 2, order_schema()).gives(201);
        for (title, revision) in [("One", "2.0.1"), ("Other", "2.0.2")] {
            let reworded = order_schema().with("/title", title);
            one.revise(ORDER, 2, reworded).gives(201).has(json!({"revision": revision}));
            erase(&other, "/versions/2");
        }
        expect_revision(&one, "a", "2.1.0");
        erase(&one, "/versions/2");
        expect_revision(&other, "b", "2.2.0");
        erase(&one, "");
        expect_revision(&serve().on(&store), "c", "2.3.0");

        one.delete(&format!("/api/v1/event-types/{ORDER}?force=true")).gives(204);
        erase(&one, "");
        // Confluent's version numbers do start again, and its ids do not.
        other.register(SUBJECT, numbered(1)).gives(200).has(json!({"version": 1, "id": 7}));
        other.declare(ORDER, "{}").gives(201);
        let listed = one.get(&format!("/api/v1/event-types/{ORDER}/versions/2/schemas")).gives(200);
        assert_eq!(listed.each("items", "revision"), ["2.4.0"]);
    }
}

#[test]
fn only_the_schema_that_had_a_number_is_imported_under_it() {
    for store in Store::each() {
        let api = serve().on(&store);
        api.declare(ORDER, "{}").gives(201);
        api.revise(ORDER, 2, numbered(1)).gives(201);
        api.delete(&format!("/subjects/{SUBJECT}")).gives(200);
        // Entering the mode erases what is soft-deleted.
        api.put_mode(SUBJECT, "IMPORT").gives(200);
        let import = |number| {
            let body = schema_body(numbered(number)).with("/id", number).with("/revision", "2.0.0");
            api.register_body(SUBJECT, body)
        };
        import(2).fails(42205).mentions("2.0.0");
        import(1).gives(200);
    }
}

#[test]
fn a_number_that_a_restore_has_lost_is_not_given_out_again() {
    let Some(database) = Database::create() else { return };
    serve().on(&Store::from(&database)).declare(ORDER, "{}").gives(201);
    let (backup, folder) = (database.back_up(), TempDir::new().unwrap());
    let api = serve().option("--database-url", &database.url()).in_folder(folder.path());
    expect_revision(&api, "a", "2.0.0");

    database.restore(&backup);
    eventually("the node reloads", || api.versions(SUBJECT).send().status == 404);
    expect_revision(&serve().on(&Store::from(&database)), "b", "2.1.0");
}
