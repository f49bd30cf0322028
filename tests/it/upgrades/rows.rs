//! What a later release adds stops no older node, and no older node drops it.

use serde_json::{Value, json};

use super::{Document, commit_later, query};
use crate::support::{
    Client, Edit, Launch, Manner, ORDER, Receiver, Server, Store, contains, numbered, order,
    order_schema, schema_body, serve,
};

fn closed() -> Launch {
    serve().env("EVENTRY_ADMIN_KEY", "admin")
}

/// Checks the node that ran through the later release's writes, and one that starts after them.
fn on_running_and_restarted(running: &Server, store: &Store, check: impl Fn(&Client)) {
    for node in [running, &closed().on(store)] {
        let api = node.with_key("admin");
        api.get("/subjects").gives(200);
        api.get("/health/ready").gives(200).has(json!({"status": "ok"}));
        check(&api);
    }
}

fn definition() -> Value {
    json!({
        "aliases": ["shop.order.made"],
        "routing": {"exchange": "shop"},
        "deprecations": [{"sunset": "2999-01-01"}, {"alias": "shop.order.made"}],
    })
}

#[test]
fn unknown_fields_at_any_depth_are_read_past_and_survive_edits() {
    let envelope = json!({"pointers": {"payload": "/body"}});
    let subscription = json!({"url": "http://127.0.0.1:1/", "events": ["eventry.schema.deleted"]});
    for store in Store::each() {
        let node = closed().on(&store);
        let api = node.with_key("admin");
        api.set_up_order(definition());
        api.put("/api/v1/envelopes/shop", &envelope).gives(201);
        api.subscribe("hook", &subscription).gives(201);
        api.configure("s", json!({"defaultMetadata": {"properties": {"a": "b"}}}));
        let [kept, revoked] = ["kept", "revoked"].map(|name| api.make_key(name, "writer", &[]));

        let additions = [
            (
                Document::event_type(ORDER),
                json!({"/subjects": {"1": "orders"}, "/versions/step": 1, "/routing/topic": "t",
                       "/deprecations/0/ticket": 7, "/deprecations/1/owner": "x"}),
            ),
            (
                Document::envelope("shop"),
                json!({"/owner": "x", "/pointers/source": "/from",
                       "/defaults": {"/id": {"generate": "ulid"}}}),
            ),
            (
                Document::subscription("hook"),
                json!({"/headers": {}, "/events": ["eventry.schema.deleted", "eventry.service.changed"]}),
            ),
            (Document::config("s"), json!({"/owner": "x", "/defaultMetadata/labels": ["y"]})),
            (Document::api_key("kept"), json!({"/note": "x", "/grant/teams": ["y"]})),
        ];
        additions.iter().for_each(|(document, values)| document.extend(&store, values.clone()));
        let revocation = "DELETE FROM api_keys WHERE name = 'revoked'";
        commit_later(&store, revocation, &[json!({"apiKey": "revoked"})]);

        revoked.get("/subjects").fails(401);
        kept.register("other", numbered(1)).gives(200);
        on_running_and_restarted(&node, &store, |api| {
            api.validate(order().without("/data/id")).invalid("payload", "/data/id");
            assert!(api.get("/api/v1/changes").gives(200).text.contains("waiver_spent"));
            // Twice on each node, so that an edit also builds on an edit.
            for attempts in [1, 2] {
                let words = format!("{} {attempts}", api.url());
                api.declare(ORDER, definition().with("/description", &*words)).gives(200);
                api.put("/api/v1/envelopes/shop", envelope.with("/description", &*words))
                    .gives(200);
                api.subscribe("hook", subscription.with("/maxAttempts", attempts)).gives(200);
                api.configure("s", json!({"compatibilityGroup": words}));
                assert_eq!(Document::event_type(ORDER).read(&store)["description"], words);
            }
            for (document, values) in &additions {
                let stored = document.read(&store);
                for (at, value) in values.as_object().unwrap() {
                    assert_eq!(stored.pointer(at), Some(value), "{at} in {stored}");
                }
            }
        });
    }
}

#[test]
fn an_edit_that_would_drop_something_is_refused_and_input_stays_strict() {
    for store in Store::each() {
        let api = serve().on(&store);
        api.set_up_order(definition());
        let document = Document::event_type(ORDER);
        document.extend(&store, json!({"/routing/topic": "t", "/deprecations/0/ticket": 7}));
        let before = document.read(&store);

        for (part, query) in [("/routing", "force=true"), ("/deprecations", "dryRun=true")] {
            let refused = api.declare(ORDER, definition().without(part)).query(query).problem(409);
            refused.has(json!({"code": "needs_later_release"})).mentions(part);
        }
        api.declare(ORDER, definition().with("/routing/topic", "t")).problem(422).mentions("topic");
        assert_eq!(document.read(&store), before);

        // A type that is deleted leaves nothing to the next one of its name.
        api.delete(&format!("/api/v1/event-types/{ORDER}?force=true")).gives(204);
        api.declare(ORDER, definition()).gives(201);
        assert_eq!(document.read(&store)["routing"], json!({"exchange": "shop"}));
    }
}

