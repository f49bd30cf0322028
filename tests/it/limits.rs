//! Past a limit the answer is a 4xx that names it, and the server carries on.

use serde_json::{Value, json};

use crate::support::{Edit, ORDER, numbered, order, serve, servers};

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn a_body_that_is_too_large_is_told_which_option_to_raise() {
    let launch = serve()
        .option("--max-schema-bytes", "1000")
        .option("--max-event-bytes", "2000")
        .option("--max-batch-bytes", "4000");
    let schema = json!({"description": "x".repeat(1000)});
    let event = |padding| order().with("/data/note", "x".repeat(padding));
    for api in launch.on_each_store() {
        api.set_up_order(json!({}));
        api.revise(ORDER, 2, &schema).problem(413).mentions("--max-schema-bytes");
        api.register("s", &schema).fails(42209).mentions("--max-schema-bytes");

        api.validate(event(1500)).valid();
        api.validate(event(2000)).problem(413).mentions("--max-event-bytes");

        let batch = |size| api.post("/api/v1/validate/batch", Value::from(vec![event(1500); size]));
        batch(2).gives(200);
        batch(3).problem(413).mentions("--max-batch-bytes");
    }
}

#[test]
fn a_name_has_at_most_1024_bytes() {
    let (longest, too_long) = ("n".repeat(1024), "n".repeat(1025));
    for api in servers() {
        api.register(&longest, numbered(1)).gives(200);
        api.declare(&longest, "{}").gives(201);
        api.register(&too_long, numbered(1)).fails(42208);
        api.declare(&too_long, "{}").problem(422);
    }
}

#[test]
fn nothing_is_deep_enough_to_overflow_the_stack() {
    let cycle = json!({
        "definitions": {
            "p": {"$ref": "#/definitions/q"},
            "q": {"allOf": [{"$ref": "#/definitions/p"}]},
        },
        "allOf": [{"$ref": "#/definitions/p"}],
    });
    for api in servers() {
        api.register("s", &cycle).fails(42201);
        api.register("s", nested(r#"{"not":"#, "{}", "}", 5000)).fails(42201);

        api.register("tree", json!({"items": {"$ref": "#"}})).gives(200);
        let check = |depth| api.post("/api/v1/schemas/1/validate", nested("[", "", "]", depth));
        check(5000).problem(400);
        check(100).valid();
    }
}

#[test]
fn a_verdict_lists_100_errors_and_says_that_it_was_cut() {
    let with_errors = |count| order().with("/data/items", vec![json!({"sku": 7}); count]);
    for api in servers() {
        api.set_up_order(json!({}));
        for (count, truncated) in [(100, json!(null)), (101, json!(true))] {
            let verdict = api.validate(with_errors(count)).gives(422);
            assert_eq!(
                verdict.has(json!({"truncated": truncated})).each("errors", "path").len(),
                100
            );
        }
    }
}
