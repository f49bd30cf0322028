//! Mutations of good input never give a 5xx, and a schema that the server prints it takes again.
//!
//! `FUZZ_CASES` is the number of schemas of each kind, which the other counts are multiples of.
//! `TEST_SEED` picks other cases.

mod mutate;

use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use regex::Regex;
use serde_json::{Value, json};

use self::mutate::{mutate_bytes, mutate_json, mutate_protobuf, pick_word};
use crate::support::{
    Client, Dice, Edit, ORDER, Request, Server, Store, avro_body, numbered, order, serve, servers,
};

fn cases() -> usize {
    env::var("FUZZ_CASES").map_or(200, |count| count.parse().unwrap())
}

/// On PostgreSQL if there is one, since it is the fussier about text.
fn server() -> Server {
    let api = serve().on(&Store::each().last().unwrap());
    api.set_level("", "NONE");
    api
}

/// The body of the answer, if it is a 2xx.
#[track_caller]
fn survive(request: Request) -> Option<Value> {
    let shown = request.to_string();
    let answer = request.send();
    assert!(answer.status < 500, "{shown}\n\ngave {} {}", answer.status, answer.text);
    (answer.status < 300).then_some(answer.json)
}

/// Mutations that were all refused would test only the first lines of a parser.
#[track_caller]
fn try_cases(count: usize, mut is_accepted: impl FnMut(&mut Dice) -> bool) {
    let mut dice = Dice::seeded();
    let accepted = (0..count).filter(|_| is_accepted(&mut dice)).count();
    println!("{accepted} of {count} cases were accepted");
    assert!((count / 25..count).contains(&accepted));
}

