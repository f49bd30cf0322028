//! API keys: their roles, their prefixes and their revocation.

use serde_json::json;
use ureq::http::Method;

use super::{KEY, basic, guarded};
use crate::support::{
    Client, Database, ORDER, Store, numbered, order, order_schema, schema_body, serve, servers,
};

#[test]
fn a_secret_is_shown_once_and_outlasts_a_restart() {
    for store in Store::each() {
        let server = guarded().on(&store);
        let (admin, key) =
            (server.with_key(KEY), json!({"name": "ci", "role": "writer", "prefixes": ["shop."]}));
        let made = admin.post("/api/v1/keys", &key).gives(201).has(key.clone());
        let secret = made["secret"].as_str().unwrap();
        admin.post("/api/v1/keys", &key).problem(409);
        let listed = admin.get("/api/v1/keys").gives(200).has(json!({"items": [key], "total": 1}));
        let trail = admin.get("/api/v1/changes").gives(200);
        assert!(![listed.text, trail.text, server.log()].iter().any(|text| text.contains(secret)));
        drop(server);

        let server = guarded().on(&store);
        server.with_key(secret).register("shop.a", numbered(1)).gives(200);
        server.get("/subjects").header("authorization", &basic("me", secret)).gives(200);
    }
}

#[test]
fn the_store_holds_no_secret() {
    let folder = tempfile::TempDir::new().unwrap();
    let server = serve().in_folder(folder.path());
    let admin = server.make_key("the-only-key", "admin", &[]);
    assert!(server.stop().success());
    let stored = std::fs::read(folder.path().join("eventry.db")).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    let secret = admin.authorization().unwrap().trim_start_matches("Bearer ");
    assert!(stored.contains("the-only-key") && !stored.contains(secret));
}

#[test]
fn a_key_that_makes_no_sense_is_refused_by_cause() {
    for api in servers() {
        for (key, cause) in [
            (json!({"role": "reader"}), "name"),
            (json!({"name": "", "role": "reader"}), "name"),
            (json!({"name": "eventry:admin-key", "role": "reader"}), "audit trail"),
            (json!({"name": "oidc:ci", "role": "reader"}), "audit trail"),
            (json!({"name": "k", "role": "owner"}), "owner"),
            (json!({"name": "k", "role": "writer", "prefix": ["shop."]}), "prefix"),
            (json!({"name": "k", "role": "admin", "prefixes": ["shop."]}), "only a writer"),
            (json!({"name": "k", "role": "reader", "prefixes": ["shop."]}), "only a writer"),
            (json!({"name": "k", "role": "writer", "prefixes": [""]}), "empty prefix"),
        ] {
            api.post("/api/v1/keys", key).problem(422).mentions(cause);
        }
        api.delete("/api/v1/keys/absent").problem(404);
    }
}

#[test]
fn a_dry_run_neither_makes_nor_revokes_a_key() {
    for api in guarded().on_each_store() {
        let (admin, key) = (api.with_key(KEY), json!({"name": "new", "role": "admin"}));
        let reader = admin.make_key("old", "reader", &[]);
        admin
            .post("/api/v1/keys", key)
            .query("dryRun=true")
            .gives(201)
            .has(json!({"secret": null}));
        admin.delete("/api/v1/keys/old").query("dryRun=true").gives(204);
        reader.delete("/api/v1/keys/old").query("dryRun=true").problem(403);
        admin.get("/api/v1/keys").gives(200).has(json!({"items": [{"name": "old"}], "total": 1}));
    }
}

#[test]
fn the_first_key_closes_an_open_server() {
    for api in servers() {
        let admin = api.make_key("first", "admin", &[]);
        api.get("/subjects").fails(401);
        admin.get("/subjects").gives(200);
    }
}

#[test]
fn every_route_is_closed_but_the_probes_and_the_metrics() {
    for api in guarded().on_each_store() {
        let mut open = Vec::new();
        for (method, path) in operations(&api) {
            let response = api.request(method, &path).send();
            if response.status != 401 {
                open.push(path);
            }
        }
        open.sort();
        assert_eq!(open, ["/health/live", "/health/ready", "/metrics"]);
        for path in [
            "/absent",
            "/contexts/.a/subjects",
            "/health/../subjects",
            "//subjects",
            "/docs/../subjects",
        ] {
            assert!([401, 404].contains(&api.get(path).send().status), "{path}");
        }
    }
}

#[test]
fn a_reader_may_call_no_route_that_writes() {
    let only_asks = |path: &str| {
        path.contains("/compatibility")
            || path.contains("/validate")
            || ["/", "/subjects/1"].contains(&path)
    };
    let is_for_admins =
        |path: &str| path == "/api/v1/keys" || path.starts_with("/api/v1/subscriptions");
    for api in guarded().on_each_store() {
        let reader = api.with_key(KEY).make_key("reader", "reader", &[]);
        for (method, path) in operations(&api) {
            let is_free = method == Method::GET && !is_for_admins(&path)
                || method == Method::POST && only_asks(&path);
            let status = reader.request(method.clone(), &path).send().status;
            assert_eq!(status != 403, is_free, "{method} {path} gave {status}");
        }
    }
}

/// Each route of the OpenAPI document, with `1` for its parameters.
fn operations(api: &Client) -> Vec<(Method, String)> {
    let document = api.get("/openapi.json").gives(200).json;
    let paths = document["paths"].as_object().unwrap().iter();
    let all = paths.flat_map(|(path, item)| {
        let segments =
            path.split('/').map(|segment| if segment.starts_with('{') { "1" } else { segment });
        let path = segments.collect::<Vec<_>>().join("/");
        let methods = item.as_object().unwrap().keys();
        methods.map(move |method| (method.to_uppercase().parse().unwrap(), path.clone()))
    });
    all.collect()
}

