//! Proofs and counterexamples over HTTP. The pairs are mistakes that other registries have made.

use serde_json::{Value, json};

use crate::support::{Client, Edit, ORDER, Request, order_schema, servers};

fn compare(api: &Client, old: &Value, new: &Value, level: &str, policy: &str) -> Request {
    api.post(
        "/api/v1/compatibility",
        json!({"old": old, "new": new, "level": level, "policy": policy}),
    )
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

/// Each is an old schema, a new one, and the path of the break.
fn breaks() -> Vec<(Value, Value, &'static str)> {
    let a = object(json!({"a": {"type": "string"}}));
    let gift = |then: &[&str]| json!({"type": "object", "if": {"required": ["gift"]}, "then": {"required": then}});
    let tuple = |kind| json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "array", "prefixItems": [{"type": kind}]});
    let n = |kind| json!({"allOf": [{"type": "object"}, {"properties": {"n": {"type": kind}}}]});
    let list = |kind| object(json!({"n": {"type": kind}, "next": {"$ref": "#"}}));
    let names = |most| json!({"type": "object", "propertyNames": {"maxLength": most}});
    let nullable = |string| json!({"oneOf": [{"type": "null"}, string]});
    let whole = |keyword: &str, value: u64| json!({"type": "integer", keyword: value});
    vec![
        (
            a.clone(),
            a.with("/properties/b", json!({"type": "string"})).with("/required", ["b"]),
            "/b",
        ),
        (a.clone(), a.with("/required", ["a"]), "/a"),
        (json!({"type": "array"}), json!({"type": "array", "uniqueItems": true}), ""),
        (whole("multipleOf", 3), whole("multipleOf", 9), ""),
        (json!({"enum": [10, 20, null]}), json!({"enum": [10, null]}), ""),
        (
            nullable(json!({"type": "string"})),
            nullable(json!({"type": "string", "maxLength": 2})),
            "",
        ),
        (n("number"), n("integer"), "/n"),
        (gift(&["to"]), gift(&["to", "from"]), "/from"),
        (names(8), names(2), "/*"),
        (json!({"type": "string"}), json!({"type": "string", "format": "uuid"}), ""),
        (tuple("number"), tuple("integer"), "/0"),
        (list("number"), list("integer"), "/n"),
        (whole("maximum", 9007199254740993), whole("maximum", 9007199254740992), ""),
    ]
}

#[test]
fn each_break_comes_with_a_payload_that_the_server_itself_confirms() {
    for api in servers() {
        for (number, (old, new, path)) in breaks().iter().enumerate() {
            let validate = |side: &str, schema: &Value, payload: &Value| {
                let id = api.register(&format!("{side}-{number}"), schema).gives(200)["id"].clone();
                api.post(&format!("/api/v1/schemas/{id}/validate"), payload)
            };
            for policy in ["LENIENT", "STRICT"] {
                let answer = compare(&api, old, new, "BACKWARD", policy).gives(200);
                let answer =
                    answer.has(json!({"verdict": "incompatible"})).finds("payload-rejected", path);
                let example = answer["findings"][0].get("example").expect("an example");
                validate("old", old, example).valid();
                validate("new", new, example).gives(422);
            }
        }
    }
}

#[test]
fn an_optional_field_may_come_and_go_as_the_policy_says() {
    let one = object(json!({"a": {"type": "string"}}));
    let two = one.with("/properties/qty", json!({"type": "integer"}));
    for api in servers() {
        for (old, new, level, policy, verdict) in [
            (&one, &two, "EVENT", "LENIENT", "compatible"),
            (&one, &two, "FULL", "lenient", "compatible"),
            (&one, &two, "BACKWARD", "STRICT", "incompatible"),
            (&two, &one, "BACKWARD", "STRICT", "compatible"),
            (&two, &one, "FORWARD", "STRICT", "incompatible"),
            (&two, &one, "event", "LENIENT", "incompatible"),
            (&one, &json!(false), "NONE", "STRICT", "compatible"),
        ] {
            compare(&api, old, new, level, policy).gives(200).has(json!({"verdict": verdict}));
        }
        compare(&api, &one, &two, "BACKWARD", "STRICT").gives(200).mentions("LENIENT");
    }
}

#[test]
fn overlapping_branches_are_compatible_with_themselves_in_any_order() {
    let x = object(json!({"x": {"type": "integer"}}));
    let y = x.with("/properties/y", json!({"type": "integer"}));
    let (old, new) = (json!({"anyOf": [x, y]}), json!({"anyOf": [y, x], "description": "Swapped"}));
    for api in servers() {
        let answer = json!({"verdict": "compatible", "findings": [], "warnings": []});
        compare(&api, &old, &new, "FULL", "STRICT").gives(200).is(answer);
    }
}

#[test]
fn confluents_routes_say_the_same_words_and_force_does_not_waive_a_break() {
    let tighter = order_schema().with("/properties/items/items/properties/quantity/minimum", 2);
    let words = "`/items/*/quantity`: the minimum rose from 1 to 2 (example payload: {";
    for api in servers() {
        api.set_up_order(json!({}));
        api.register(ORDER, &tighter).fails(40901).mentions(words).mentions("version 2");
        api.check(ORDER, "latest", &tighter).query("verbose=true").gives(200).mentions(words);
        let forced = api.revise(ORDER, 1, &tighter).query("force=true").problem(409);
        forced.finds("payload-rejected", "/items/*/quantity");
    }
}

#[test]
fn what_is_unproven_is_refused_until_an_admin_waives_it() {
    let code = |pattern| object(json!({"code": {"type": "string", "pattern": pattern}}));
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        api.revise(ORDER, 1, code(r"^(a|b)\1$")).gives(201);
        let revise = || api.revise(ORDER, 1, code(r"^(a|b|c)\1$"));
        revise().problem(409).finds("unproven", "/code").mentions("force=true");
        revise().query("force=true").gives(201).mentions("waived");
        api.revise(ORDER, 1, code(r"^(a|b|c)\1$").with("/properties/note", json!({}))).gives(201);
    }
}

#[test]
fn a_bad_request_names_its_fault() {
    for api in servers() {
        let post = |body: Value| api.post("/api/v1/compatibility", body).problem(422);
        post(json!({"old": {}})).mentions("new");
        post(json!({"old": {}, "new": {}, "levle": "FULL"})).mentions("levle");
        post(json!({"old": {}, "new": {}, "level": "UPWARD"})).mentions("EVENT");
        post(json!({"old": {"type": 7}, "new": {}})).mentions("in `old`");
        post(json!({"old": {}, "new": {"$ref": "other.json"}})).mentions("in `new`");
    }
}