#[test]
fn later_migrations_stop_no_node_and_their_columns_and_rows_survive_edits() {
    let tables =
        ["contexts", "subject_versions", "configs", "modes", "event_types", "event_type_aliases"];
    for store in Store::each() {
        let node = closed().on(&store);
        let api = node.with_key("admin");
        api.set_up_order(definition());
        api.register("s", numbered(1)).gives(200);
        api.set_level("s", "FULL");
        api.put_mode("m", "READONLY").gives(200);
        for table in tables {
            query(
                &store,
                &format!(
                    "ALTER TABLE {table} ADD COLUMN note text; UPDATE {table} SET note = 'kept'"
                ),
            );
        }
        query(
            &store,
            "CREATE TABLE owners (event_type text REFERENCES event_types ON DELETE CASCADE); \
             INSERT INTO owners SELECT name FROM event_types; \
             INSERT INTO eventry_migrations (version, description, success, checksum, execution_time) \
             SELECT 9999, 'later', success, checksum, 0 FROM eventry_migrations WHERE version = 1",
        );

        api.declare(ORDER, definition().with("/description", "Edited.")).gives(200);
        api.delete("/subjects/s/versions/1").gives(200);
        api.set_level("s", "NONE");
        api.put_mode("m", "READWRITE").gives(200);
        for table in tables {
            let notes =
                query(&store, &format!("SELECT DISTINCT coalesce(note, 'lost') FROM {table}"));
            assert_eq!(notes, ["kept"], "{table}");
        }
        assert_eq!(query(&store, "SELECT event_type FROM owners"), [ORDER]);
        on_running_and_restarted(&node, &store, |api| {
            api.event_type(ORDER).gives(200).has(json!({"description": "Edited."}));
            api.register("t", numbered(2)).gives(200);
        });
    }
}

#[test]
fn an_unknown_role_level_or_mode_allows_no_more_than_is_safe() {
    for store in Store::each() {
        let node = closed().on(&store);
        let api = node.with_key("admin");
        let key = json!({"name": "ci", "role": "admin"});
        let secret = api.post("/api/v1/keys", key).gives(201).json["secret"].take();
        api.register("s", numbered(1)).gives(200);
        api.set_level("s", "NONE");
        Document::api_key("ci").extend(&store, json!({"/grant/role": "maintainer"}));
        Document::config("s").extend(&store, json!({"/compatibility": "SIDEWAYS"}));
        let mode = "INSERT INTO modes (scope, mode, sequence) VALUES ('m', 'FORWARD', $sequence)";
        commit_later(&store, mode, &[json!({"mode": "m"})]);

        on_running_and_restarted(&node, &store, |api| {
            let maintainer = api.with_key(secret.as_str().unwrap());
            maintainer.versions("s").gives(200);
            maintainer.register("t", numbered(2)).fails(403);
            api.register("s", json!({"type": "integer"})).gives(409);
            api.register("m", numbered(2)).fails(42205);
        });
    }
}

#[test]
fn rules_for_input_are_not_run_on_stored_rows() {
    for store in Store::each() {
        let node = closed().on(&store);
        let api = node.with_key("admin");
        api.set_up_order(json!({}));
        api.put("/api/v1/envelopes/shop", json!({"pointers": {"payload": "/body"}})).gives(201);
        api.subscribe("hook", json!({"url": "redis://127.0.0.1:1/"})).gives(201);
        let envelope = json!({"/typePattern": "(", "/pointers/version": "/v",
                              "/defaults": {"/v": {"value": 2}}});
        Document::envelope("shop").extend(&store, envelope);
        Document::subscription("hook").extend(&store, json!({"/events": [], "/exchange": "x"}));
        let kafka = json!({"/routing": {"topic": "orders"}, "/aliases": [" odd.v2"]});
        Document::event_type(ORDER).extend(&store, kafka);

        on_running_and_restarted(&node, &store, |api| {
            api.validate(order()).valid();
            api.get("/api/v1/subscriptions/hook").gives(200);
            api.get("/api/v1/envelopes/shop").gives(200).has(json!({"typePattern": "("}));
            api.declare("new", json!({"envelope": "shop"})).problem(422).mentions("typePattern");
        });
    }
}

#[test]
fn a_schema_that_this_release_cannot_parse_is_served_and_passes_no_payload() {
    for (format, text) in [("XML", "<schema/>"), ("JSON", r#"{"type":"decimal"}"#)] {
        for store in Store::each() {
            let node = closed().on(&store);
            node.with_key("admin").set_up_order(json!({}));
            let sql = format!(
                r#"UPDATE schemas SET format = '{format}', text = '{text}', sequence = $sequence,
                   metadata = '{{"labels": []}}', rule_set = '{{"auditRules": []}}';
                   UPDATE subject_versions SET sequence = $sequence"#
            );
            commit_later(
                &store,
                &sql,
                &[json!({"schema": [".", 1]}), json!({"version": [ORDER, 1]})],
            );

            on_running_and_restarted(&node, &store, |api| {
                let served = json!({"schemaType": format, "schema": text});
                api.get("/schemas/ids/1").gives(200).has(served);
                api.validate(order()).problem(422);
                api.get("/ui").gives(200);
                api.register("s", numbered(1)).gives(200).has(json!({"id": 2}));
                api.register_body("t", schema_body("{}").with("/schemaType", "XML")).fails(42201);
            });
        }
    }
}

#[test]
fn events_for_an_unknown_kind_of_destination_are_queued_for_newer_nodes() {
    for later in [json!({"/format": "teams"}), json!({"/url": "kafka://127.0.0.1:1/"})] {
        for store in Store::each() {
            let (api, receiver) = (serve().on(&store), Receiver::start(Manner::Answer(200)));
            let definition = json!({"url": receiver.url});
            api.subscribe("later", &definition).gives(201);
            Document::subscription("later").extend(&store, later.clone());
            api.subscribe("later", definition.with("/maxAttempts", 1)).problem(409);

            api.subscribe("known", &definition).gives(201);
            api.register("s", order_schema()).gives(200);
            api.await_deliveries("known", "delivered", 1);
            let queued = json!(api.deliveries("later", "pending"));
            assert!(contains(&queued, &json!([{"attempts": 0}])), "{queued}");
            assert_eq!(receiver.requests().len(), 1);
        }
    }
}
