//! Protobuf on Confluent's routes.

use serde::Deserialize;
use serde_json::{Value, json};
use serde_with::{hex::Hex, serde_as};

use crate::support::{Edit, protobuf_body, servers};

const MAP_TEXT: &str = "package p; message M { map<string,int32> m = 1; }";

/// [`MAP_TEXT`] as generated code holds it, with an entry message.
const MAP_DESCRIPTOR: &str = "CgdtLnByb3RvEgFwIkUKAU0SFgoBbRgBIAMoCzILLnAuTS5NRW50cnkaKAoGTUVudHJ5\
                              EgsKA2tleRgBIAEoCRINCgV2YWx1ZRgCIAEoBToCOAFiBnByb3RvMw==";

/// Declares custom options.
const RULES: &str = include_str!("protobuf_rules.proto");

fn file(text: &str) -> Value {
    json!({"schemaType": "PROTOBUF", "schema": text})
}

fn with_rules(body: &Value) -> Value {
    body.with("/references", json!([{"name": "rules.proto", "subject": "rules", "version": 1}]))
}

#[test]
fn well_known_imports_need_no_reference() {
    let fee = r#"
        import "google/protobuf/duration.proto";
        import "google/type/money.proto";
        import "confluent/type/decimal.proto";
        message Fee {
            google.protobuf.Duration period = 1;
            google.type.Money price = 2;
            confluent.type.Decimal rate = 3;
        }"#;
    for api in servers() {
        api.register_body("s", protobuf_body(fee)).gives(200).has(json!({"references": null}));
    }
}

