//! The core inside another program, which owns the state and the caches and has small stacks. A
//! failure here is most often a stack overflow, which ends the whole test run.

use std::{sync::Arc, thread};

use eventry_core::{
    Limit, State,
    access::Caller,
    decide::{Force, Settings, Transaction},
    registry::{
        Checks, Content, Context, Effort, Reference, SchemaId, SchemaKey, Stamp, StoredSchema,
        Version, VersionNumber,
    },
    validate::{BarePayload, BinaryEvent, Generators, Options, SchemaCache, Validator},
};
use eventry_schema::{Format, Origin, Uncached, json::Document, with_large_stack};
use jiff::Timestamp;
use serde_json::{Map, Value, json};

/// The promised stack, and one on which even a shallow payload has only the core's reserve left.
const STACKS: [usize; 2] = [1 << 20, 560 << 10];
/// The deepest that a JSON document may nest.
const DEPTH: usize = 127;
const PATTERN_DEPTH: usize = 249;

const OPTIONS: Options<'static> = Options {
    envelope: None,
    strict: true,
    normalize: Some(Generators { now: Timestamp::UNIX_EPOCH, uuid: uuid::Uuid::nil }),
    message: None,
    max_errors: 10,
};

/// Runs the work on each small stack, and requires the result that it has on a large one.
fn on_small_stacks(work: impl Fn() -> Value + Sync) -> Value {
    let expected = with_large_stack(&work);
    for bytes in STACKS {
        let found = thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(bytes);
            builder.spawn_scoped(scope, &work).unwrap().join().unwrap()
        });
        assert_eq!(found, expected, "with a stack of {bytes} bytes");
    }
    expected
}

/// Stores each text with a reference to the one before, called `0`, `1` and so on. Nothing is
/// parsed or resolved, as in a state that has just been loaded.
fn store(format: Format, texts: &[String]) -> (State, Arc<Version>) {
    let (mut state, mut last) = (State::default(), None::<Arc<Version>>);
    for (text, id) in texts.iter().zip(1..) {
        let references = last.iter().map(|earlier| Reference {
            name: earlier.subject.to_string(),
            subject: earlier.subject.to_string(),
            version: earlier.number,
        });
        let (text, references) = (text.as_str().into(), references.collect());
        let content = Content { format, text, references, metadata: None, rule_set: None };
        let (key, hash) = (SchemaKey(Context::default(), SchemaId(id)), content.hash());
        let schema = Arc::new(StoredSchema::new(key, hash, hash, content));
        state.registry.put_schema(schema.clone());
        last = Some(state.registry.put_version(Version {
            subject: (id - 1).to_string().parse().unwrap(),
            number: VersionNumber(1),
            schema,
            deleted: false,
            written: Stamp { at: Timestamp::UNIX_EPOCH, by: "test".into() },
            revision: None,
            origin: Origin::Registered,
        }));
    }
    (state, last.unwrap())
}

/// The verdict of the last of some stored schemas, or its refusal as a string. Each thread makes,
/// fills and drops a state and a cache of its own.
fn verdict(format: Format, texts: &[String], payload: &[u8], is_json: bool) -> Value {
    on_small_stacks(|| {
        let ((state, version), cache) = (store(format, texts), SchemaCache::default());
        let document = is_json.then(|| Document::parse(payload).unwrap());
        let payload = match &document {
            Some(document) => BarePayload::Json(document.root()),
            None => BarePayload::Binary(payload),
        };
        match Validator::new(&state, &cache, OPTIONS).payload(payload, &version) {
            Ok(verdict) => json!(verdict),
            Err(refusal) => json!(refusal.to_string()),
        }
    })
}

fn json_verdict(schema: impl ToString, payload: &str) -> Value {
    verdict(Format::Json, &[schema.to_string()], payload.as_bytes(), true)
}

#[track_caller]
fn assert_valid(verdict: Value) {
    assert_eq!(verdict["valid"], true, "{verdict}");
}

