//! Avro on Confluent's routes.

use serde_json::{Value, json};

use crate::support::{Edit, avro_body, servers};

fn record(fields: &[&Value]) -> Value {
    json!({"type": "record", "name": "R", "fields": fields})
}

fn int(name: &str) -> Value {
    json!({"name": name, "type": "int"})
}

#[test]
fn avro_is_the_default_type() {
    let body = json!({"schema": r#""long""#});
    for api in servers() {
        for body in [
            body.clone(),
            body.with("/schemaType", "AVRO").with("/references", json!([])),
            body.with("/schemaType", json!(null)).with("/references", json!(null)),
        ] {
            api.register_body("s", body).gives(200).has(json!({"id": 1, "schemaType": "AVRO"}));
        }
    }
}

#[test]
fn a_new_field_needs_a_default_and_null_is_one() {
    let memo = json!({"name": "memo", "type": ["null", "string"]});
    for api in servers() {
        api.register_body("s", avro_body(record(&[]))).gives(200);
        api.register_body("s", avro_body(record(&[&memo]))).fails(40901).mentions("memo");
        api.register_body("s", avro_body(record(&[&memo.with("/default", json!(null))])))
            .gives(200);
    }
}

#[test]
fn a_break_inside_a_union_is_found() {
    let optional = |fields: &[&Value]| avro_body(json!(["null", record(fields)]));
    for api in servers() {
        api.register_body("s", optional(&[&int("a")])).gives(200);
        api.register_body("s", optional(&[&int("a"), &int("added")]))
            .fails(40901)
            .mentions("added");
    }
}

#[test]
fn a_check_of_the_latest_sees_one_version_even_under_a_transitive_level() {
    let (a, b) = (int("a"), int("b"));
    let candidate = avro_body(record(&[&a, &b]));
    for api in servers() {
        api.set_level("s", "BACKWARD_TRANSITIVE");
        api.register_body("s", avro_body(record(&[&a]))).gives(200);
        api.register_body("s", avro_body(record(&[&a, &b.with("/default", 0)]))).gives(200);
        for (path, compatible) in [("versions/latest", true), ("versions", false)] {
            let verdict = api.post(&format!("/compatibility/subjects/s/{path}"), &candidate);
            verdict.gives(200).is(json!({"is_compatible": compatible}));
        }
        api.register_body("s", &candidate).fails(40901);
    }
}

#[test]
fn a_default_must_fit_its_type_unless_validation_is_off() {
    let field = json!({"name": "n", "type": ["int", "null"], "default": "none"});
    for api in servers() {
        api.register_body("s", avro_body(record(&[&field]))).fails(42201);
        api.configure("s", json!({"validateNewSchemas": false}));
        api.register_body("s", avro_body(record(&[&field]))).gives(200);
    }
}

#[test]
fn logical_types_and_docs_count_in_identity() {
    let decimal = json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2});
    let schemas =
        [decimal.clone(), decimal.with("/scale", 3), record(&[]), record(&[]).with("/doc", "R")];
    for api in servers() {
        api.set_level("s", "NONE");
        for (schema, number) in schemas.iter().zip(1..) {
            let registered = api.register_body("s", avro_body(schema)).gives(200);
            registered.has(json!({"id": number, "version": number}));
        }
    }
}

#[test]
fn a_referenced_type_is_inlined_on_request_and_found_that_way() {
    let money = json!({"type": "record", "name": "Money", "fields": [int("cents")]});
    let total = json!({"name": "total", "type": "Money"});
    let (by_name, inlined) = (record(&[&total]), record(&[&total.with("/type", money.clone())]));
    let references = json!([{"name": "Money", "subject": "money", "version": 1}]);
    let referring = avro_body(&by_name).with("/references", references);
    for api in servers() {
        api.register_body("money", avro_body(&money)).gives(200);
        api.register_body("s", avro_body(&by_name)).fails(42201);
        api.register_body("s", &referring).gives(200).has(referring.clone());

        let resolved = api.get("/subjects/s/versions/1?format=resolved").gives(200);
        resolved.has(referring.with("/schema", inlined.to_string()));
        api.look_up_body("s", avro_body(&inlined)).gives(200).has(json!({"id": 2}));
        api.register_body("s", avro_body(&inlined)).gives(200).has(json!({"id": 2, "version": 1}));
    }
}

#[test]
fn endless_nesting_is_refused() {
    let deep =
        format!(r#"{}"int"{}"#, r#"{"type":"array","items":"#.repeat(5000), "}".repeat(5000));
    for api in servers() {
        api.register_body("s", avro_body(&deep)).fails(42201);
    }
}

#[test]
fn an_integer_that_would_be_rounded_is_refused() {
    for api in servers() {
        let body = avro_body(r#"{"type": "int", "x": 12345678901234567890123}"#);
        api.register_body("s", body).fails(42201).mentions("64 bits");
        api.register_body("s", avro_body(r#"{"type": "int", "x": 0.12345678901234567890}"#))
            .gives(200);
    }
}
