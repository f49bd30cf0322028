//! Retiring a version, an alias or a type: with notice, or by force.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Edit, ORDER, order, serve, servers};

const PAST: &str = "2020-01-01";
const FUTURE: &str = "2099-06-01";

fn two_versions_and_an_alias() -> Value {
    json!({
        "versions": {"min": 1, "max": 2},
        "aliases": ["legacy"],
        "consumers": ["Billing", "Depot"],
        "consumerVersions": {"Depot": 2},
    })
}

fn sunset_in(days: i64) -> Value {
    let time = (Timestamp::now() + SignedDuration::from_hours(24 * days)).to_string();
    let (date, _) = time.split_once('T').unwrap();
    json!({"deprecations": [{"sunset": date}]})
}

#[test]
fn a_new_or_earlier_sunset_needs_90_days_of_notice() {
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        api.declare(ORDER, sunset_in(88)).problem(422).mentions("90");
        api.declare(ORDER, sunset_in(200)).gives(200);
        api.declare(ORDER, sunset_in(88)).problem(422);
        api.declare(ORDER, sunset_in(92)).gives(200);
    }
}

#[test]
fn the_notice_is_an_option() {
    for api in serve().option("--deprecation-notice-days", "7").on_each_store() {
        api.declare(ORDER, "{}").gives(201);
        api.declare(ORDER, sunset_in(5)).problem(422);
        api.declare(ORDER, sunset_in(9)).gives(200);
    }
}

#[test]
fn a_new_type_may_bring_any_sunset_and_keep_or_postpone_it() {
    let (passed, postponed) = (sunset_in(-30), sunset_in(10));
    for api in servers() {
        api.declare(ORDER, &passed).gives(201);
        api.declare(ORDER, &passed).gives(200);
        api.declare(ORDER, &postponed).gives(200);
    }
}

#[test]
fn the_announcement_is_dated_once_and_withdrawing_it_warns() {
    let definition = json!({"deprecations": [{"sunset": FUTURE}]});
    for api in servers() {
        let announced =
            || api.event_type(ORDER).gives(200)["deprecations"][0]["announcedAt"].clone();
        api.declare(ORDER, &definition).gives(201);
        let first = announced();
        assert!(first.is_string());

        api.declare(ORDER, definition.with("/group", "Orders")).gives(200).warns(&[]);
        assert_eq!(announced(), first);
        api.declare(ORDER, "{}").gives(200).has(json!({"warnings": [{}]}));
    }
}

#[test]
fn only_the_events_that_a_deprecation_covers_are_warned() {
    let deprecations = json!([{"version": 1, "sunset": FUTURE}]);
    for api in servers() {
        api.set_up_order(json!({"deprecations": deprecations}));
        let verdict = api.validate(order()).valid().warns(&["deprecated"]);
        verdict.has_header("deprecation", "@").has_header("sunset", "01 Jun 2099");

        api.revise(ORDER, 2, "{}").gives(201);
        let both = json!({"versions": {"min": 1, "max": 2}, "deprecations": deprecations});
        api.declare(ORDER, both).gives(200);
        let second = api.validate(order().with("/type", format!("{ORDER}.v2"))).valid().warns(&[]);
        assert_eq!(second.header("sunset"), None);
    }
}

#[test]
fn a_sunset_refuses_no_events_by_itself() {
    let deprecations = json!([{"alias": "legacy", "sunset": PAST}]);
    for api in servers() {
        api.set_up_order(json!({"aliases": ["legacy"], "deprecations": deprecations}));
        api.validate(order().with("/type", "legacy")).valid().warns(&["alias", "deprecated"]);
        api.validate(order()).valid().warns(&[]);
    }
}

#[test]
fn what_would_stop_events_needs_a_sunset_that_covers_it_or_force() {
    let all_on_second = json!({"Billing": 2, "Depot": 2});
    let drop_version = ("/versions", json!({"min": 2, "max": 2}));
    let drop_alias = ("/aliases", json!([]));
    let change_envelope = ("/envelope", json!("other"));
    let cases = [
        // The change, the deprecation, and whether that allows it.
        (&drop_version, json!([]), false),
        (&drop_version, json!([{"version": 1, "sunset": FUTURE}]), false),
        (&drop_version, json!([{"version": 2, "sunset": PAST}]), false),
        (&drop_version, json!([{"alias": "legacy", "sunset": PAST}]), false),
        (&drop_version, json!([{"version": 1, "sunset": PAST}]), true),
        (&drop_version, json!([{"sunset": PAST}]), true),
        (&drop_alias, json!([]), false),
        (&drop_alias, json!([{"alias": "legacy", "sunset": PAST}]), true),
        (&change_envelope, json!([]), false),
        (&change_envelope, json!([{"version": 1, "sunset": PAST}]), false),
        (&change_envelope, json!([{"sunset": PAST}]), true),
    ];
    for api in servers() {
        let other = json!({"extends": "cloudevents", "schema": {"required": ["time"]}});
        api.put("/api/v1/envelopes/other", other).gives(201);
        for ((pointer, value), deprecations, allowed) in &cases {
            let before = two_versions_and_an_alias().with("/deprecations", deprecations.clone());
            let after = before.with(pointer, value.clone());
            let after = after.with("/consumerVersions", all_on_second.clone());
            api.declare(ORDER, &before).gives(201);
            if *allowed {
                api.declare(ORDER, &after).gives(200);
            } else {
                api.declare(ORDER, &after).problem(409).mentions("sunset").mentions("force=true");
                api.declare(ORDER, &after).query("force=true").gives(200);
            }
            api.delete(&format!("/api/v1/event-types/{ORDER}?force=true")).gives(204);
        }
    }
}

#[test]
fn the_refusal_lists_the_consumers_of_what_would_stop() {
    let before = two_versions_and_an_alias();
    for api in servers() {
        api.declare(ORDER, &before).gives(201);
        let refusal = api.declare(ORDER, before.with("/versions/min", 2)).problem(409);
        refusal.has(json!({"consumers": ["Billing"]}));
    }
}

#[test]
fn a_type_past_its_sunset_can_be_deleted() {
    for api in servers() {
        api.set_up_order(json!({"deprecations": [{"sunset": PAST}]}));
        api.delete(&format!("/api/v1/event-types/{ORDER}")).gives(204);
    }
}

#[test]
fn a_new_notice_of_what_the_type_lacks_is_pointed_out() {
    let notices = json!([{"alias": "legacy"}, {"alias": "lgacy"}, {"version": 3}]);
    let definition = two_versions_and_an_alias().with("/deprecations", notices);
    for api in servers() {
        let declared = api.declare(ORDER, &definition).gives(201);
        declared.warns(&["deprecation_unused"; 2]).mentions("the alias lgacy is deprecated");
        api.declare(ORDER, &definition).gives(200).warns(&[]);
    }
}
