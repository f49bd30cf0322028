//! `plan` and `apply`, through a pipeline's day.

use serde_json::{Value, json};

use crate::support::{
    Client, Edit, ORDER, SEED, Workspace, cloud_event, order, order_schema, serve, servers,
};

const TYPE: &str = "catalog/event-types/shop.order.placed/event-type.yaml";
const SCHEMA: &str = "catalog/event-types/shop.order.placed/v1.schema.json";
const EXAMPLE: &str = "catalog/event-types/shop.order.placed/examples/one.json";
const QUANTITY: &str = "/properties/items/items/properties/quantity/minimum";

fn shop() -> Workspace {
    let work = Workspace::empty();
    work.write(TYPE, "publisher: shop").write(SCHEMA, order_schema()).write(EXAMPLE, order());
    work
}

fn with_coupon() -> Value {
    order_schema().with("/properties/coupon", json!({"type": "string"}))
}

fn sequence(api: &Client) -> Value {
    api.get("/api/v1/changes").gives(200)["total"].clone()
}

#[test]
fn a_folder_is_planned_applied_changed_and_reverted() {
    for api in servers() {
        let work = shop();
        let run = |command: &str| work.eventry(command).on(&api);
        let planned = run("plan catalog --format json").exits(0).json();
        api.event_type(ORDER).problem(404);
        assert_eq!(run("apply catalog --format json").exits(0).json(), planned);
        api.validate(order()).valid().has(json!({"revision": "1.0.0"}));

        let before = sequence(&api);
        run("apply catalog").exits(0).mentions("No changes.");
        assert_eq!(sequence(&api), before);

        work.write(SCHEMA, with_coupon()).write(TYPE, "publisher: shop\nconsumers: [billing]");
        run("plan catalog")
            .exits(0)
            .mentions("revision 1.1.0")
            .mentions("+ /coupon")
            .mentions("consumers");
        run("apply catalog").exits(0).mentions("Applied: 0 new, 2 changed");

        work.write(SCHEMA, order_schema());
        run("apply catalog").exits(0).mentions("equals the older revision 1.0.0");
        api.validate(order()).valid().has(json!({"revision": "1.1.0"}));
    }
}