#[track_caller]
fn assert_error(verdict: Value, keyword: &str, path: &str) {
    let error = &verdict["errors"][0];
    assert_eq!((&error["keyword"], &error["path"]), (&json!(keyword), &json!(path)), "{verdict}");
}

fn nested(open: &str, innermost: &str, close: &str, depth: usize) -> String {
    format!("{}{innermost}{}", open.repeat(depth), close.repeat(depth))
}

/// A schema that applies as long a chain of references as it may to each level of a payload.
fn longest_chain(link: impl Fn(Value) -> Value, links: usize, last: Value) -> Value {
    let reference = |index| json!({"$ref": format!("#/definitions/{index}")});
    let mut definitions =
        Map::from_iter((0..links).map(|index| (index.to_string(), link(reference(index + 1)))));
    definitions.insert(links.to_string(), last);
    json!({"allOf": [reference(0)], "definitions": definitions})
}

fn record_of_itself() -> Value {
    json!({"type": "object", "properties": {"a": {"$ref": "#"}}})
}

#[test]
fn the_longest_chains_of_json_schema_meet_the_deepest_payload() {
    type Link = fn(Value) -> Value;
    let links: [(Link, usize); 5] = [
        (|next| next, 124),
        (|next| json!({"allOf": [next]}), 62),
        (|next| json!({"anyOf": [next, {"type": "null"}]}), 62),
        (|next| json!({"oneOf": [next, {"type": "null"}]}), 62),
        (|next| json!({"if": true, "then": next}), 62),
    ];
    for (link, count) in links {
        let schema = longest_chain(link, count, record_of_itself());
        for depth in [0, DEPTH - 1] {
            let verdict_on = |innermost| {
                // The spaces buy the steps to follow an error all the way down.
                let payload = nested(r#"{"a":"#, innermost, "}", depth);
                let padded = payload.replacen('{', &format!("{{{}", " ".repeat(500_000)), 1);
                json_verdict(&schema, &padded)
            };
            assert_valid(verdict_on("{}"));
            assert_error(verdict_on("1"), "type", &"/a".repeat(depth));
            let undeclared = verdict_on(r#"{"b":1}"#);
            assert_eq!(undeclared["errors"][0]["path"], "/a".repeat(depth) + "/b", "{undeclared}");
        }
    }
}

#[test]
fn chains_below_negations_and_property_names_are_followed() {
    let list = json!({"type": "array", "items": {"$ref": "#"}});
    let negations = longest_chain(|next| json!({"not": next}), 62, list);
    assert_valid(json_verdict(&negations, &nested("[", "", "]", DEPTH)));
    assert_error(json_verdict(&negations, &nested("[", "1", "]", DEPTH)), "not", "");

    let chain = longest_chain(|next| json!({"allOf": [next]}), 62, json!({"maxLength": 1}));
    let names = json!({"propertyNames": chain["allOf"][0], "definitions": chain["definitions"]});
    assert_valid(json_verdict(&names, r#"{"a":1}"#));
    assert_error(json_verdict(&names, r#"{"ab":1}"#), "propertyNames", "/ab");
}

#[test]
fn deep_values_are_compared_and_deep_schemas_are_parsed() {
    let deep = |innermost| nested(r#"{"a":"#, innermost, "}", DEPTH - 2);
    let constant = format!(r#"{{"enum": [{}]}}"#, deep("1"));
    assert_valid(json_verdict(&constant, &deep("1.0")));
    assert_error(json_verdict(&constant, &deep("2")), "enum", "");
    let twice = format!("[{},{}]", deep("1"), deep("1"));
    assert_error(json_verdict(json!({"uniqueItems": true}), &twice), "uniqueItems", "");

    let lists = nested(r#"{"items":"#, r#"{"type":"null"}"#, "}", DEPTH - 1);
    let payload = nested("[", "1", "]", DEPTH - 1);
    assert_error(json_verdict(lists, &payload), "type", &"/0".repeat(DEPTH - 1));
}

#[test]
fn the_deepest_patterns_are_compiled_and_matched() {
    // A back-reference moves a pattern from the automaton to the backtracking matcher.
    for (open, innermost) in [("(", "é"), ("(?=.", "é"), ("(?=", r"(é)\1")] {
        let pattern = nested(open, innermost, ")", PATTERN_DEPTH);
        let schema = json!({"pattern": pattern});
        assert_valid(json_verdict(&schema, &json!("é".repeat(300)).to_string()));
        assert_error(json_verdict(&schema, r#""è""#), "pattern", "");
        assert_valid(json_verdict(json!({"format": "regex"}), &json!(pattern).to_string()));
    }
    let repeats = json!(format!("a{}", "{1,2}".repeat(PATTERN_DEPTH))).to_string();
    assert_valid(json_verdict(json!({"format": "regex"}), &repeats));
    let too_deep = json!("(".repeat(5000)).to_string();
    assert_error(json_verdict(json!({"format": "regex"}), &too_deep), "format", "");
}

#[test]
fn avro_payloads_nest_to_their_limit() {
    let fields = json!([{"name": "a", "type": ["null", "R", {"type": "map", "values": "int"}]}]);
    let schema = [json!({"type": "record", "name": "R", "fields": fields}).to_string()];
    let of_json = |innermost| {
        let payload = nested(r#"{"a":"#, innermost, "}", DEPTH);
        verdict(Format::Avro, &schema, payload.as_bytes(), true)
    };
    assert_valid(of_json("null"));
    assert_eq!(of_json("true")["valid"], false);

    let of_bytes =
        |depth| verdict(Format::Avro, &schema, &[vec![2; depth], vec![0]].concat(), false);
    assert_valid(of_bytes(60));
    assert_eq!(of_bytes(5000)["errors"][0]["keyword"], "limit");

    let lists = [nested(r#"{"type":"array","items":"#, r#""int""#, "}", DEPTH)];
    assert_valid(verdict(Format::Avro, &lists, nested("[", "1", "]", DEPTH).as_bytes(), true));
}

#[test]
fn protobuf_payloads_nest_to_their_limit() {
    let inner = nested("message N {", "", "}", 30);
    let schema = [format!(r#"syntax = "proto3"; message M {{ M a = 1; {inner} }}"#)];
    let of_json = |innermost| {
        let payload = nested(r#"{"a":"#, innermost, "}", DEPTH);
        verdict(Format::Protobuf, &schema, payload.as_bytes(), true)
    };
    assert_valid(of_json("null"));
    assert_error(of_json("1"), "type", &"/a".repeat(DEPTH));

    let of_bytes = |depth| {
        let payload = (0..depth).fold(Vec::new(), |inner: Vec<u8>, _| {
            let length = [inner.len() as u8 | 0x80, (inner.len() >> 7) as u8];
            [&[0x0a], &length[..], &inner].concat()
        });
        verdict(Format::Protobuf, &schema, &payload, false)
    };
    assert_valid(of_bytes(99));
    assert_eq!(of_bytes(1000)["valid"], false);
}

#[test]
fn the_longest_chains_of_references_are_resolved_and_dropped() {
    let text = |format, index: usize| match (format, index.checked_sub(1)) {
        (Format::Avro, earlier) => {
            let field = |earlier| json!({"name": "a", "type": ["null", format!("R{earlier}")]});
            let fields = Vec::from_iter(earlier.map(field));
            json!({"type": "record", "name": format!("R{index}"), "fields": fields}).to_string()
        }
        (Format::Protobuf, None) => r#"syntax = "proto3"; message M0 {}"#.to_owned(),
        (Format::Protobuf, Some(earlier)) => format!(
            r#"syntax = "proto3"; import public "{earlier}"; message M{index} {{ M{earlier} a = 1; }}"#
        ),
        (_, None) => "{}".to_owned(),
        (_, Some(earlier)) => {
            json!({"properties": {"a": {"$ref": earlier.to_string()}}}).to_string()
        }
    };
    let payload = nested(r#"{"a":"#, "{}", "}", 100);
    for format in [Format::Json, Format::Avro, Format::Protobuf] {
        let chain = Vec::from_iter((0..=1000).map(|index| text(format, index)));
        assert_valid(verdict(format, &chain[..=100], payload.as_bytes(), true));
        // Such a chain can be imported, but is not used to validate.
        let refusal = verdict(format, &chain, payload.as_bytes(), true);
        assert!(refusal.to_string().contains("limit of 100"), "{refusal}");
    }
}

/// A catalog with the event type `tree`, whose envelope and payload are both hard on the stack.
fn catalog() -> State {
    let link = |next| json!({"anyOf": [next, {"type": "null"}]});
    let payload = longest_chain(link, 62, record_of_itself());
    let envelope = json!({
        "extends": "cloudevents",
        "schema": {"patternProperties": {nested("(?=", r"(n)\1", ")", PATTERN_DEPTH): {"type": "integer"}}},
        "defaults": {"/time": {"generate": "now"}},
    });
    let bundle = json!({
        "envelopes": [{"name": "own", "definition": envelope}],
        "eventTypes": [{"name": "tree", "definition": {"envelope": "own", "routing": {"exchange": "x"}}}],
        "schemas": [{"subject": "tree", "schemaType": "JSON", "schema": payload.to_string()}],
    });
    let (mut checks, caller, now) = (Checks::default(), Caller::admin(""), Timestamp::UNIX_EPOCH);
    checks.effort = Effort::Full(Arc::new(Uncached));
    let mut transaction =
        Transaction::new(State::default(), &mut checks, Settings::DEFAULT, now, &caller);
    let bundle = serde_json::from_value(bundle).unwrap();
    let (plan, state) = transaction.plan(&bundle, Force::No).unwrap();
    plan.require_clear().unwrap();
    state
}

#[test]
fn the_deepest_events_are_normalized_alone_in_a_batch_and_in_binary_mode() {
    let state = with_large_stack(catalog);
    let data = |innermost| nested(r#"{"a":"#, innermost, "}", DEPTH - 2);
    let events = ["{}", "1"].map(|innermost| {
        let attributes = r#""specversion":"1.0","id":"1","source":"/s","type":"tree""#;
        format!(r#"{{{attributes},"data":{}}}"#, data(innermost))
    });
    let verdicts = on_small_stacks(|| {
        let cache = SchemaCache::default();
        let validator = || Validator::new(&state, &cache, OPTIONS);
        let alone = validator().event(Document::parse(events[0].as_bytes()).unwrap().root());
        let batch =
            validator().batch(&events.each_ref().map(String::as_bytes), Limit::fixed(usize::MAX));

        let (body, mut binary) = (data("{}"), BinaryEvent::default());
        let headers =
            [("specversion", "1.0"), ("id", "1"), ("source", "/s"), ("type", "tree"), ("nn", "5")];
        for (name, value) in headers {
            binary.add_header(name, value.as_bytes());
        }
        binary.set_json_body(body.as_bytes()).unwrap();
        let untyped = binary.structured(&[]).unwrap();
        let binary = validator().binary_event(&binary, Document::parse(&untyped).unwrap().root());

        let verdicts = [alone.unwrap(), binary.unwrap()].into_iter().chain(batch.unwrap().results);
        // The event stays text, since a `Value` so deep is too much for these stacks.
        Value::from_iter(verdicts.map(|verdict| {
            let event = verdict.event.as_ref().map(|event| event.get());
            json!({"valid": verdict.valid, "errors": verdict.errors, "event": event, "key": verdict.routing_key})
        }))
    });
    for index in 0..3 {
        let verdict = &verdicts[index];
        assert_eq!(verdict["key"], "tree", "{verdict}");
        assert!(verdict["event"].as_str().unwrap().contains("1970-01-01T00:00:00.000Z"));
    }
    assert_error(verdicts[3].clone(), "type", &format!("/data{}", "/a".repeat(DEPTH - 2)));
}
