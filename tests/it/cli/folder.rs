//! How a catalog folder is read, and the one that `init` writes.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Workspace, cloud_event, serve};

const DEFINITION: &str = "c/event-types/t/event-type.yaml";
const PAYLOAD: &str = "c/event-types/t/v1.schema.json";
const PLAN: &str = "plan c --against c";

fn with_type() -> Workspace {
    let work = Workspace::empty();
    work.write(DEFINITION, "");
    work
}

fn referring(to: &str) -> String {
    format!("{{\n\"properties\": {{\n\"a\": {{\"$ref\": \"{to}\"}}}}}}")
}

fn record(name: &str, field_type: Value) -> Value {
    json!({"type": "record", "name": name, "namespace": "shop", "fields": [{"name": "a", "type": field_type}]})
}

#[test]
fn init_writes_a_folder_that_applies_and_never_overwrites() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    work.eventry("init c").exits(0).mentions("eventry plan c");
    work.eventry("apply c").on(&api).exits(0);
    work.eventry("plan c").on(&api).exits(0).mentions("No changes.");

    work.write("d/subjects/money.json", "mine");
    work.eventry("init d").exits(2).mentions("money.json exists already");
    assert_eq!(fs::read_to_string(work.path().join("d/subjects/money.json")).unwrap(), "mine");
    assert!(!work.path().join("d/event-types").exists());
}

#[test]
fn relative_refs_become_references() {
    let work = with_type();
    let api = serve().in_folder(work.path());
    let payload = json!({
        "$id": "https://example.com/t.json",
        "properties": {
            "price": {"$ref": "../../common/the%20money.json#/$defs/price"},
            "default": {"$ref": "./defs.json"},
            "own": {"$ref": "embedded.json"},
            "$ref": {"const": {"$ref": "no-file.json"}},
        },
        "definitions": {"embedded": {"$id": "embedded.json", "type": "null"}},
    });
    let money = json!({"$id": "https://example.org/m", "$defs": {"price": {"$ref": "../subjects/cents.json"}}});
    work.write(PAYLOAD, payload).write("c/common/the money.json", money);
    work.write("c/subjects/cents.json", json!({"type": "integer"}));
    work.write("c/event-types/t/defs.json", json!({"type": "boolean"}));
    work.eventry("apply c").on(&api).exits(0);

    api.get("/subjects/t/versions/1").gives(200).has(json!({"references": [
        {"name": "../../common/the%20money.json", "subject": "common/the money.json", "version": 1},
        {"name": "./defs.json", "subject": "event-types/t/defs.json", "version": 1},
    ]}));
    api.validate(cloud_event("t", json!({"price": 1, "default": true, "own": null}))).valid();
    api.validate(cloud_event("t", json!({"price": "1"}))).invalid("payload", "/data/price");
    api.validate(cloud_event("t", json!({"default": 1}))).invalid("payload", "/data/default");
}

