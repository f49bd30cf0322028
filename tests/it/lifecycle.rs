//! Starting, stopping, and starting again.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    Client, Edit, Manner, ORDER, Receiver, Store, numbered, order_schema, schema_body, serve,
};

#[test]
fn with_no_url_the_store_is_a_file_in_the_working_directory() {
    let folder = TempDir::new().unwrap();
    serve().in_folder(folder.path()).register("s", numbered(1)).gives(200);
    assert!(folder.path().join("eventry.db").is_file());
    serve().in_folder(folder.path()).get("/subjects").gives(200).is(json!(["s"]));
}

#[test]
fn the_url_may_come_from_the_environment() {
    let folder = TempDir::new().unwrap();
    for store in Store::each() {
        serve().on(&store).register("s", numbered(1)).gives(200);
        for variable in ["DATABASE_URL", "EVENTRY_DATABASE_URL"] {
            let api = serve().env(variable, &store.url()).in_folder(folder.path());
            api.get("/subjects").gives(200).is(json!(["s"]));
        }
    }
}

#[test]
fn a_start_that_cannot_work_says_why() {
    for (option, value, culprit) in [
        ("--database-url", "ledger://somewhere", "postgres://"),
        ("--seed", "no-such-folder", "no-such-folder"),
    ] {
        let said = serve().option(option, value).refusal();
        assert!(said.contains(culprit), "{said}");
    }
}

#[test]
fn an_address_that_is_taken_is_named() {
    let folder = TempDir::new().unwrap();
    let first = serve().in_folder(folder.path());
    let address = first.url().trim_start_matches("http://");
    let said = serve().listen(address).refusal();
    assert!(said.contains(address), "{said}");
}

#[test]
fn a_healthy_server_says_so_logs_json_and_stops_cleanly() {
    for api in serve().on_each_store() {
        api.get("/health/live").gives(200);
        assert_eq!(api.get("/health/ready").gives(200).header("eventry-degraded"), None);
        let log = api.log();
        assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
        assert_eq!(api.stop().code(), Some(0));
    }
}

#[test]
fn every_kind_of_write_survives_kill_9() {
    for store in Store::each() {
        let first = serve().seeded().on(&store);
        let purged_id = write_one_of_everything(&first);
        let before = read_everything(&first);
        first.signal("KILL");

        let second = serve().seeded().on(&store);
        assert_eq!(read_everything(&second), before);
        second.delete(&format!("/subjects/{ORDER}")).fails(42206);
        second.delete("/subjects/target").fails(42206);
        // The numbers of what was erased are remembered too.
        let next = order_schema().with("/properties/tax", json!({}));
        second
            .revise(ORDER, 1, next)
            .gives(201)
            .has(json!({"id": purged_id + 1, "revision": "1.2.0"}));
    }
}

/// Returns the highest id, whose schema is gone again.
fn write_one_of_everything(api: &Client) -> u64 {
    api.set_up_order(json!({"aliases": ["legacy"], "deprecations": [{"sunset": "2099-06-01"}]}));
    api.revise(ORDER, 1, order_schema().with("/properties/gift", json!({}))).gives(201);
    api.delete(&format!("/api/v1/event-types/{ORDER}/versions/1/schemas/1.1.0")).gives(204);
    api.delete("/api/v1/event-types/commerce.sync.failed?force=true").gives(204);
    api.put("/config", json!({"compatibility": "FULL"})).gives(200);
    api.put("/config/target", json!({"normalize": true})).gives(200);

    api.register("target", numbered(1)).gives(200);
    let references = json!([{"name": "target.json", "subject": "target", "version": 1}]);
    let referrer = schema_body(json!({"$ref": "target.json"})).with("/references", references);
    api.post("/subjects/referrer/versions", referrer).gives(200);

    api.register("soft", numbered(2)).gives(200);
    api.delete("/subjects/soft").gives(200);
    let purged = api.register("purged", numbered(3)).gives(200);
    api.delete("/subjects/purged").gives(200);
    api.delete("/subjects/purged?permanent=true").gives(200);
    purged["id"].as_u64().unwrap()
}

fn read_everything(api: &Client) -> [Value; 6] {
    [
        "/api/v1/envelopes",
        "/api/v1/event-types",
        "/api/v1/event-types/shop.order.placed/versions/1/schemas",
        "/config",
        "/config/target",
        "/schemas?deleted=true",
    ]
    .map(|path| api.get(path).gives(200).json)
}

#[test]
fn after_a_stop_the_one_file_holds_everything() {
    let [home, copy] = [(); 2].map(|()| tempfile::TempDir::new().unwrap());
    let api = serve().in_folder(home.path());
    let receiver = Receiver::start(Manner::Forget);
    api.subscribe("hook", json!({"url": receiver.url})).gives(201);
    api.register("kept", numbered(1)).gives(200);
    // These two open connections of their own.
    api.await_deliveries("hook", "delivered", 1);
    api.get("/api/v1/changes").gives(200);
    assert!(api.stop().success());

    std::fs::copy(home.path().join("eventry.db"), copy.path().join("eventry.db")).unwrap();
    serve().in_folder(copy.path()).versions("kept").gives(200).is(json!([1]));
}
