//! Inline tags: carried over from the latest version, added and removed.

use serde_json::{Value, json};

use crate::support::{Edit, avro_body, protobuf_body, schema_body, servers};

fn propagating(body: Value) -> Value {
    body.with("/propagateSchemaTags", json!(true))
}

fn tags(kind: &str, path: &str, tags: &[&str]) -> Value {
    json!([{"schemaEntity": {"entityPath": path, "entityType": kind}, "tags": tags}])
}

/// An Avro record of strings. A name that ends in `!` is tagged.
fn record(name: &str, fields: &[&str]) -> Value {
    let field = |name: &&str| match name.strip_suffix('!') {
        Some(name) => {
            json!({"name": name, "type": "string", "default": "", "confluent:tags": ["PII"]})
        }
        None => json!({"name": name, "type": "string", "default": ""}),
    };
    let fields = Vec::from_iter(fields.iter().map(field));
    json!({"type": "record", "name": name, "namespace": "shop", "fields": fields})
}

fn customer(fields: &[&str]) -> Value {
    avro_body(record("Customer", fields))
}

/// The texts are those of Confluent's 8.3 classes.
#[test]
fn tags_carry_over_in_confluents_text_and_a_restart_finds_the_version() {
    for api in servers() {
        for line in include_str!("../../cases/tags.jsonl").lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let body = |key| json!({"schemaType": case["schemaType"], "schema": case[key]});
            for (expected, query) in [("text", "normalize=false"), ("normalized", "normalize=true")]
            {
                let subject = format!("{}-{expected}", case["name"].as_str().unwrap());
                api.set_level(&subject, "NONE");
                api.register_body(&subject, body("old")).gives(200);
                for _ in 0..2 {
                    let answer = api.register_body(&subject, propagating(body("new"))).query(query);
                    answer.gives(200).has(json!({"version": 2, "schema": case[expected]}));
                }
            }
        }
    }
}

#[test]
fn a_producer_that_brought_the_tags_itself_finds_its_version() {
    let file =
        protobuf_body(r#"message M { string a = 1 [(confluent.field_meta).tags = "PII"]; }"#);
    for api in servers() {
        for _ in 0..2 {
            api.register_body("s", propagating(file.clone())).gives(200).has(json!({"version": 1}));
        }
    }
}

#[test]
fn json_schema_tags_carry_over_from_any_depth() {
    let schema = |tag: &str, branches: [usize; 2], extra: &str| {
        let address =
            format!(r#"{{"type":"object","properties":{{"city":{{"type":"string"{tag}}}}}}}"#);
        let [first, second] = branches.map(|at| [r#"{"type":"null"}"#, &address][at]);
        format!(
            r#"{{"type":"object","properties":{{"a.b":{{"minimum":1.50{tag}}},"home":{{"oneOf":[{first},{second}]}},"past":{{"items":{address}}}{extra}}},"definitions":{{"Address":{address}}}{tag}}}"#
        )
    };
    let (tag, extra) = (r#","confluent:tags":["PII"]"#, r#","note":{}"#);
    for api in servers() {
        api.register("s", schema(tag, [0, 1], "")).gives(200);
        for _ in 0..2 {
            let answer =
                api.register_body("s", propagating(schema_body(schema("", [1, 0], extra))));
            answer.gives(200).has(json!({"version": 2, "schema": schema(tag, [1, 0], extra)}));
        }
    }
}

#[test]
fn no_new_version_loses_a_tag_but_an_older_producer_still_starts() {
    for api in servers() {
        api.register_body("s", customer(&["mail!"])).gives(200);
        api.register_body("s", customer(&["mail!", "phone!"])).gives(200);
        let register = |fields| api.register_body("s", propagating(customer(fields)));
        register(&["mail"]).gives(200).has(json!({"version": 1}));
        let renamed = register(&["mail", "mobile"]).fails(42201);
        renamed.mentions("No matching path 'shop.Customer.phone' found in the schema");
        api.versions("s").gives(200).is(json!([1, 2]));
    }
}

#[test]
fn a_referenced_type_that_is_spelled_out_keeps_its_tags() {
    let order = |buyer: Value| {
        let fields = json!([{"name": "buyer", "type": buyer}]);
        avro_body(json!({"type": "record", "name": "shop.Order", "fields": fields}))
    };
    let references = json!([{"name": "shop.Customer", "subject": "customer", "version": 1}]);
    let referring = order(json!("shop.Customer")).with("/references", references);
    for api in servers() {
        api.register_body("customer", customer(&["mail!"])).gives(200);
        api.register_body("s", &referring).gives(200);
        for body in [referring.clone(), order(record("Customer", &["mail"]))] {
            api.register_body("s", propagating(body)).gives(200).has(json!({"version": 1}));
        }
    }
}

#[test]
fn tags_are_added_and_removed_by_path() {
    let oneof = protobuf_body("message M { oneof contact { string mail = 1; } }");
    let object = schema_body(json!({"type": "object", "properties": {"mail": {}}}));
    for api in servers() {
        for (body, kind, path) in [
            (customer(&["mail"]), "sr_field", "shop.Customer.mail"),
            (customer(&["mail"]), "sr_field", "Customer.mail"),
            (customer(&["mail"]), "sr_record", "Customer"),
            (oneof.clone(), "sr_field", ".M.mail"),
            (oneof.clone(), "sr_field", "M.contact.mail"),
            (oneof.clone(), "sr_record", "M"),
            (object.clone(), "sr_field", "object.mail"),
            (object.clone(), "sr_record", "object"),
        ] {
            let plain = api.register_body(path, &body).gives(200)["schema"].clone();
            let adding = body.with("/schemaTagsToAdd", tags(kind, path, &["PII"]));
            let numbered = json!({"properties": {"confluent:version": "2"}});
            let tagged = api.register_body(path, &adding).gives(200).mentions("PII");
            let tagged = tagged.has(json!({"version": 2, "metadata": numbered}));
            api.register_body(path, &adding).gives(200).has(json!({"version": 2}));

            let removing = (body.with("/schema", tagged["schema"].clone()))
                .with("/schemaTagsToRemove", tags(kind, path, &["PII"]));
            let untagged = api.register_body(path, propagating(removing)).gives(200);
            untagged.has(json!({"version": 3, "schema": plain}));

            let astray = body.with("/schemaTagsToAdd", tags(kind, "No.such", &["PII"]));
            api.register_body(path, astray).fails(42201).mentions("'No.such'");
        }
    }
}

#[test]
fn an_import_inherits_no_tags() {
    for api in servers() {
        api.put_mode("s", "IMPORT").gives(200);
        api.register_body("s", customer(&["mail!"]).with("/id", json!(1))).gives(200);
        let next = propagating(customer(&["mail", "note"])).with("/id", json!(2));
        let text = record("Customer", &["mail", "note"]).to_string();
        api.register_body("s", next).gives(200).has(json!({"schema": text}));
    }
}

#[test]
fn paths_and_tagged_schemas_have_limits() {
    let tagging = |property: &str, tag: &str| {
        let body = schema_body(json!({"properties": {property: {}}}));
        body.with("/schemaTagsToAdd", tags("sr_record", "object", &[tag]))
    };
    for api in servers() {
        api.register_body("s", tagging(&"a".repeat(3000), "PII")).fails(42201).mentions("2048");
        let large = tagging("a", &"x".repeat(2 << 20));
        api.register_body("s", large).fails(42201).mentions("with its tags");
    }
}
