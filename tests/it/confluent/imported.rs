//! What `IMPORT` takes beyond an ordinary registration, and what can then be done with it.

use serde_json::{Value, json};

use crate::support::{
    Client, Edit, ORDER, Store, avro_body, numbered, schema_body, serve, servers,
};

const REMOTE: &str =
    r#"{"type":"object","properties":{"a":{"$ref":"https://example.com/a.json"}}}"#;
const EDITION: &str =
    "edition = \"2023\";\npackage shop;\n\nmessage Order {\n  string id = 1;\n}\n";

fn proto_body(text: &str) -> Value {
    json!({"schemaType": "PROTOBUF", "schema": text})
}

fn set_modes(api: &Client, mode: &str) {
    api.put("/mode?force=true", json!({"mode": mode})).gives(200);
}

#[track_caller]
fn import(api: &Client, subject: &str, id: usize, body: &Value) -> Value {
    api.register_body(subject, body.clone().with("/id", id)).gives(200).json
}

fn referring(body: Value, name: &str, subject: &str) -> Value {
    body.with("/references", json!([{"name": name, "subject": subject, "version": 1}]))
}

/// Each is for the subject `s{n}` with the id `n`, counted from 1.
fn unanalysable() -> Vec<Value> {
    let nested = |open: &str, core: &str| format!("{}{core}{}", open.repeat(300), "}".repeat(300));
    let user = "syntax = \"proto3\";\n\nimport \"order.proto\";\n\nmessage User {\n  shop.Order order = 1;\n}\n";
    vec![
        schema_body(REMOTE),
        proto_body(EDITION),
        referring(schema_body(r#"{"$ref":"a.json"}"#), "a.json", "s1"),
        referring(proto_body(user), "order.proto", "s2"),
        schema_body(r#"{"type":"string","pattern":"(a"}"#),
        schema_body(nested(r#"{"items":"#, "{}")),
        avro_body(nested(r#"{"type":"array","items":"#, r#""int""#)),
    ]
}

#[test]
fn a_schema_that_cannot_be_analysed_is_served_and_found_and_never_judged() {
    for store in Store::each() {
        let api = serve().on(&store);
        set_modes(&api, "IMPORT");
        for (id, body) in (1..).zip(unanalysable()) {
            import(&api, &format!("s{id}"), id, &body);
        }
        set_modes(&api, "READWRITE");
        api.stop();

        let api = serve().on(&store);
        for (id, body) in (1..).zip(unanalysable()) {
            let (subject, text) = (format!("s{id}"), json!({"schema": body["schema"]}));
            let served = api.get(&format!("/schemas/ids/{id}")).gives(200).has(text.clone());
            let guid = served["guid"].as_str().unwrap();
            api.get(&format!("/schemas/guids/{guid}")).gives(200).has(text);
            for query in ["normalize=false", "normalize=true"] {
                let place = json!({"id": id, "version": 1});
                api.look_up_body(&subject, &body).query(query).gives(200).has(place.clone());
                api.register_body(&subject, &body).query(query).gives(200).has(place);
            }
            api.register_body("elsewhere", &body).fails(42201);
            api.post(&format!("/compatibility/subjects/{subject}/versions"), &body).fails(42260);
            let validate = format!("/api/v1/subjects/{subject}/versions/1/validate");
            let problem = api.post(&validate, "{}").problem(422);
            problem.has(json!({"code": "unanalysable_schema"})).mentions("cannot be analysed");
            api.get(&format!("/ui/subjects/{subject}")).gives(200).mentions("cannot be analysed");
        }
        api.get("/ui/subjects?q=s2").gives(200).mentions("subjects/s2");
        api.get("/schemas/ids/1?format=serialized").gives(200).has(json!({"schema": REMOTE}));
        api.get("/schemas/ids/2?format=serialized").fails(42260).mentions("edition");
        api.get("/schemas/ids/7?format=resolved").gives(200);
    }
}

#[test]
fn its_successor_is_not_blamed_and_has_a_way_forward() {
    let proto =
        |number| proto_body(&format!("syntax = \"proto3\"; message M {{ int32 a = {number}; }}"));
    let histories = [
        (schema_body(REMOTE), [1, 2, 3].map(|number| schema_body(numbered(number)))),
        (proto_body(EDITION), [1, 2, 3].map(proto)),
    ];
    for api in servers() {
        for (id, (old, [second, third, fourth])) in [100, 200].into_iter().zip(&histories) {
            let subject = &format!("s{id}");
            api.put_mode(subject, "IMPORT").gives(200);
            import(&api, subject, id, old);
            api.put_mode(subject, "READWRITE").gives(200);

            let refusal = api.register_body(subject, second).fails(40901);
            refusal.mentions("cannot be compared").mentions("version 1").mentions("force=true");
            let check =
                api.post(&format!("/compatibility/subjects/{subject}/versions/latest"), second);
            check.gives(200).has(json!({"is_compatible": false})).mentions("[unanalysable]");
            api.register_body(subject, second).query("force=true").gives(200);
            let history = api.get(&format!("/ui/subjects/{subject}/history")).gives(200);
            history.mentions("Version 1 cannot be analysed");

            api.register_body(subject, third).gives(200);
            api.set_level(subject, "BACKWARD_TRANSITIVE");
            api.register_body(subject, fourth).fails(40901).mentions("[unanalysable]");
            api.delete(&format!("/subjects/{subject}/versions/1")).gives(200);
            api.register_body(subject, fourth).gives(200);
        }
    }
}

#[test]
fn a_break_behind_it_is_still_found() {
    for api in servers() {
        set_modes(&api, "IMPORT");
        import(&api, "s", 1, &schema_body(json!({"type": "string"})));
        import(&api, "s", 2, &schema_body(REMOTE));
        set_modes(&api, "READWRITE");
        api.set_level("s", "BACKWARD_TRANSITIVE");
        let refusal = api.register("s", json!({"type": "integer"})).fails(40901);
        refusal.mentions("is incompatible").mentions("version 1").mentions("[unanalysable]");
    }
}

#[test]
fn an_event_type_never_rests_on_it() {
    for api in servers() {
        api.set_up_order(json!({}));
        set_modes(&api, "IMPORT");
        api.register_body(ORDER, schema_body(REMOTE).with("/id", 9)).fails(42201);
        import(&api, "later", 10, &schema_body(REMOTE));
        import(&api, "later", 11, &schema_body(json!({"type": "object"})));
        set_modes(&api, "READWRITE");
        api.declare("later", "{}")
            .problem(409)
            .mentions("version 1")
            .mentions("cannot be analysed");
        api.delete("/subjects/later/versions/1").gives(200);
        api.declare("later", "{}").gives(201);
        api.get("/ui/event-types/later/history").gives(200);
        api.get("/api/v1/asyncapi").gives(200);
    }
}

/// The texts and guids are those of Confluent 8.3.2.
#[test]
fn what_confluent_printed_keeps_its_text_and_guid() {
    let printed = [
        (
            "syntax = \"proto2\";\npackage shop;\n\nmessage Order {\n  optional bytes a = 1 [default = none];\n}\n",
            "5852f5dc-c4bd-36b2-e3c8-5bc5353afef8",
        ),
        (
            "syntax = \"proto3\";\npackage shop;\n\nmessage Order {\n  reserved 2, 5 to 9;\n  reserved \"a\", \"b\";\n\n  string id = 1;\n}\n",
            "66f0b830-69ab-0019-f59f-89df457f1f4c",
        ),
    ];
    let with_zero = "syntax = \"proto3\";\n\noption java_package = \"\0\";\n";
    for store in Store::each() {
        let api = serve().on(&store);
        set_modes(&api, "IMPORT");
        for (id, (text, guid)) in (1..).zip(printed) {
            assert_eq!(import(&api, "s", id, &proto_body(text))["guid"], guid);
        }
        import(&api, "s", 3, &proto_body(with_zero));
        api.stop();
        let api = serve().on(&store);
        for (id, text) in (1..).zip([printed[0].0, printed[1].0, with_zero]) {
            let found = api.look_up_body("s", proto_body(text)).gives(200);
            found.has(json!({"id": id, "schema": text}));
        }
    }
}

#[test]
fn a_file_as_it_was_written_is_rendered_and_found() {
    let files = [
        proto_body("// Orders\nsyntax = \"proto3\";\n\nmessage Order {\n  string id = 1;\n}\n"),
        avro_body(r#"{"name":"R","type":"record","fields":[]}"#),
        schema_body("{\n  \"type\": \"object\"\n}\n"),
    ];
    for api in servers() {
        api.put_mode(":.new:", "IMPORT").gives(200);
        for (id, file) in (1..).zip(&files) {
            let usual = api.register_body(&format!("s{id}"), file).gives(200);
            let subject = &format!(":.new:s{id}");
            let imported = import(&api, subject, id, file);
            assert_eq!(
                [&imported["schema"], &imported["guid"]],
                [&usual["schema"], &usual["guid"]]
            );
            api.look_up_body(subject, file).gives(200).has(json!({"id": id}));
        }
    }
}

#[test]
fn a_producer_that_normalizes_finds_its_version_while_the_mode_lasts() {
    let (sorted, written) =
        (r#"{"title":"A","type":"string"}"#, r#"{"type":"string","title":"A"}"#);
    for api in servers() {
        set_modes(&api, "IMPORT");
        import(&api, "s", 7, &schema_body(sorted));
        api.register("s", written).query("normalize=true").gives(200).has(json!({"id": 7}));
        let copy = api.register_body("t", schema_body(written).with("/id", 8));
        copy.query("normalize=true").gives(200).has(json!({"schema": written}));
    }
}

#[test]
fn what_is_plainly_no_schema_is_refused() {
    let texts = [" ", "not a schema", "7", "{\"type\": ", "<xml/>", "message A {", "aGVsbG8="];
    for api in servers() {
        set_modes(&api, "IMPORT");
        for (text, format) in
            texts.iter().flat_map(|text| ["AVRO", "JSON", "PROTOBUF"].map(|format| (text, format)))
        {
            api.register_body("s", json!({"schemaType": format, "schema": text, "id": 1}))
                .fails(42201);
        }
        api.register_body("s", avro_body("{}").with("/id", 1)).fails(42201);
    }
}

#[test]
fn old_rule_sets_long_chains_and_deleted_targets_are_taken() {
    let api = servers().next().unwrap();
    set_modes(&api, "IMPORT");
    let rules = json!({"domainRules": [{"name": "has a space", "type": "CEL"}]});
    import(&api, "s0", 0, &schema_body(numbered(0)).with("/ruleSet", rules));
    api.delete("/subjects/s0").gives(200);
    for id in 1..=102 {
        let (name, target) = (format!("{id}.json"), format!("s{}", id - 1));
        let body = referring(schema_body(json!({"$ref": name})), &name, &target);
        import(&api, &format!("s{id}"), id, &body);
    }
    let validate =
        |id| api.post(&format!("/api/v1/subjects/s{id}/versions/1/validate"), r#""text""#);
    validate(1).gives(200);
    validate(102).problem(422).mentions("chain longer than the limit of 100");
}
