//! What holds across Avro, JSON Schema and Protobuf.

use serde_json::json;

use crate::support::{Edit, ORDER, avro_body, protobuf_body, schema_body, servers};

#[test]
fn all_three_types_are_offered() {
    for api in servers() {
        api.get("/schemas/types").gives(200).mentions("AVRO").mentions("JSON").mentions("PROTOBUF");
    }
}

/// Were one of these to change, every pipeline would register its schemas anew.
#[test]
fn the_stored_text_and_guid_of_each_kind_are_pinned() {
    let text = schema_body(json!({"type": "string"}));
    let fields = json!([{"type": "int", "name": "cents"}]);
    let money = json!({"fields": fields, "name": "shop.Money", "type": "record"});
    let references = json!([{"name": "shop.Money", "subject": "money", "version": 1}]);
    let rule = json!({
        "name": "short", "kind": "CONDITION", "mode": "WRITE", "type": "CEL",
        "expr": "size(message) < 9",
    });
    let kinds = [
        (
            "primitive",
            avro_body(json!({"type": "string"})),
            r#""string""#,
            "095d71cf-1255-6b9d-5e33-0ad575b3df5d",
        ),
        (
            "money",
            avro_body(money),
            concat!(
                r#"{"type":"record","name":"Money","namespace":"shop","#,
                r#""fields":[{"name":"cents","type":"int"}]}"#
            ),
            "ef381885-e1cf-c235-c9e7-17c3ca66ff29",
        ),
        (
            "reference",
            avro_body(json!(["null", "shop.Money"])).with("/references", references),
            r#"["null","shop.Money"]"#,
            "e9133b6d-0113-595d-8fa2-3209cfa99503",
        ),
        (
            "protobuf",
            protobuf_body("package shop; /* An amount. */ message Money{int32 cents=1;}"),
            "syntax = \"proto3\";\npackage shop;\n\nmessage Money {\n  int32 cents = 1;\n}\n",
            "91ca7f38-3efc-1109-763e-c3f7725e5970",
        ),
        (
            "metadata",
            text.with("/metadata", json!({"properties": {"owner": "billing"}})),
            r#"{"type":"string"}"#,
            "45c3abdd-9c9a-db0d-08bb-214c9ed579dc",
        ),
        (
            "rules",
            text.with("/ruleSet", json!({"domainRules": [rule]})),
            r#"{"type":"string"}"#,
            "73e84ac1-fbad-73ed-018d-867ff47be198",
        ),
    ];
    for api in servers() {
        for (subject, body, stored, guid) in &kinds {
            let expected =
                json!({"schemaType": body["schemaType"], "schema": stored, "guid": guid});
            api.register_body(subject, body).gives(200).has(expected.clone());
            api.get(&format!("/schemas/guids/{guid}")).gives(200).has(expected);
        }
    }
}

#[test]
fn a_subject_mixes_types_only_under_none() {
    let others = [protobuf_body("message M {}"), schema_body(json!({"type": "integer"}))];
    for api in servers() {
        api.register_body("s", avro_body(json!("int"))).gives(200);
        for other in &others {
            let verdict = api.post("/compatibility/subjects/s/versions/latest", other).gives(200);
            verdict.is(json!({"is_compatible": false}));
            api.register_body("s", other).fails(40901);
        }
        api.set_level("s", "NONE");
        for other in &others {
            api.register_body("s", other).gives(200);
        }
        api.versions("s").gives(200).is(json!([1, 2, 3]));
    }
}

#[test]
fn a_format_that_does_not_apply_changes_nothing() {
    for api in servers() {
        api.register_body("s", avro_body(json!("int"))).gives(200);
        for query in ["format=serialized", "format=unheard-of", "format="] {
            api.get("/schemas/ids/1/schema").query(query).gives(200).is(json!("int"));
        }
    }
}

#[test]
fn an_event_type_takes_over_only_json_schema() {
    for api in servers() {
        api.register_body(ORDER, avro_body(json!("int"))).gives(200);
        api.declare(ORDER, "{}").problem(409);
    }
}
