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
        api.register_body("s", avro_body(record(&[&field])))
            .fails(42201)
            .mentions("validateNewSchemas");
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
fn an_integer_beyond_64_bits_keeps_its_digits() {
    let with_max =
        |last| format!(r#"{{"type":"string","max":12345678901234567890123456789{last}}}"#);
    for api in servers() {
        for number in [1, 2] {
            let registered = api.register_body("s", avro_body(with_max(number))).gives(200);
            registered.has(json!({"id": number, "schema": with_max(number)}));
        }
    }
}

#[test]
fn a_normalized_default_gets_confluents_guid_however_it_is_spelt() {
    let order = |field_type: &Value, default: Value| {
        let field = json!({"name": "a", "type": field_type, "default": default});
        avro_body(record(&[&field]).with("/name", "shop.Order"))
    };
    let cases = [
        ("plain", json!("double"), "16a85658-6f34-fa94-b41b-5ca8d6ad96b8"),
        ("nullable", json!(["double", "null"]), "f1d19029-04ac-b0c1-195d-92f507948e51"),
    ];
    for api in servers() {
        for (subject, field_type, guid) in &cases {
            for default in [json!(0), json!(0.0)] {
                let request = api.register_body(subject, order(field_type, default));
                request.query("normalize=true").gives(200).has(json!({"version": 1, "guid": guid}));
            }
        }
    }
}

#[test]
fn a_fault_that_the_latest_version_has_is_not_held_against_the_next() {
    let null_string = |name| json!({"name": name, "type": "string", "default": null});
    let (old, added) = (null_string("old"), int("added").with("/default", 0));
    let row = |fields: &[&Value]| record(fields).with("/namespace", "db-1.public");
    for api in servers() {
        api.put_mode("s", "IMPORT").gives(200);
        api.register_body("s", avro_body(row(&[&old])).with("/id", 7)).gives(200);
        api.put_mode("s", "READWRITE").gives(200);

        let next = avro_body(row(&[&old, &added]));
        let verdict = api.post("/compatibility/subjects/s/versions/latest", &next).gives(200);
        verdict.is(json!({"is_compatible": true}));
        api.register_body("s", &next).gives(200).has(json!({"version": 2}));

        for (subject, schema, cause) in [
            ("s", row(&[&old, &added, &null_string("fresh")]), "`fresh`"),
            ("s", row(&[&added]).with("/namespace", "db-1.private"), "db-1.private"),
            ("another", row(&[&added]), "db-1.public"),
        ] {
            let refusal = api.register_body(subject, avro_body(schema)).fails(42201);
            refusal.mentions(cause).mentions("validateNewSchemas");
        }
    }
}
