//! The seven levels and the two policies, as the check and the registration both apply them.

use serde_json::{Value, json};

use crate::support::{Client, Edit, schema_body, servers};

fn one_of(values: &[u32]) -> Value {
    json!({"enum": values})
}

/// The check that CI tools make must agree with the registration that follows it.
#[track_caller]
fn assert_verdict(api: &Client, subject: &str, schema: &Value, compatible: bool) {
    let check =
        api.post(&format!("/compatibility/subjects/{subject}/versions"), schema_body(schema));
    check.gives(200).is(json!({"is_compatible": compatible}));
    let register = api.register(subject, schema);
    if compatible {
        register.gives(200);
    } else {
        register.fails(40901).mentions("incompatible with an earlier schema");
    }
}

#[test]
fn each_level_looks_in_its_directions_and_as_far_back_as_it_says() {
    let history = [one_of(&[1, 2]), one_of(&[2, 3])];
    let candidates = [
        one_of(&[1, 2, 3]), // Reads both.
        one_of(&[2, 3, 4]), // Reads the latest only.
        one_of(&[2]),       // Is read by both.
        one_of(&[3]),       // Is read by the latest only.
        one_of(&[3, 2]),    // Means the same as the latest.
    ];
    let levels = [
        ("NONE", [true, true, true, true, true]),
        ("BACKWARD", [true, true, false, false, true]),
        ("BACKWARD_TRANSITIVE", [true, false, false, false, false]),
        ("FORWARD", [false, false, true, true, true]),
        ("FORWARD_TRANSITIVE", [false, false, true, false, false]),
        ("FULL", [false, false, false, false, true]),
        ("FULL_TRANSITIVE", [false, false, false, false, false]),
    ];
    for api in servers() {
        for (level, verdicts) in levels {
            for (number, (candidate, compatible)) in candidates.iter().zip(verdicts).enumerate() {
                let subject = format!("{level}-{number}");
                for schema in &history {
                    api.register(&subject, schema).query("force=true").gives(200);
                }
                api.set_level(&subject, level);
                assert_verdict(&api, &subject, candidate, compatible);
            }
        }
    }
}

#[test]
fn by_default_a_writer_is_taken_to_send_only_what_it_declares() {
    let old = json!({"type": "object", "properties": {"sku": {"type": "string"}}});
    let optional = old.with("/properties/qty", json!({"type": "integer"}));
    for api in servers() {
        api.put("/config/strict", json!({"compatibilityPolicy": "STRICT"})).gives(200);
        for (subject, compatible) in [("lenient", true), ("strict", false)] {
            api.register(subject, &old).gives(200);
            assert_verdict(&api, subject, &optional.with("/required", json!(["qty"])), false);
            assert_verdict(&api, subject, &optional, compatible);
        }
    }
}

#[test]
fn a_dropped_field_cannot_come_back_as_another_type() {
    let first = json!({"properties": {"id": {}, "code": {"type": "string"}}});
    let third = first.with("/properties/code/type", "integer");
    for api in servers() {
        api.register("s", &first).gives(200);
        api.register("s", first.without("/properties/code")).gives(200);
        api.check("s", "latest", &third).gives(200).is(json!({"is_compatible": false}));
        assert_verdict(&api, "s", &third, false);
    }
}

#[test]
fn a_numbered_check_looks_at_that_version_alone() {
    for api in servers() {
        api.set_level("s", "BACKWARD_TRANSITIVE");
        api.register("s", one_of(&[1])).gives(200);
        api.register("s", one_of(&[2])).query("force=true").gives(200);
        for (version, compatible) in [("1", false), ("2", true)] {
            let check = api.check("s", version, one_of(&[2, 3])).gives(200);
            check.is(json!({"is_compatible": compatible}));
        }
        api.check("s", "3", "{}").fails(40402);
        api.check("absent", "1", "{}").fails(40402);
        api.check("s", "0", "{}").fails(42202);
    }
}

#[test]
fn with_nothing_live_to_compare_with_any_schema_is_compatible() {
    for api in servers() {
        api.check("s", "latest", "{}").gives(200).is(json!({"is_compatible": true}));
        api.get("/subjects").gives(200).is(json!([]));

        api.register("s", one_of(&[1])).gives(200);
        api.delete("/subjects/s").gives(200);
        assert_verdict(&api, "s", &one_of(&[2]), true);
    }
}

#[test]
fn verbose_explains_and_turns_a_bad_schema_into_a_verdict() {
    for api in servers() {
        api.register("s", one_of(&[1])).gives(200);
        let verbose = |schema: &str| api.check("s", "latest", schema).query("verbose=true");
        verbose("{}").gives(200).is(json!({"is_compatible": true, "messages": []}));
        for refused in [r#"{"enum": [2]}"#, "{oops"] {
            let answer = verbose(refused).gives(200).has(json!({"is_compatible": false}));
            assert!(answer["messages"][0].is_string());
        }
        api.check("s", "latest", "{oops").fails(42201);
    }
}