#[test]
fn a_refused_apply_lands_nothing_and_lists_every_problem() {
    for api in servers() {
        let work = shop();
        work.write("catalog/subjects/note.avsc", r#""string""#);
        work.eventry("apply catalog").on(&api).exits(0);
        let before = sequence(&api);

        work.write("catalog/event-types/shop.cart.emptied/event-type.yaml", "")
            .write("catalog/subjects/note.avsc", r#""int""#)
            .write(SCHEMA, order_schema().with(QUANTITY, 2));
        for command in ["plan catalog", "apply catalog"] {
            let said = work
                .eventry(command)
                .on(&api)
                .exits(1)
                .mentions("2 problems")
                .mentions("note.avsc");
            said.mentions(&format!("{SCHEMA}: /items/*/quantity: the minimum rose from 1 to 2"))
                .mentions(r#""quantity":1"#);
        }
        work.eventry("apply catalog --force").on(&api).exits(1).mentions("1 problem");
        work.eventry("plan catalog --format github")
            .on(&api)
            .exits(1)
            .mentions(&format!("::error file={SCHEMA}::"));
        assert_eq!(sequence(&api), before);
        api.event_type("shop.cart.emptied").problem(404);
    }
}

#[test]
fn an_example_that_is_wrong_stops_the_apply() {
    for api in servers() {
        let work = shop();
        work.write("catalog/event-types/shop.other/event-type.yaml", "");
        for (example, cause) in [
            (order().with("/data/id", 7), "/data/id"),
            (cloud_event("shop.other", json!({})), "an event of shop.other"),
        ] {
            work.write(EXAMPLE, example);
            work.eventry("apply catalog").on(&api).exits(1).mentions(EXAMPLE).mentions(cause);
        }
        assert_eq!(sequence(&api), 0);
    }
}

#[test]
fn a_new_version_and_its_wider_range_land_together_and_narrowing_takes_force() {
    for api in servers() {
        let work = shop();
        work.eventry("apply catalog").on(&api).exits(0);
        work.write(TYPE, "versions: {min: 1, max: 2}");
        work.eventry("apply catalog").on(&api).exits(2).mentions("Version 2 has no schema");
        work.write(&SCHEMA.replace("v1", "v2"), order_schema().with(QUANTITY, 2));
        work.eventry("apply catalog").on(&api).exits(0);

        work.write(TYPE, "versions: {min: 1, max: 1}");
        work.eventry("apply catalog")
            .on(&api)
            .exits(1)
            .mentions("version 2 leaves the range")
            .mentions("--force");
        work.eventry("apply catalog --force").on(&api).exits(0);
        let trail = api.get("/api/v1/changes").gives(200);
        let forced =
            trail["items"].as_array().unwrap().iter().filter(|change| change["forced"] == true);
        assert_eq!(forced.count(), 1);
    }
}

#[test]
fn a_change_to_a_shared_schema_is_checked_in_each_that_uses_it() {
    let bundle = |amount: Value| {
        let reference = json!([{"name": "amount.json", "subject": "amount"}]);
        let user =
            json!({"type": "object", "properties": {"total": {"$ref": "amount.json"}}}).to_string();
        json!({
            "eventTypes": [{"name": "a", "definition": {}}, {"name": "b", "definition": {}}],
            "schemas": [
                {"subject": "amount", "schemaType": "JSON", "schema": amount.to_string()},
                {"subject": "a", "schemaType": "JSON", "schema": user, "references": reference},
                {"subject": "b", "schemaType": "JSON", "schema": user, "references": reference},
            ],
        })
    };
    for api in servers() {
        let amount = json!({"type": "integer", "minimum": 0});
        api.post("/api/v1/apply", bundle(amount.clone())).gives(200);
        let refused =
            api.post("/api/v1/apply", bundle(amount.clone().with("/minimum", 1))).problem(409);
        assert_eq!(refused.each("problems", "name"), ["amount", "a", "b"]);
        assert_eq!(refused.each("problems", "path"), ["", "/total", "/total"]);

        let applied = api.post("/api/v1/apply", bundle(amount.with("/title", "Cents"))).gives(200);
        assert_eq!(
            applied["changes"][3]["fields"],
            json!([{"path": "amount.json", "change": "changed"}])
        );
        let unusable = api.post("/api/v1/apply", bundle(json!({"type": 7}))).problem(422);
        assert_eq!(unusable.each("problems", "name"), ["amount"]);
    }
}

#[test]
fn the_fields_that_differ_are_named_in_each_format() {
    let record = |fields: Value| json!({"type": "record", "name": "R", "fields": fields});
    let (a, b) =
        (json!({"name": "a", "type": "int"}), json!({"name": "b", "type": "int", "default": 0}));
    let message = |fields| format!(r#"syntax = "proto3"; message M {{ {fields} }}"#);
    for api in servers() {
        let work = Workspace::empty();
        work.write("c/subjects/r.avsc", record(json!([a])))
            .write("c/subjects/m.proto", message("int32 a = 1;"));
        work.eventry("apply c").on(&api).exits(0);
        work.write("c/subjects/r.avsc", record(json!([b])))
            .write("c/subjects/m.proto", message("int64 a = 1; bool b = 2;"));
        let said = work.eventry("plan c").on(&api).exits(0);
        said.mentions("- /a")
            .mentions("+ /b")
            .mentions("~ M.a")
            .mentions("+ M.b")
            .mentions("version 2");
    }
}

#[test]
fn what_is_unchanged_needs_no_right_and_what_is_absent_is_kept() {
    for api in servers() {
        let (admin, work) = (api.make_key("root", "admin", &[]), shop());
        let team = admin.make_key("team", "writer", &["shop."]);
        let reader = admin.make_key("pr", "reader", &[]);
        let theirs = "catalog/event-types/billing.paid/event-type.yaml";
        work.write(theirs, "").write("catalog/subjects/billing.avsc", r#""int""#);
        work.write(
            "catalog/envelopes/ours.yaml",
            "extends: cloudevents\nschema: {required: [source]}",
        );
        work.eventry("apply catalog").on(&admin).exits(0);
        admin.declare("elsewhere.made", "{}").gives(201);

        work.write(SCHEMA, with_coupon());
        work.eventry("plan catalog").on(&reader).exits(0).mentions("1 changed");
        work.eventry("apply catalog").on(&reader).exits(2).mentions("writer");
        work.eventry("apply catalog")
            .on(&team)
            .exits(0)
            .mentions("absent     event type  elsewhere.made");
        admin.event_type("elsewhere.made").gives(200);

        work.write(theirs, "publisher: billing");
        for command in ["plan catalog", "apply catalog"] {
            work.eventry(command).on(&team).exits(2).mentions(theirs).mentions("shop.");
        }
        work.eventry("plan catalog")
            .on(&api.with_key("wrong"))
            .exits(2)
            .mentions("refused the key");
        work.eventry("plan catalog").on(&api).exits(2).mentions("needs a key");
    }
}

#[test]
fn with_no_server_a_plan_is_the_one_that_a_server_would_give() {
    let work = shop();
    work.write(&TYPE.replace("catalog", "old"), "")
        .write(&SCHEMA.replace("catalog", "old"), order_schema());
    for api in servers() {
        work.eventry("apply old").on(&api).exits(0);
        for (schema, status) in [(with_coupon(), 0), (order_schema().with(QUANTITY, 2), 1)] {
            work.write(SCHEMA, schema);
            let offline = work.eventry("plan catalog --against old").exits(status);
            assert_eq!(offline.stdout, work.eventry("plan catalog").on(&api).exits(status).stdout);
        }
    }
}

#[test]
fn the_seed_folder_is_what_a_seeded_server_holds() {
    for api in serve().seeded().on_each_store() {
        let work = Workspace::empty();
        std::os::unix::fs::symlink(SEED, work.path().join("seed")).unwrap();
        work.eventry("plan seed").on(&api).exits(0).mentions("No changes.");
    }
}

#[test]
fn one_subject_from_two_files_is_refused() {
    let work = shop();
    work.write("catalog/subjects/shop.order.placed.json", with_coupon());
    for api in servers() {
        work.eventry("apply catalog")
            .on(&api)
            .exits(2)
            .mentions("shop.order.placed.json")
            .mentions(SCHEMA);
    }
}

#[test]
fn a_server_that_is_gone_is_said_to_be_unreachable() {
    let gone = Client::clone(&servers().next().unwrap());
    shop().eventry("plan catalog").on(&gone).exits(2).mentions("unreachable");
}

#[test]
fn a_shell_gets_its_completions() {
    Workspace::empty().eventry("completions bash").exits(0).mentions("--against");
}

#[test]
fn a_fault_in_a_file_reaches_each_format_with_its_line() {
    let work = shop();
    work.write(TYPE, "publisher: shop\nconsumerz: []").write("old/event-types/.keep", "");
    let plan =
        |format| work.eventry(&format!("plan catalog --against old --format {format}")).exits(2);
    plan("github").mentions(&format!("::error file={TYPE},line=2::"));
    assert_eq!(plan("json").json()["problems"][0]["line"], 2);
}

#[test]
fn a_new_type_is_warned_of_a_version_that_checks_nothing() {
    let work = shop();
    work.write(TYPE, "versions: {min: 1, max: 2}").write("old/event-types/.keep", "");
    work.eventry("plan catalog --against old").exits(0).mentions("version 2 has no schema");
}

#[test]
fn a_change_that_two_rules_find_is_told_once() {
    let work = shop();
    work.write(&TYPE.replace("catalog", "old"), "")
        .write(&SCHEMA.replace("catalog", "old"), order_schema());
    work.write(SCHEMA, order_schema().with("/properties/note/type", "integer"));
    work.eventry("plan catalog --against old").exits(1).mentions("1 problem").mentions("example:");
}
