//! A closed server never opens by itself, and nobody is locked out of it for good.

use serde_json::json;

use super::{KEY, guarded};
use crate::support::{Database, Store, eventually, numbered, serve, servers};

#[test]
fn the_only_admin_key_is_revoked_only_by_force_and_the_server_stays_closed() {
    for store in Store::each() {
        let (here, there) = (serve().on(&store), serve().on(&store));
        let admin = here.make_key("only", "admin", &[]);
        let revoke = || admin.delete("/api/v1/keys/only");
        revoke().problem(409).has(json!({"code": "locks_out"}));
        revoke().query("dryRun=true").problem(409);
        revoke().query("force=true").gives(204);

        admin.get("/subjects").fails(401);
        // Another node hears of it with its next poll.
        eventually("the key is gone there", || {
            there.get("/subjects").send().text.contains("closed")
        });
        for node in [&here, &there, &serve().on(&store)] {
            node.register("s", numbered(1)).fails(401);
            node.get("/subjects").fails(401).mentions("EVENTRY_ADMIN_KEY");
        }
        let rescued = guarded().on(&store).with_key(KEY).make_key("new", "admin", &[]);
        let secret = rescued.authorization().unwrap().trim_start_matches("Bearer ");
        let trail = here.with_key(secret).get("/api/v1/changes").gives(200);
        assert_eq!(trail["items"][1]["forced"], true);
    }
}

#[test]
fn a_key_is_revoked_freely_while_an_admin_has_another_way_in() {
    for api in servers() {
        let first = api.make_key("first", "admin", &[]);
        first.make_key("ci", "writer", &[]);
        first.delete("/api/v1/keys/first").problem(409);
        first.make_key("second", "admin", &[]);
        first.delete("/api/v1/keys/first").gives(204);
    }
    for api in guarded().on_each_store() {
        api.with_key(KEY).make_key("only", "admin", &[]).delete("/api/v1/keys/only").gives(204);
    }
}

#[test]
fn a_first_key_that_is_no_admins_is_refused() {
    for api in servers() {
        for role in ["reader", "writer"] {
            let make = || api.post("/api/v1/keys", json!({"name": "ci", "role": role}));
            make().problem(409).mentions("role admin");
            make().query("dryRun=true").problem(409);
        }
        let document = api.get("/openapi.json").gives(200).json;
        let example = &document["components"]["schemas"]["Key"]["example"];
        api.post("/api/v1/keys", example).gives(201);
    }
}

#[test]
fn a_node_that_lacks_the_options_of_the_others_is_closed_too() {
    for closing in [guarded(), serve().option("--anonymous", "reader")] {
        for store in Store::each() {
            let earlier = serve().on(&store);
            drop(closing.on(&store));
            let later = serve().on(&store);
            assert!(later.log().contains("EVENTRY_ADMIN_KEY"));
            for node in [&earlier, &later] {
                node.get("/subjects").fails(401);
                node.with_key(KEY).register("s", numbered(1)).fails(401);
            }
            let opened = serve().option("--anonymous", "admin").on(&store);
            opened.register("s", numbered(1)).gives(200);
        }
    }
}

#[test]
fn a_registry_that_was_only_closed_still_takes_the_seed() {
    for store in Store::each() {
        drop(guarded().on(&store));
        let api = guarded().seeded().on(&store);
        api.with_key(KEY).event_type("com.acmeretail.order.placed").gives(200);
    }
}

#[test]
fn a_backup_from_before_the_first_key_does_not_open_the_server() {
    let Some(database) = Database::create() else { return };
    let store = Store::from(&database);
    serve().on(&store).register("s", numbered(1)).gives(200);
    let backup = database.back_up();
    let api = serve().on(&store);
    let admin = api.make_key("only", "admin", &[]);

    database.restore(&backup);
    eventually("the key is lost", || admin.get("/subjects").send().status == 401);
    api.get("/subjects").fails(401);
    serve().on(&store).get("/subjects").fails(401);
}