#[test]
fn any_other_import_needs_one_and_is_compared_through_it() {
    let user = protobuf_body(r#"import "gone.proto"; message M { gone.Thing t = 1; }"#);
    let using = |version: u32| {
        user.with(
            "/references",
            json!([{"name": "gone.proto", "subject": "gone", "version": version}]),
        )
    };
    for api in servers() {
        api.register_body("s", &user).fails(42201);
        api.set_level("gone", "NONE");
        for scalar in ["int32", "string"] {
            let thing = format!("package gone; message Thing {{ {scalar} size = 1; }}");
            api.register_body("gone", protobuf_body(thing)).gives(200);
        }
        api.register_body("s", using(1)).gives(200);
        api.register_body("s", using(2)).fails(40901).mentions("size");
    }
}

#[test]
fn fields_that_could_be_set_together_cannot_share_a_oneof() {
    let message = |body: &str| protobuf_body(format!("message M {{ {body} }}"));
    let both = message("oneof k { string a = 1; string b = 2; }");
    for api in servers() {
        api.register_body("s", message("string a = 1; string b = 2;")).gives(200);
        api.register_body("s", &both).fails(40901);
        api.register_body("s", message("oneof k { string a = 1; } string b = 2;")).gives(200);
        api.register_body("s", &both).fails(40901);
    }
}

#[test]
fn text_and_descriptor_are_one_schema_when_normalized() {
    let text = protobuf_body(MAP_TEXT);
    for api in servers() {
        api.register_body("s", &text).query("normalize=true").gives(200);
        api.get("/schemas/ids/1/schema").gives(200).mentions("map<string, int32> m = 1;");
        let serialized = api.get("/schemas/ids/1?format=serialized").gives(200);
        // Its first field, the file name `default`.
        let serialized = serialized.mentions(r#""schema":"CgdkZWZhdWx0"#);
        for descriptor in [json!(MAP_DESCRIPTOR), serialized["schema"].clone()] {
            let found = api.look_up_body("s", text.with("/schema", descriptor));
            found.query("normalize=true").gives(200).has(json!({"id": 1}));
        }
    }
}

#[test]
fn normalizing_sorts_options_but_never_messages() {
    let (go, java) = (r#"option go_package = "x";"#, r#"option java_package = "y";"#);
    let file = |first: &str, second: &str| {
        protobuf_body(format!("{first} {second} message Z {{}} message A {{}}"))
    };
    for api in servers() {
        api.register_body("s", file(go, java)).query("normalize=true").gives(200);
        // A generated Java class prints them in this order.
        api.look_up_body("s", file(java, go)).gives(200);
        api.look_up_body("s", file(java, go)).query("normalize=true").gives(200);
        let stored = api.get("/schemas/ids/1/schema").gives(200);
        stored.mentions(&format!("{go}\n{java}\n\nmessage Z {{}}\nmessage A {{}}\n"));
    }
}

#[test]
fn what_cannot_be_read_is_refused() {
    let deep = format!("{}{}", "message M {".repeat(5000), "}".repeat(5000));
    let future = protobuf_body("").with("/schema", r#"syntax = "proto9"; message M {}"#);
    for api in servers() {
        api.register_body("s", &future).fails(42201).mentions("proto9");
        for declarations in ["message M {", "message M { Unknown u = 1; }", deep.as_str()] {
            api.register_body("s", protobuf_body(declarations)).fails(42201);
        }
    }
}

#[test]
fn a_file_that_declares_nothing_is_stored_with_some_text() {
    for api in servers() {
        let stored = api.register_body("s", file("// nothing yet")).gives(200);
        assert_eq!(stored["schema"], "syntax = \"proto2\";\n");
        api.look_up_body("s", file(r#"syntax = "proto2";"#)).gives(200).has(json!({"version": 1}));
    }
}

/// Each line of the file has what a client sends, and the text and guid that Confluent 8.3 gives it.
#[test]
fn a_new_schema_gets_confluents_text_and_guid() {
    let api = servers().next().unwrap();
    api.register_body("rules", file(RULES)).gives(200);
    for (number, line) in include_str!("protobuf_texts.jsonl").lines().enumerate() {
        let case: Value = serde_json::from_str(line).unwrap();
        let body = file(case["sent"].as_str().unwrap());
        let body = if case["rules"] == true { with_rules(&body) } else { body };
        let request = api.register_body(&format!("s{number}"), body);
        let stored = request.query(&format!("normalize={}", case["normalize"])).gives(200);
        stored.has(json!({"schema": case["stored"], "guid": case["guid"]}));
    }
}

#[test]
fn what_confluent_prints_wrongly_is_kept_whole() {
    let cases = [
        (r#"optional bytes a = 1 [default = "none"];"#, r#"[default = "none"]"#),
        // As Java's serializer sends the same field.
        ("optional bytes a = 1 [default = none];", r#"[default = "none"]"#),
        (r"optional bytes a = 1 [default = \000\377];", r#"[default = "\000\377"]"#),
        (r#"optional bytes a = 1 [(rules.text).magic = "\x00\x99"];"#, r#"magic: "\000\231""#),
        (r#"optional string a = 1 [default = "\303\251\u00e9"];"#, r#"[default = "éé"]"#),
        ("optional double a = 1 [default = 0.00025];", "[default = 0.00025]"),
        ("optional double a = 1 [(rules.text).ratio = -inf];", "ratio: -inf"),
        (
            "optional int32 a = 1 [(rules.rule).text.min = 1, (rules.rule).text.max = 2];",
            "text: {\n      max: 2,\n      min: 1\n    }",
        ),
        (
            "optional int32 a = 1 [(rules.text).(slug) = true];
             extend rules.Text { optional bool slug = 100; }",
            "[shop.M.slug]: true",
        ),
    ];
    for api in servers() {
        let open = RULES.replace("message Text {", "message Text { extensions 100;");
        api.register_body("rules", file(&open)).gives(200);
        for (number, (field, expected)) in cases.iter().enumerate() {
            let text = format!(r#"package shop; import "rules.proto"; message M {{ {field} }}"#);
            let request = api.register_body(&format!("s{number}"), with_rules(&file(&text)));
            let stored = request.query("normalize=true").gives(200);
            let stored = stored["schema"].as_str().unwrap();
            assert!(stored.contains(expected), "{stored}");
        }
        let kinds = protobuf_body(
            r#"import weak "google/protobuf/any.proto"; enum K { NO = 0; BAD = -1; }"#,
        );
        let stored = api.register_body("kinds", kinds).query("normalize=true").gives(200);
        let expected = "syntax = \"proto3\";\n\nimport \"google/protobuf/any.proto\";\n\n\
                        enum K {\n  NO = 0;\n  BAD = -1;\n}\n";
        stored.has(json!({"schema": expected}));
    }
}

#[test]
fn what_kafka_connect_writes_is_compared_and_validated() {
    let table = |id_type: &str| {
        protobuf_body(format!(
            r#"package io.confluent.db-1.public;
            import "confluent/type/decimal.proto";
            message Value {{
                string user_id = 1 [(confluent.field_meta).tags = ["PII"]];
                {id_type} userId = 2 [(confluent.field_meta) = {{ params: [{{key: "k", value: "v"}}] }}];
                confluent.type.Decimal price = 3;
                Kind kind = 4;
                enum Kind {{ NONE = 0; }}
            }}"#
        ))
    };
    let validate = "/api/v1/subjects/s/versions/1/validate";
    for api in servers() {
        api.register_body("s", table("int32")).gives(200).mentions(r#".tags = [\"PII\"]"#);
        api.register_body("n", table("int32")).query("normalize=true").gives(200);
        api.register_body("s", table("string")).fails(40901).mentions("userId");
        // An enum of proto3 is open.
        api.post(validate, json!({"user_id": "a", "userId": 1, "kind": 7})).gives(200);
        api.post(validate, json!({"userId": "a"})).gives(422);
        api.post(validate, json!({"user_id": 1})).gives(422);
        let serialized = api.get("/schemas/ids/1?format=serialized").gives(200);
        let again = api.register_body("t", file(serialized["schema"].as_str().unwrap()));
        again.gives(200).mentions("proto3").mentions("int32 userId = 2 [(confluent.field_meta)");
    }
}

#[test]
fn what_only_confluent_takes_is_imported_and_analysed_but_not_registered() {
    let cases = [
        ("enum E { A = 1; }", "zero"),
        ("enum E { A = 0; } enum F { A = 0; }", "defined twice"),
        ("enum E { A = 0; B = 0; }", "allow_alias"),
        ("message N { reserved 1; int32 a = 1; }", "reserved"),
        ("message N { reserved 1 to 5, 3; }", "overlap"),
        ("message N { int32 a = 1 [default = 5]; }", "default"),
        ("message N { int32 first-name = 1; }", "hyphen"),
        ("message N { int32 a = 1 [json_name = 'b']; int32 b = 2; }", "JSON name"),
        ("message N { oneof o {} }", "oneof"),
        ("message N { google.protobuf.Timestamp at = 1; }", "not imported"),
        ("message A { message B {} } message N { message A {} A.B b = 1; }", "write `.A.B`"),
        ("option unheard_of = 1;", "unknown"),
        ("option java_package = 1;", "wrong type"),
        ("option (confluent.file_meta).owner = 'a';", "does not allow"),
        (r"option (pattern) = '\d+';", "escape"),
    ];
    for api in servers() {
        for (id, (declarations, objection)) in (1..).zip(cases) {
            let body = protobuf_body(format!("message M {{ int32 n = 1; }} {declarations}"));
            let subject = format!("s{id}");
            api.register_body(&subject, &body).fails(42201).mentions(objection);
            api.put_mode(&subject, "IMPORT").gives(200);
            api.register_body(&subject, body.with("/id", json!(id))).gives(200);
            let validate = format!("/api/v1/subjects/{subject}/versions/1/validate");
            api.post(&validate, json!({"n": 1})).gives(200);
            api.post(&validate, json!({"n": "one"})).gives(422).has(json!({"valid": false}));
        }
    }
}

#[test]
fn a_group_keeps_its_place_among_the_messages() {
    let text =
        "message M { message A {} optional group G = 1 {} message B { required int32 n = 1; } }";
    for api in servers() {
        let stored = api.register_body("s", file(text)).query("normalize=true").gives(200);
        stored.mentions(r"message A {}\n  optional group G = 1 {}\n  message B {");
        // The message indexes are 0 and 2.
        let validate = |body: &[u8]| {
            let framed = [b"\0\0\0\0\x01\x04\0\x04", body].concat();
            api.post_bytes("/api/v1/subjects/s/versions/1/validate", &framed)
        };
        validate(b"\x08\x01").gives(200);
        validate(b"").gives(422).mentions("required");
    }
}

#[test]
fn a_file_of_only_a_public_import_validates_that_files_messages() {
    let references = json!([{"name": "address.proto", "subject": "address", "version": 1}]);
    let wrapper =
        protobuf_body(r#"import public "address.proto";"#).with("/references", references);
    let validate = "/api/v1/subjects/s/versions/latest/validate";
    for api in servers() {
        let address = protobuf_body("package shop; message Address { string city = 1; }");
        api.register_body("address", address).gives(200);
        api.register_body("s", &wrapper).gives(200);
        api.post_bytes(validate, b"\0\0\0\0\x02\0\x0a\x01a").gives(200);
        api.post(validate, json!({"city": "x"})).gives(200);
        api.post(validate, json!({"city": 1})).gives(422);
    }
}

#[test]
fn each_recorded_sequence_of_requests_gets_its_answers() {
    #[derive(Deserialize)]
    struct Sequence {
        name: String,
        steps: Vec<Step>,
    }
    #[serde_as]
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Step {
        method: String,
        path: String,
        body: Option<Value>,
        /// A binary body, which is sent as `application/octet-stream`.
        #[serde_as(as = "Option<Hex>")]
        body_hex: Option<Vec<u8>>,
        expect_status: u16,
        expect_lacks: Option<String>,
    }
    for line in include_str!("protobuf_requests.jsonl").lines() {
        let Sequence { name, steps } = serde_json::from_str(line).unwrap();
        let api = servers().next().unwrap();
        for Step { method, path, body, body_hex, expect_status, expect_lacks } in steps {
            let request = match (&*method, body, body_hex) {
                ("GET", None, None) => api.get(&path),
                ("POST", Some(body), None) => api.post(&path, body),
                ("POST", None, Some(bytes)) => api.post_bytes(&path, &bytes),
                _ => panic!("{name}: the body does not fit {method} {path}"),
            };
            let answer = request.send();
            let context = format!("{name}: {method} {path} gave {}", answer.text);
            assert_eq!(answer.status, expect_status, "{context}");
            assert!(expect_lacks.is_none_or(|text| !answer.text.contains(&text)), "{context}");
        }
    }
}