#[test]
fn a_reader_validates_looks_up_and_makes_dry_runs() {
    for api in guarded().on_each_store() {
        let admin = api.with_key(KEY);
        admin.set_up_order(json!({}));
        let reader = admin.make_key("reader", "reader", &[]);
        reader.validate(order()).valid();
        reader.look_up(ORDER, order_schema()).gives(200);
        reader.declare("shop.new", "{}").query("dryRun=true").gives(201);
        reader.revise(ORDER, 1, numbered(1)).query("dryRun=true").problem(409);
        reader.revise(ORDER, 1, order_schema()).problem(403).mentions("writer");
        reader.register("s", numbered(1)).query("dryRun=true").fails(403);
        admin.event_type("shop.new").problem(404);
    }
}

#[test]
fn a_writer_cannot_force_erase_or_change_the_rules() {
    for api in guarded().on_each_store() {
        let writer = api.with_key(KEY).make_key("writer", "writer", &[]);
        writer.set_up_order(json!({}));
        writer.register("s", numbered(1)).gives(200);

        writer.register("s", json!({"type": "integer"})).query("force=true").fails(403);
        writer.revise(ORDER, 1, numbered(1)).query("force=true").problem(403);
        writer.put("/config/s", json!({"compatibility": "NONE"})).fails(403);
        writer.delete("/config").fails(403);
        writer.put_mode("s", "READONLY").fails(403);
        writer.post("/api/v1/keys", json!({"name": "mine", "role": "admin"})).problem(403);
        writer.delete("/api/v1/keys/writer").problem(403);
        writer.delete(&format!("/api/v1/event-types/{ORDER}")).query("force=true").problem(403);
        writer.delete("/subjects/s").gives(200);
        writer.delete("/subjects/s").query("permanent=true").fails(403);
    }
}

#[test]
fn a_prefix_is_held_against_the_name_that_is_really_written() {
    for api in guarded().on_each_store() {
        let admin = api.with_key(KEY);
        admin.register("billing.a", numbered(1)).gives(200);
        admin.configure("shop.alias", json!({"alias": "billing.a"}));
        let shop = admin.make_key("shop", "writer", &["shop.", ":.test:shop."]);

        for own in ["shop.a", ":.:shop.b", ":.test:shop.a"] {
            shop.register(own, numbered(2)).gives(200);
        }
        for foreign in ["billing.a", "shop.alias", ":.prod:shop.a"] {
            shop.register(foreign, numbered(2)).fails(403);
            shop.delete(&format!("/subjects/{foreign}")).fails(403);
            shop.delete(&format!("/subjects/{foreign}/versions/1")).fails(403);
        }
        shop.post("/contexts/.prod/subjects/shop.a/versions", schema_body(numbered(2))).fails(403);
        shop.versions("billing.a").gives(200).is(json!([1]));

        admin.declare("shop", "{}").gives(201);
        shop.revise("shop", 2, order_schema()).problem(403);
        shop.register("shop.v2", order_schema()).fails(403);
        shop.declare("billing.paid", "{}").problem(403);
        shop.declare(ORDER, json!({"aliases": ["billing.paid"]}))
            .problem(403)
            .mentions("billing.paid");
        shop.declare(ORDER, json!({"aliases": ["shop.ordered"]})).gives(201);
    }
}

#[test]
fn a_key_is_known_and_revoked_on_every_node_at_once() {
    let Some(database) = Database::create() else { return };
    let [here, there] = [(); 2].map(|()| guarded().on(&Store::from(&database)));
    let admin = here.with_key(KEY);
    for round in 0..10 {
        let key = admin.post("/api/v1/keys", json!({"name": "k", "role": "writer"})).gives(201);
        let writer = there.with_key(key["secret"].as_str().unwrap());
        writer.get("/subjects").gives(200);
        admin.delete("/api/v1/keys/k").gives(204);
        match round % 2 {
            0 => writer.register("s", numbered(round)).fails(401),
            _ => writer.get("/subjects").fails(401),
        };
    }
}

#[test]
fn anonymous_callers_get_the_role_that_the_operator_names() {
    for api in guarded().option("--anonymous", "Reader").on_each_store() {
        api.get("/subjects").gives(200);
        api.register("s", numbered(1)).fails(403);
        api.with_key("a-mistyped-key").get("/subjects").fails(401);
        api.with_key(KEY).register("s", numbered(1)).gives(200);
    }
}

#[test]
fn the_audit_trail_says_who_changed_what() {
    for api in guarded().on_each_store() {
        let admin = api.with_key(KEY);
        let writer = admin.make_key("ci", "writer", &[]);
        writer.register("s", numbered(1)).gives(200);
        writer.register("s", json!({"type": "integer"})).fails(40901);
        admin.register("s", json!({"type": "integer"})).query("force=true").gives(200);

        let trail = writer.get("/api/v1/changes").gives(200).has(json!({"total": 3, "items": [
            {"sequence": 1, "actor": "eventry:admin-key", "action": "key_created", "target": "ci"},
            {"sequence": 2, "actor": "ci", "action": "schema_registered", "target": "s", "forced": false},
            {"sequence": 3, "actor": "eventry:admin-key", "action": "schema_registered", "target": "s", "forced": true},
        ]}));
        assert!(
            trail.each("items", "time").iter().all(|time| time.parse::<jiff::Timestamp>().is_ok())
        );
        let page = writer.get("/api/v1/changes").query("after=1&limit=1").gives(200);
        page.is(json!({"total": 2, "items": [trail["items"][1]]}));
        writer
            .get("/api/v1/changes")
            .query("after=9")
            .gives(200)
            .is(json!({"total": 0, "items": []}));
    }
}
