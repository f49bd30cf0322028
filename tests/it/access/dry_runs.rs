//! A writer's dry run gets the answer of the real call. A reader's leaves rights aside.

use serde_json::{Value, json};

use super::{KEY, guarded};
use crate::support::{Client, Database, Edit, ORDER, Request, Store, order_schema};

fn with_tip() -> Value {
    order_schema().with("/properties/tip", json!({"type": "integer"}))
}

/// Each write that a writer with the prefix `billing.` may not make.
fn forbidden_writes(api: &Client) -> Vec<(Request, &'static str)> {
    let order = format!("/api/v1/event-types/{ORDER}");
    let revised = with_tip().with("/properties/gift", json!({"type": "boolean"}));
    let bundle = json!({"eventTypes": [{"name": "shop.new", "definition": {}}]});
    vec![
        (api.declare("shop.new", "{}"), ""),
        (api.declare("billing.paid", json!({"aliases": ["shop.paid"]})), ""),
        (api.declare("billing.paid", "{}"), "&force=true"),
        (api.revise(ORDER, 1, revised), ""),
        (api.delete(&format!("{order}/versions/1/schemas/1.1.0")), ""),
        (api.delete(&order), "&force=true"),
        (api.put("/api/v1/envelopes/house", json!({"pointers": {"payload": "/body"}})), ""),
        (api.post("/api/v1/apply", bundle), ""),
    ]
}

#[test]
fn every_route_holds_a_dry_run_to_the_same_rights() {
    for api in guarded().on_each_store() {
        let admin = api.with_key(KEY);
        admin.set_up_order(json!({}));
        admin.revise(ORDER, 1, with_tip()).gives(201);
        let writer = admin.make_key("billing", "writer", &["billing."]);
        let reader = admin.make_key("reader", "reader", &[]);
        let trail = admin.get("/api/v1/changes").gives(200).json;

        for dry_run in [true, false] {
            for (write, options) in forbidden_writes(&writer) {
                write.query(&format!("dryRun={dry_run}{options}")).problem(403);
            }
        }
        writer.declare("billing.paid", "{}").query("dryRun=true").gives(201);
        for (write, options) in forbidden_writes(&reader) {
            let answer = write.query(&format!("dryRun=true{options}")).send();
            assert!(answer.status < 300, "{}", answer.text);
        }
        admin.get("/api/v1/changes").gives(200).is(trail);
    }
}

#[test]
fn a_key_that_another_node_has_revoked_makes_no_dry_run_and_no_replay() {
    let Some(database) = Database::create() else { return };
    let [here, there] = [(); 2].map(|()| guarded().on(&Store::from(&database)));
    let admin = here.with_key(KEY);
    for (role, path) in [
        ("reader", "/api/v1/apply?dryRun=true"),
        ("reader", "/api/v1/event-types/absent/versions/1/schemas?dryRun=true"),
        ("admin", "/api/v1/subscriptions/absent/replay"),
    ] {
        let key = admin.post("/api/v1/keys", json!({"name": "k", "role": role})).gives(201);
        let revoked = there.with_key(key["secret"].as_str().unwrap());
        revoked.get("/subjects").gives(200);
        admin.delete("/api/v1/keys/k").gives(204);
        revoked.post(path, "{}").problem(401);
    }
}

#[test]
fn a_route_without_a_dry_run_refuses_to_be_asked_for_one() {
    let server = guarded().on(&Store::each().next().unwrap());
    let api = server.with_key(KEY);
    api.register("kept", order_schema()).gives(200);
    let writes = [
        api.register("new", order_schema()),
        api.delete("/subjects/kept"),
        api.put_mode("kept", "READONLY"),
    ];
    for write in writes {
        write.query("dryRun=true").gives(400).mentions("no dry run");
    }
    api.get("/api/v1/changes").gives(200).has(json!({"total": 1}));
}
