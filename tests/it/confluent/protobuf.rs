//! Protobuf on Confluent's routes.

use serde_json::json;

use crate::support::{Edit, protobuf_body, servers};

const MAP_TEXT: &str = "package p; message M { map<string,int32> m = 1; }";

/// [`MAP_TEXT`] as generated code holds it, with an entry message.
const MAP_DESCRIPTOR: &str = "CgdtLnByb3RvEgFwIkUKAU0SFgoBbRgBIAMoCzILLnAuTS5NRW50cnkaKAoGTUVudHJ5\
                              EgsKA2tleRgBIAEoCRINCgV2YWx1ZRgCIAEoBToCOAFiBnByb3RvMw==";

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
        api.look_up_body("s", file(java, go)).fails(40403);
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
    let file = |text| json!({"schemaType": "PROTOBUF", "schema": text});
    for api in servers() {
        let stored = api.register_body("s", file("// nothing yet")).gives(200);
        assert_eq!(stored["schema"], "syntax = \"proto2\";\n");
        api.look_up_body("s", file(r#"syntax = "proto2";"#)).gives(200).has(json!({"version": 1}));
    }
}
