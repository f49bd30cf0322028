//! What goes into the statements of a commit stays data, and secrets stay out of their text.

use serde_json::json;

use super::own_cluster;
use crate::support::{Database, Edit, Fsync, Store, numbered, schema_body, serve, serve_at};

const AWKWARD: [&str; 8] =
    ["'", "\\", "\\'); DELETE FROM head; --", "$$", "$q$", "$q", "$1 {} $", "/* é😀"];

#[test]
fn texts_that_look_like_sql_are_stored_as_they_are() {
    for store in Store::each() {
        let api = serve().on(&store);
        for text in AWKWARD {
            let reference = json!({"name": text, "subject": "base", "version": 1});
            api.register("base", numbered(0)).gives(200);
            let body = schema_body(json!({"title": text})).with("/references", json!([reference]));
            let subject: String = form_urlencoded::byte_serialize(text.as_bytes()).collect();
            api.register_body(&subject.replace('+', "%20"), body).gives(200);
        }
        let before = api.get("/schemas").gives(200);
        let subjects = before.json.as_array().unwrap().iter().map(|row| &row["subject"]);
        assert_eq!(
            subjects.filter(|subject| AWKWARD.iter().any(|text| subject == text)).count(),
            8
        );
        serve().on(&store).get("/schemas").gives(200).is(before.json);
    }
}

#[test]
fn a_commit_that_the_database_rejects_stores_nothing_and_logs_no_secret() {
    let Some(cluster) = own_cluster("A rejected commit", Fsync::Off) else { return };
    let database = Database::create_on(&cluster.url());
    let api = serve_at(&database.url());
    database.alter("ALTER TABLE changes ADD CONSTRAINT not_that CHECK (target <> 'doomed')");

    let hook = json!({"url": "http://me:hush1@127.0.0.1:1/", "secret": "hush2"});
    api.subscribe("doomed", hook).problem(500);
    api.register("doomed", numbered(1)).gives(500);
    api.register("spared", numbered(2)).gives(200).has(json!({"id": 1}));

    let log = cluster.log();
    assert!(log.contains("not_that") && !log.contains("hush"), "{log}");
    let restarted = serve_at(&database.url());
    restarted.get("/subjects").gives(200).is(json!(["spared"]));
    restarted.get("/api/v1/subscriptions/doomed").problem(404);
}
