//! How the values in an event are read: numbers, formats and repeated keys.

use serde_json::{Value, json};

use crate::support::{ORDER, Workspace, avro_body, protobuf_body, servers};

const BARE: &str = "/api/v1/subjects/s/versions/latest/validate";

fn house(schema: Value) -> Value {
    json!({"schema": schema, "pointers": {"payload": "/body", "version": "/v"}})
}

fn event(members: &str) -> String {
    format!(r#"{{"type": "{ORDER}", "body": {{"id": "o-1"}}, {members}}}"#)
}

#[test]
fn rounding_makes_no_payload_valid() {
    let schema = r#"{"properties": {"count": {"type": "integer", "minimum": 1},
        "offset": {"minimum": -9223372036854775808}, "price": {"maximum": 79228162514264337593543950335}}}"#;
    for api in servers() {
        api.register("s", schema).gives(200);
        api.post(BARE, r#"{"count": 1.0, "price": 79228162514264337593543950335}"#).valid();
        for (field, number) in [
            ("count", "0.99999999999999999999"),
            ("offset", "-9223372036854775809"),
            ("price", "79228162514264337593543950335.01"),
        ] {
            let refusal = api.post(BARE, format!(r#"{{"{field}": {number}}}"#));
            refusal.invalid("payload", &format!("/{field}"));
        }
    }
}

#[test]
fn rounding_makes_no_envelope_or_version_valid() {
    for api in servers() {
        api.put("/api/v1/envelopes/house", house(json!({"properties": {"n": {"const": 1}}})))
            .gives(201);
        api.set_up_order(json!({"envelope": "house"}));
        api.validate(event(r#""v": 1.0, "n": 0.1e1"#)).valid();
        api.validate(event(r#""v": 0.99999999999999999999"#)).invalid("unsupported_version", "/v");
        api.validate(event(r#""n": 1.00000000000000000001"#)).invalid("envelope", "/n");
    }
}

#[test]
fn a_counterexample_keeps_every_digit() {
    let at_most = |last| format!(r#"{{"maximum": 1844674407370955161{last}, "type": "integer"}}"#);
    let (old, new, example) = (at_most(9), at_most(8), "18446744073709551619");
    for api in servers() {
        let answer =
            api.post("/api/v1/compatibility", format!(r#"{{"old": {old}, "new": {new}}}"#));
        answer.gives(200).mentions(&format!(r#""example":{example}"#));
    }
    let files = Workspace::empty();
    files.write("old.json", old).write("new.json", new);
    let said = files.eventry("check old.json new.json --format json").exits(1);
    said.mentions(&format!(r#""example": {example}"#));
}

#[test]
fn formats_take_what_libraries_write() {
    let schema = json!({"properties": {"wait": {"items": {"format": "duration"}},
        "host": {"format": "hostname"}, "at": {"format": "date-time"}}});
    for api in servers() {
        api.register("s", &schema).gives(200);
        api.post(BARE, json!({"wait": ["PT1H5S", "PT0.5S"], "host": "r3---sn-abc.example.com"}))
            .valid();
        api.post(BARE, json!({"at": "2026-01-31T09:30:00"})).invalid("payload", "/at");
    }
}

#[test]
fn the_last_of_two_equal_keys_wins_in_an_event() {
    for api in servers() {
        api.put("/api/v1/envelopes/house", house(json!({}))).gives(201);
        api.set_up_order(json!({"envelope": "house", "aliases": ["Placed"]}));
        api.validate(event(r#""v": 9, "v": 1"#)).valid();
        api.validate(event(r#""typ\u0065": "other""#)).invalid("unknown_type", "/type");
        api.validate(event(r#""body": {"id": "o-1", "id": 7}"#)).invalid("payload", "/body/id");
        api.validate(event(r#""body": {"id": "o-1", "x": 1}, "body": {"id": "o-2"}"#))
            .query("strict=true")
            .valid();
        let normalized = api.validate(event(r#""type": "Placed", "body": {"id": "o-2"}"#));
        let expected = json!({"event": {"type": ORDER, "body": {"id": "o-2"}}});
        normalized.query("normalize=true").valid().has(expected);
    }
}

#[test]
fn the_last_of_two_equal_keys_wins_in_avro_and_protobuf() {
    let record =
        json!({"type": "record", "name": "Item", "fields": [{"name": "n", "type": "int"}]});
    for body in [avro_body(record), protobuf_body("message Item { int32 n = 1; }")] {
        for api in servers() {
            api.register_body("s", &body).gives(200);
            api.post(BARE, r#"{"n": true, "n": 1}"#).valid();
            api.post(BARE, r#"{"n": 1, "n": true}"#).invalid("payload", "/n");
        }
    }
}