#[test]
fn protobuf_imports_and_avro_names_become_references() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    let order = r#"syntax = "proto3";
        // import "gone.proto";
        import "google/protobuf/timestamp.proto";
        import "google/type/date.proto";
        import public "shop/line.proto";
        message Order { Line line = 1; google.protobuf.Timestamp at = 2; google.type.Date on = 3; }"#;
    let line = r#"syntax = "proto3"; import "sku.proto"; import "price.proto";
        message Line { Sku sku = 1; Price price = 2; }"#;
    work.write("c/subjects/order.proto", order).write("c/subjects/shop/line.proto", line);
    work.write("c/subjects/shop/sku.proto", r#"syntax = "proto3"; message Sku {}"#);
    work.write("c/subjects/price.proto", r#"syntax = "proto3"; message Price {}"#);
    work.write(
        "c/subjects/a.avsc",
        record("Cart", json!(["null", "Cart", {"type": "array", "items": "Item"}])),
    );
    work.write("c/subjects/z.avsc", record("Item", json!("string")));
    work.eventry("apply c").on(&api).exits(0);

    for (subject, name, target) in
        [("order", "shop/line.proto", "subjects/shop/line.proto"), ("a", "shop.Item", "z")]
    {
        let stored = api.get(&format!("/subjects/{subject}/versions/1")).gives(200);
        assert_eq!(stored["references"], json!([{"name": name, "subject": target, "version": 1}]));
    }
}

#[test]
fn a_mistake_is_named_by_file_and_line() {
    let mistakes = [
        (PAYLOAD, referring("gone.json#/a"), ":3: `gone.json` is missing"),
        (PAYLOAD, referring("../../../secret.json"), ":3: `../../../secret.json` leads outside"),
        (
            PAYLOAD,
            referring("%2E%2E/%2E%2E/%2E%2E/secret.json"),
            ":3: `%2E%2E/%2E%2E/%2E%2E/secret.json` leads outside",
        ),
        (PAYLOAD, "{\n\"type\" 1}".into(), ":2: the schema is not JSON"),
        (DEFINITION, "group: a\npublsher: b".into(), ":2: publsher: unknown field"),
        (DEFINITION, "group: a\nversions:\n  max: many".into(), ":3: versions.max"),
        (DEFINITION, "group: a\ngroup: b".into(), ":2: "),
        ("c/subjects/a.proto", "\nimport \"b.proto\";".into(), ":2: `b.proto` is missing"),
        ("c/subjects/a.avsc", "[\n\"strng\"]".into(), ":2: `strng` is no type"),
        ("c/event-types/t/v1.json", "{}".into(), ": it does not fit the layout"),
        (
            "c/overrides.yaml",
            "subjects/gone.json: {name: a}".into(),
            ": subjects/gone.json is not in",
        ),
    ];
    for (file, text, fault) in mistakes {
        let work = with_type();
        work.write("secret.json", "{}").write(file, text);
        work.eventry(PLAN).exits(2).mentions(&format!("{file}{fault}"));
    }
}

#[test]
fn a_cycle_is_refused() {
    let work = Workspace::empty();
    work.write("c/subjects/a.json", referring("b.json"))
        .write("c/subjects/b.json", referring("a.json"));
    let said = work.eventry(PLAN).exits(2).mentions("c/subjects/b.json:3: ");
    said.mentions("subjects/a.json -> subjects/b.json -> subjects/a.json");
}

#[test]
fn two_files_are_never_taken_for_one() {
    let work = with_type();
    work.write(PAYLOAD, "{}").write("c/subjects/t.json", "{}");
    work.eventry(PLAN).exits(2).mentions("c/subjects/t.json is the subject 't' already");

    let work = with_type();
    work.write(PAYLOAD, json!({"allOf": [{"$ref": "defs.json"}, {"$ref": "../../common/a.json"}]}));
    work.write("c/common/a.json", referring("defs.json"));
    work.write("c/common/defs.json", "true").write("c/event-types/t/defs.json", "false");
    work.eventry(PLAN).exits(2).mentions("as `defs.json`: rename one of them");
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_the_folder() {
    for (link, target, status) in [
        ("c/common", "shared", 0),
        ("c/common", "../outside", 2),
        ("c/subjects", "../outside", 2),
        ("c/event-types/t/examples", "../../../outside", 2),
        ("c/event-types/t/v2.schema.json", "../../../outside/a.json", 2),
    ] {
        let work = with_type();
        work.write("outside/a.json", "{}").write("c/shared/a.json", "{}");
        if link == "c/common" {
            work.write(PAYLOAD, referring("../../common/a.json"));
        }
        std::os::unix::fs::symlink(target, work.path().join(link)).unwrap();
        let said = work.eventry(PLAN).exits(status);
        assert_eq!(said.stderr.contains("leads outside the folder"), status == 2, "{link}");
    }
}

#[test]
fn files_from_windows_and_stray_files_change_nothing() {
    let work = with_type();
    work.write(DEFINITION, "publisher: café\n").write(PAYLOAD, json!({"required": ["a"]}));

    work.write("w/Event-Types/t/Event-Type.YML", "\u{feff}publisher: café\r\n");
    let utf16 = "\u{feff}{\"required\":\r\n[\"a\"]}".encode_utf16().flat_map(u16::to_le_bytes);
    fs::write(work.path().join("w/Event-Types/t/V1.Schema.JSON"), utf16.collect::<Vec<_>>())
        .unwrap();
    let example = "w/Event-Types/t/Examples/One.JSON";
    work.write(example, format!("\u{feff}{}\r\n", cloud_event("t", json!({"a": 1}))));
    for directory in
        ["", "subjects", "envelopes", "Event-Types", "Event-Types/t", "Event-Types/t/Examples"]
    {
        for stray in ["README.md", ".DS_Store", "Thumbs.db", "._v1.schema.json"] {
            work.write(&format!("w/{directory}/{stray}"), "\0");
        }
    }
    work.eventry("plan w --against c").exits(0).mentions("No changes.");

    work.write(example, cloud_event("t", json!({})));
    work.eventry("plan w --against c").exits(1).mentions(example);
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let work = with_type();
    let schema = "// An order.\nmessage Order {}\n";
    work.write("old/subjects/a.proto", schema)
        .write("c/subjects/a.proto", schema.replace('\n', "\r"));
    work.eventry("plan c --against old").exits(0).mentions("0 changed, 1 unchanged");
    let events = format!("{}\r", cloud_event("t", json!({}))).repeat(3);
    work.eventry("validate - --catalog c").stdin(events).exits(0).mentions("3 valid");
}

#[test]
fn check_reads_references_from_beside_each_file() {
    let work = Workspace::empty();
    for (side, price) in [("old", "integer"), ("new", "string")] {
        work.write(&format!("{side}/a/order.json"), referring("../price.json"));
        work.write(&format!("{side}/price.json"), json!({"type": price}));
    }
    work.eventry("check old/a/order.json ./old/a/order.json").exits(0);
    work.eventry("check old/a/order.json new/a/order.json").exits(1);

    work.write("cart.avsc", record("Cart", json!("Item")))
        .write("item.avsc", record("Item", json!("int")));
    work.eventry("check cart.avsc cart.avsc").exits(0);
}