fn file(path: &str) -> String {
    fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The schemas of a file of compatibility cases.
fn corpus(name: &str) -> Vec<String> {
    let lines = file(&format!("tests/cases/{name}.jsonl"));
    let schema = |line| match serde_json::from_str::<Value>(line).unwrap()["new"].take() {
        Value::String(text) => text,
        other => other.to_string(),
    };
    lines.lines().map(schema).collect()
}

fn protobuf_files() -> [String; 2] {
    ["shop", "legacy"]
        .map(|name| file(&format!("crates/eventry-schema/src/protobuf/tests/{name}.proto")))
}

fn protobuf_corpus() -> Vec<String> {
    let rich = protobuf_files().into_iter().cycle().take(30);
    corpus("protobuf").into_iter().chain(rich).collect()
}

fn avro_record() -> Value {
    let decimal = json!({"type": "bytes", "logicalType": "decimal", "precision": 4, "scale": 2});
    json!({"type": "record", "name": "Item", "namespace": "shop", "aliases": ["Old"], "fields": [
        {"name": "sku", "type": "string", "default": "é", "order": "ignore"},
        {"name": "counts", "type": {"type": "array", "items": "long"}, "default": [1]},
        {"name": "tags", "type": {"type": "map", "values": "boolean"}, "doc": "Labels"},
        {"name": "size", "type": {"type": "enum", "name": "a.Size", "symbols": ["S", "L"]}},
        {"name": "code", "type": {"type": "fixed", "name": "Code", "size": 2}},
        {"name": "price", "type": decimal},
        {"name": "ratio", "type": "float", "default": 0.5},
        {"name": "next", "type": ["null", "Item", "a.Size"], "default": null},
    ]})
}

/// Offers mutations of the corpus. Each that is accepted is printed in every format, and compared
/// with its original.
fn fuzz_schemas(
    api: &Client,
    schema_type: &str,
    formats: &[&str],
    corpus: &[String],
    mutate: impl Fn(&mut Dice, &str, &str) -> String,
) {
    let mut count = 0;
    try_cases(cases(), |dice| {
        let (original, donor) = (dice.pick(corpus), dice.pick(corpus));
        let text = mutate(dice, &original, &donor);
        let body = json!({"schemaType": schema_type, "schema": text});
        let query = format!("normalize={}", dice.one_in(2));
        count += 1;
        let subject = format!("s-{count}");
        let Some(stored) = survive(api.register_body(&subject, &body).query(&query)) else {
            return false;
        };
        println!("Accepted with {query}: {text}");
        let again = api.look_up_body(&subject, body.with("/schema", stored["schema"].clone()));
        again.query(&query).gives(200).has(json!({"id": stored["id"]}));
        for format in formats {
            let printed = api.get(&format!("/schemas/ids/{}?format={format}", stored["id"]));
            let printed = body.with("/schema", printed.gives(200)["schema"].clone());
            api.register_body(&format!("{subject}-{format}"), printed).gives(200);
        }
        api.set_level(&subject, "FULL");
        let path = format!("/compatibility/subjects/{subject}/versions?verbose=true");
        survive(api.post(&path, body.with("/schema", original)));
        true
    });
}

const PROTOBUF_FORMATS: [&str; 3] = ["resolved", "serialized", "ignore_extensions"];

#[test]
fn avro_schemas() {
    let corpus = [corpus("avro"), vec![avro_record().to_string(); 15]].concat();
    fuzz_schemas(&server(), "AVRO", &["resolved"], &corpus, mutate_json);
}

#[test]
fn json_schemas() {
    fuzz_schemas(&server(), "JSON", &["resolved"], &corpus("json-schema"), mutate_json);
}

#[test]
fn protobuf_text() {
    let token = Regex::new(r#""[^"\n]*"|\w+|\S"#).unwrap();
    let mutate =
        |dice: &mut Dice, text: &str, donor: &str| mutate_protobuf(dice, &token, text, donor);
    fuzz_schemas(&server(), "PROTOBUF", &PROTOBUF_FORMATS, &protobuf_corpus(), mutate);
}

#[test]
fn protobuf_descriptors() {
    let api = server();
    let serialize = |text: &String| {
        let body = json!({"schemaType": "PROTOBUF", "schema": text});
        let id = api.register_body("originals", body).gives(200)["id"].clone();
        let serialized = api.get(&format!("/schemas/ids/{id}?format=serialized")).gives(200);
        serialized["schema"].as_str().unwrap().to_owned()
    };
    let corpus: Vec<_> = protobuf_corpus().iter().map(serialize).collect();
    fuzz_schemas(&api, "PROTOBUF", &PROTOBUF_FORMATS, &corpus, |dice, text, _| {
        BASE64_STANDARD.encode(mutate_bytes(dice, &BASE64_STANDARD.decode(text).unwrap()))
    });
}

/// `frame` is what Confluent's serializers put before the binary encoding.
fn fuzz_payloads(schema: &Value, frame: &[u8], binary: &[u8], text: &Value) {
    const PATH: &str = "/api/v1/schemas/1/validate";
    let (api, framed, text) = (server(), [frame, binary].concat(), text.to_string());
    api.register_body("s", schema).gives(200);
    api.post_bytes(PATH, &framed).valid();
    api.post(PATH, &text).valid();
    try_cases(3 * cases(), |dice| {
        let request = match dice.below(4) {
            0 => api.post_bytes(PATH, &mutate_bytes(dice, binary)),
            1 => api.post_bytes(PATH, &mutate_bytes(dice, &framed)),
            _ => api.post(PATH, mutate_json(dice, &text, &text)),
        };
        survive(request.query(&format!("strict={}", dice.one_in(2)))).is_some()
    });
}

#[test]
fn avro_payloads() {
    let item: &[u8] = b"\x06b-7\x04\x02\x04\0\x02\x02k\x01\0\x02ab\x02\x07\0\0\0\x3f";
    let text = json!({
        "sku": "b-7", "counts": [1, 2], "tags": {"k": true}, "size": "L", "code": "ab",
        "price": "\u{7}", "ratio": 0.5, "next": null,
    });
    let text = text.with("/next", json!({"shop.Item": text}));
    let binary = [item, b"\x02", item, b"\0"].concat();
    fuzz_payloads(&avro_body(avro_record()), b"\0\0\0\0\x01", &binary, &text);
}

#[test]
fn protobuf_payloads() {
    let [proto3, proto2] =
        protobuf_files().map(|text| json!({"schemaType": "PROTOBUF", "schema": text}));
    let binary = b"\x12\x03o-1\x08\x02\x1a\x08\x0a\x01k\x12\x03\x0a\x01s\x22\x05\x0a\x03EUR\
                   \x2a\x02\x01\x04\x42\x02\x08\x01\x38\0";
    let text = json!({
        "ID": "o-1", "quantity": 2, "lines": {"k": {"sku": "s"}}, "deltas": ["-1", 2],
        "total": {"currencyCode": "EUR"}, "placedAt": "2020-01-01T00:00:00Z", "status": "VOID",
    });
    fuzz_payloads(&proto3, b"\0\0\0\0\x01\0", binary, &text);

    let binary = b"\x0a\x01a\x1a\x02\0\xff\x20\x02\x3d\0\0\0\x3f\x2b\x30\x01\x2c\xa0\x06\x01";
    let text = json!({"id": "a", "raw": "AP8=", "kind": 2, "low": "NaN", "part": [{"size": 1}]});
    fuzz_payloads(&proto2, b"\0\0\0\0\x01\0", binary, &text);
}

#[test]
fn events_and_batches() {
    let api = server();
    api.set_up_order(json!({"routing": {"exchange": "shop", "routingKey": "order.{id}"}}));
    let plain = order().with("/time", "2020-01-01T00:00:00Z").with("/data/note", "é");
    let encoded = order().without("/data").with("/data_base64", "eyJpZCI6Im8tMSJ9");
    let events = [plain, encoded].map(|event| event.to_string());
    try_cases(5 * cases(), |dice| {
        let (good, donor) = (dice.pick(&events), dice.pick(&events));
        let event = mutate_json(dice, &good, &donor);
        let batch = |body: &[u8], media_type| {
            api.post_bytes("/api/v1/validate/batch", body).header("content-type", media_type)
        };
        let (array, lines) = (format!("[{good},{event}]"), format!("{event}\r\n\n{good}"));
        let request = match dice.below(8) {
            0 => batch(array.as_bytes(), "application/json"),
            1 => batch(&mutate_bytes(dice, array.as_bytes()), "application/json"),
            2 => batch(lines.as_bytes(), "application/x-ndjson"),
            3 => batch(&mutate_bytes(dice, lines.as_bytes()), "application/x-ndjson"),
            4 => {
                let request = api.validate(mutate_json(dice, r#"{"id": "o-1"}"#, &donor));
                let request = request.header("ce-specversion", "1.0").header("ce-id", "e-1");
                request.header("ce-type", ORDER).header("ce-source", &mutate_name(dice, "/shop"))
            }
            _ => api.validate(event),
        };
        let query = format!("strict={}&normalize={}", dice.one_in(2), dice.one_in(2));
        survive(request.query(&query)).is_some()
    });
}

/// Percent-encoded.
fn mutate_name(dice: &mut Dice, name: &str) -> String {
    let mut name = name.as_bytes().to_vec();
    if dice.one_in(2) {
        name = mutate_bytes(dice, &name);
    } else {
        let at = dice.below(name.len() + 1);
        name.splice(at..at, pick_word(dice, ": :. . .. * / % \0 é 😀 .v0 .v99999999999").bytes());
    }
    percent_encode(&name, NON_ALPHANUMERIC).to_string()
}

#[test]
fn subject_and_context_names() {
    const NAMES: &str = "orders a.v2 :.eu:orders :.eu: :.: :*: :*:a :.__GLOBAL: __EMPTY .eu";
    for api in servers() {
        try_cases(cases() / 2, |dice| {
            let name = pick_word(dice, NAMES);
            let name = mutate_name(dice, name);
            let alias = percent_encoding::percent_decode_str(&name).decode_utf8_lossy();
            let stored = survive(api.register(&name, numbered(1))).is_some();
            if stored {
                api.look_up(&name, numbered(1)).gives(200);
            }
            survive(api.get(&format!("/schemas/ids/1?subject={name}")));
            survive(api.get(&format!("/contexts/{name}/subjects?subjectPrefix={name}")));
            survive(match dice.below(6) {
                0 => api.put(&format!("/config/{name}"), json!({"compatibility": "FULL"})),
                1 => api.put("/config/nickname", json!({"alias": alias})),
                2 => api.put_mode(&name, "READWRITE"),
                3 => api.declare(&name, "{}"),
                4 => api.delete(&format!("/contexts/{name}")),
                _ => api.delete(&format!("/subjects/{name}")),
            });
            survive(api.versions("nickname"));
            stored
        });
    }
}
