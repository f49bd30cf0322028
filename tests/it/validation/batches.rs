//! `POST /api/v1/validate/batch`.

use serde_json::{Value, json};

use crate::support::{Client, Edit, Request, cloud_event, order, servers};

const BATCH: &str = "/api/v1/validate/batch";

fn lines(api: &Client, text: String) -> Request {
    api.post(BATCH, text).header("content-type", "application/x-ndjson")
}

#[test]
fn a_valid_batch_is_only_counted() {
    for api in servers() {
        api.set_up_order(json!({}));
        for total in [0, 1000] {
            let answer = json!({"valid": true, "total": total, "invalid": 0, "results": []});
            api.post(BATCH, Value::from(vec![order(); total])).gives(200).is(answer);
        }
    }
}

#[test]
fn only_verdicts_with_errors_or_warnings_are_listed_in_either_form() {
    let events = [order(), order().without("/data/id"), cloud_event("ping", json!({})), json!(7)];
    let answer = json!({"valid": false, "total": 4, "invalid": 2, "results": [
        {"index": 1, "valid": false, "errors": [{"code": "payload", "path": "/data/id"}]},
        {"index": 2, "valid": true, "warnings": [{"code": "no_payload_schema"}]},
        {"index": 3, "valid": false},
    ]});
    for api in servers() {
        api.set_up_order(json!({}));
        api.declare("ping", "{}").gives(201);
        api.post(BATCH, json!(events)).gives(422).has(answer.clone());
        let text = events.iter().map(|event| event.to_string() + "\n").collect();
        lines(&api, text).gives(422).has(answer.clone());
    }
}

#[test]
fn a_broken_line_is_one_invalid_event_but_a_broken_array_is_a_bad_request() {
    let event = order();
    for api in servers() {
        api.set_up_order(json!({}));
        let answer = json!({"total": 3, "invalid": 1, "results": [{"index": 1, "valid": false}]});
        lines(&api, format!("{event}\r\n{{oops\r\n{event}")).gives(422).has(answer);
        api.post(BATCH, format!("[{event}, {{oops]")).problem(400);
    }
}

#[test]
fn the_options_apply_to_each_event() {
    let events = json!([order(), order().with("/data/colour", "red")]);
    for api in servers() {
        api.set_up_order(json!({}));
        let strict = api.post(BATCH, &events).query("strict=true").gives(422);
        strict.has(json!({"results": [{"index": 1, "errors": [{"code": "undeclared_property"}]}]}));
        api.post(BATCH, &events).query("normalize=true").gives(200).has(json!({"results": [
            {"index": 0, "event": events[0]},
            {"index": 1, "event": events[1]},
        ]}));
    }
}

#[test]
fn a_batch_full_of_errors_still_names_each_invalid_event_but_briefly() {
    let event = order().with("/data/items", vec![json!({"quantity": 0}); 100]);
    for api in servers() {
        api.set_up_order(json!({}));
        let answer = api.post(BATCH, Value::from(vec![event.clone(); 250])).gives(422);
        let listed = |index: usize| answer["results"][index]["errors"].as_array().unwrap().len();
        assert_eq!((listed(199), listed(200), listed(249)), (100, 1, 1));
        assert_eq!(answer["results"][249]["truncated"], true);
        answer.has(json!({"invalid": 250}));
    }
}
