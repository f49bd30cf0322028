//! The limit on the work of validation, through each way of asking for a verdict.

use serde_json::{Value, json};

use crate::support::{Client, cloud_event, servers};

const EXPONENTIAL: &str = r"^(a|aa)+\1b";
const NOTE: &str = "shop.note.added";

/// Declares a type whose payload is a list of strings that must not match a slow pattern.
fn set_up(api: &Client) {
    api.declare(NOTE, json!({})).gives(201);
    let schema = json!({"type": "array", "items": {"not": {"pattern": EXPONENTIAL}}});
    api.revise(NOTE, 1, schema).gives(201);
}

fn letters(length: usize, count: usize) -> Value {
    json!(vec!["a".repeat(length); count])
}

#[test]
fn an_event_that_takes_too_many_steps_is_refused_and_told_so() {
    for api in servers() {
        set_up(&api);
        let refusal = json!({"errors": [{"code": "payload", "keyword": "budget"}]});
        let event = cloud_event(NOTE, letters(24, 1800));
        api.validate(event).gives(422).has(refusal.clone()).mentions("without a verdict");
        api.validate(cloud_event(NOTE, json!(["a", "a".repeat(60)])))
            .invalid("payload", "/data/1")
            .mentions("while matching the pattern `^(a|aa)+");
        for route in
            ["event-types/shop.note.added", "subjects/shop.note.added/versions/1", "schemas/1"]
        {
            let path = format!("/api/v1/{route}/validate");
            api.post(&path, letters(60, 1)).gives(422).has(refusal.clone());
        }
    }
}

#[test]
fn a_verdict_does_not_depend_on_the_thread_that_reaches_it() {
    for api in servers() {
        set_up(&api);
        // The first needs its schema compiled, the second is quick, and the third is handed over.
        for length in [2, 2, 20] {
            api.validate(cloud_event(NOTE, letters(length, 1))).valid();
        }
        let late_fault = json!(["a".repeat(18), "aab"]);
        api.validate(cloud_event(NOTE, late_fault))
            .gives(422)
            .has_errors(&[("payload", "/data/1")]);
    }
}

#[test]
fn costly_events_of_a_batch_share_one_reserve_and_spare_their_neighbours() {
    for api in servers() {
        set_up(&api);
        let mut events = vec![cloud_event(NOTE, letters(60, 1)); 200];
        events.push(cloud_event(NOTE, letters(2, 3)));
        let answer = api.post("/api/v1/validate/batch", json!(events)).gives(422);
        let blames_batch =
            |at: usize| answer["results"][at].to_string().contains("earlier events of the batch");
        assert!(!blames_batch(0) && blames_batch(1) && blames_batch(199));
        answer.has(json!({"total": 201, "invalid": 200}));
    }
}

#[test]
fn events_with_counted_repeats_pass_in_a_batch_as_they_do_alone() {
    for api in servers() {
        api.declare(NOTE, json!({})).gives(201);
        api.revise(NOTE, 1, json!({"pattern": r"^(\S+\s*){1,100}$"})).gives(201);
        let events = vec![cloud_event(NOTE, json!("lorem ipsum dolor sit amet ".repeat(18))); 300];
        api.post("/api/v1/validate/batch", json!(events)).gives(200);
    }
}

#[test]
fn a_wide_union_without_a_tag_gets_steps_for_its_width() {
    for api in servers() {
        let branch = |n| json!({"required": [format!("k{n}")]});
        for (id, union) in [(1, "anyOf"), (2, "oneOf")] {
            api.register(union, json!({"items": {union: Vec::from_iter((0..250).map(branch))}}))
                .gives(200);
            let items = json!(vec![json!({"k249": "a few words"}); 2000]);
            api.post(&format!("/api/v1/schemas/{id}/validate"), items).gives(200);
        }
    }
}

#[test]
fn a_long_string_gets_its_true_errors_from_a_password_pattern() {
    for api in servers() {
        let schema = json!({"maxLength": 64, "pattern": r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z]).{8,}"});
        api.register("password", schema).gives(200);
        let answer = api.post("/api/v1/schemas/1/validate", json!("a".repeat(500_000))).gives(422);
        assert_eq!(answer.each("errors", "keyword"), ["maxLength", "pattern"]);
    }
}

#[test]
fn a_pattern_that_only_stored_schemas_may_have_is_refused_in_new_ones() {
    for api in servers() {
        let schema = json!({"properties": {"id": {"pattern": "a{2,1}"}}});
        api.register("codes", &schema).fails(42201).mentions("out of order");
        let envelope = json!({"extends": "cloudevents", "schema": schema});
        api.put("/api/v1/envelopes/coded", envelope).gives(422).mentions("out of order");
    }
}
