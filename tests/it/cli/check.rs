//! `eventry check`.

use serde_json::{Value, json};

use crate::support::{Workspace, order_schema};

fn pair(change: impl FnOnce(&mut Value)) -> Workspace {
    let (files, mut new) = (Workspace::empty(), order_schema());
    change(&mut new);
    files.write("old.json", order_schema()).write("new.json", new);
    files
}

#[test]
fn a_break_comes_with_its_file_path_reason_and_example() {
    let files = pair(|new| new["properties"]["note"]["maxLength"] = json!(2));
    let check = |format: &str| {
        files.eventry(&format!("check old.json new.json --format {format}")).exits(1)
    };

    let said = check("text").mentions("error new.json: /note: ").mentions("[payload-rejected]");
    said.mentions("example: {").mentions("Incompatible under the event rules");
    check("github").mentions("::error file=new.json::/note: ").mentions("%0AExample: {");
    let answer = check("json").json();
    assert_eq!((&answer["verdict"], &answer["file"]), (&json!("incompatible"), &json!("new.json")));
    assert!(answer["findings"][0]["example"]["note"].as_str().unwrap().len() > 2);

    let said = files.eventry("check new.json old.json").exits(0);
    said.mentions("warning old.json: ").mentions("Compatible");
}

#[test]
fn json_schema_is_held_to_the_event_rules_unless_told_otherwise() {
    let files = pair(|new| new["properties"]["colour"] = json!({"type": "string"}));
    files.eventry("check old.json new.json").exits(0);
    files.eventry("check new.json old.json").exits(1).mentions("[property-removed]");
    files.eventry("check new.json old.json --level backward").exits(0).mentions("under BACKWARD");
    files.eventry("check old.json new.json --level BACKWARD --policy strict").exits(1);
    files.eventry("check old.json new.json --policy strict").exits(2).mentions("--level");
    files.eventry("check old.json new.json --level sideways").exits(2).mentions("FULL_TRANSITIVE");
}

#[test]
fn avro_and_protobuf_are_held_to_backward() {
    let files = Workspace::empty();
    let record = |fields| json!({"type": "record", "name": "Order", "fields": fields});
    files.write("old.avsc", record(json!([])));
    files.write("new.avsc", record(json!([{"name": "id", "type": "string"}])));
    files.eventry("check old.avsc new.avsc").exits(1).mentions("[default-missing]");
    files.eventry("check new.avsc old.avsc").exits(0).mentions("under BACKWARD");
    files.eventry("check old.avsc new.avsc --level event").exits(2).mentions("for JSON Schema");

    let message = |kind| format!("syntax = \"proto3\"; message Order {{ {kind} id = 1; }}");
    files.write("old.proto", message("string")).write("new.proto", message("double"));
    files.eventry("check old.proto old.proto").exits(0);
    files.eventry("check old.proto new.proto").exits(1).mentions("[type-changed]");
    files.eventry("check old.avsc new.proto").exits(1).mentions("[format-changed]");
}

#[test]
fn a_reference_is_read_from_beside_each_file() {
    let files = Workspace::empty();
    for (folder, kind) in [("old", "number"), ("new", "integer")] {
        let order = json!({"type": "object", "properties": {"total": {"$ref": "money.json"}}});
        files.write(&format!("{folder}/order.json"), order);
        files.write(&format!("{folder}/money.json"), json!({"type": kind}));
    }
    files
        .eventry("check old/order.json new/order.json")
        .exits(1)
        .mentions("new/order.json: /total: ");
}

#[test]
fn a_file_that_is_no_schema_is_named() {
    let files = pair(|new| new["type"] = json!("thing"));
    files.write("cut.json", "{\n\"type\":").write("empty.json", "");
    for file in ["new.json", "cut.json", "empty.json", "missing.json"] {
        files.eventry(&format!("check old.json {file}")).exits(2).mentions(file);
        files.eventry(&format!("check {file} old.json")).exits(2).mentions(file);
    }
}
