//! Data contracts: metadata and rule sets, and the config that works on them.

use serde_json::{Value, json};

use crate::support::{Edit, numbered, schema_body, servers};

fn with_properties(schema: Value, properties: Value) -> Value {
    schema_body(schema).with("/metadata", json!({"properties": properties}))
}

fn rule(name: &str) -> Value {
    json!({"name": name, "kind": "CONDITION", "mode": "WRITE", "type": "CEL", "expr": "true"})
}

#[test]
fn metadata_and_rules_are_stored_and_count_in_identity() {
    let metadata = json!({"tags": {"card": ["PII"]}, "properties": {"a": "1"}, "sensitive": ["a"]});
    let rule_set = json!({"domainRules": [rule("r")], "enableAt": "CLIENT"});
    let bare = schema_body(numbered(1));
    for api in servers() {
        for (id, parts) in [
            (1, json!({"metadata": null, "ruleSet": null})),
            (2, json!({"metadata": {}, "ruleSet": null})),
            (3, json!({"metadata": metadata, "ruleSet": null})),
            (4, json!({"metadata": metadata, "ruleSet": rule_set})),
        ] {
            let body = parts.with("/schemaType", "JSON").with("/schema", bare["schema"].clone());
            api.register_body(&format!("s{id}"), body).gives(200).has(json!({"id": id}));
            api.get(&format!("/schemas/ids/{id}")).gives(200).has(parts);
        }
        api.get("/schemas?ruleType=CEL").gives(200).has(json!([{"id": 4}]));
    }
}

#[test]
fn each_is_inherited_from_the_latest_version_until_it_is_sent_empty() {
    let rule_set = json!({"domainRules": [rule("r")]});
    let first = with_properties(numbered(1), json!({"owner": "billing"}));
    let inherited = json!({"metadata": first["metadata"], "ruleSet": rule_set});
    for api in servers() {
        api.register_body("s", first.with("/ruleSet", rule_set.clone())).gives(200);
        api.register("s", numbered(2)).gives(200).has(inherited.clone());
        api.look_up("s", numbered(2)).gives(200).has(json!({"version": 2}));
        let third = api.register_body("s", schema_body(numbered(3)).with("/metadata", json!({})));
        third.gives(200).has(json!({"metadata": {"properties": null}, "ruleSet": rule_set}));
    }
}

#[test]
fn a_request_without_a_schema_changes_only_the_metadata() {
    let change = json!({"metadata": {"properties": {"owner": "billing"}}});
    for api in servers() {
        api.register_body("s", &change).fails(42201);
        api.register("s", numbered(1)).gives(200);
        let second = api.register_body("s", &change).gives(200).has(change.clone());
        second.has(schema_body(numbered(1))).has(json!({"version": 2}));
    }
}

#[test]
fn the_request_lies_between_the_default_and_the_override() {
    let config = json!({
        "defaultMetadata": {"properties": {"a": "default", "b": "default"}},
        "overrideMetadata": {"properties": {"c": "override"}},
        "defaultRuleSet": {"domainRules": [rule("shared"), rule("first")]},
        "overrideRuleSet": {"domainRules": [rule("last")]},
    });
    let body = with_properties(numbered(1), json!({"b": "own", "c": "own"}))
        .with("/ruleSet", json!({"domainRules": [rule("shared")]}));
    for api in servers() {
        api.configure("s", config.clone());
        api.get("/config/s").gives(200).has(config.clone());
        api.register_body("s", &body).gives(200).has(json!({
            "metadata": {"properties": {"a": "default", "b": "own", "c": "override"}},
            "ruleSet": {"domainRules": [rule("first"), rule("shared"), rule("last")]},
        }));
        api.register_body("s", &body).gives(200).has(json!({"version": 1}));
    }
}

#[test]
fn confluent_version_follows_the_version_once_one_is_named() {
    let stamped = |number: &str| json!({"metadata": {"properties": {"confluent:version": number}}});
    for api in servers() {
        let first = api.register_body("s", schema_body(numbered(1)).with("/version", 1));
        first.gives(200).has(stamped("1"));
        api.look_up("s", numbered(1)).gives(200).has(json!({"version": 1}));
        api.register("s", numbered(2)).gives(200).has(stamped("2"));
        let wrong = with_properties(numbered(3), json!({"confluent:version": "9"}));
        api.register_body("s", wrong).gives(200).has(stamped("3"));
    }
}

#[test]
fn a_bad_rule_set_is_refused() {
    for api in servers() {
        for rule_set in [
            json!({"domainRules": [rule("twice")], "encodingRules": [rule("twice")]}),
            json!({"domainRules": [rule("1st")]}),
            json!({"domainRules": [rule("r").without("/type")]}),
            json!({"domainRules": [rule("r").with("/mode", "UPGRADE")]}),
            json!({"domainRules": [rule("r").with("/onFailure", "ERROR,NONE")]}),
            json!({"migrationRules": [rule("r")]}),
        ] {
            api.put("/config/s", json!({"defaultRuleSet": rule_set})).fails(42210);
            api.register_body("s", schema_body(numbered(1)).with("/ruleSet", rule_set))
                .fails(42210);
        }
    }
}

#[test]
fn a_compatibility_group_is_checked_on_its_own() {
    for api in servers() {
        api.configure("s", json!({"compatibilityGroup": "major"}));
        for (major, json_type, status) in [
            ("1", "integer", 200),
            ("2", "string", 200),
            ("1", "number", 200),
            ("2", "number", 409),
        ] {
            let body = with_properties(json!({"type": json_type}), json!({"major": major}));
            api.register_body("s", body).gives(status);
        }
    }
}

#[test]
fn reserved_fields_hold_even_under_none() {
    let reserving = |names: &str, field: &str| {
        let schema = json!({"type": "object", "properties": {field: {"type": "string"}}});
        with_properties(schema, json!({"confluent:reserved": names}))
    };
    for api in servers() {
        api.configure("s", json!({"compatibility": "NONE", "validateFields": true}));
        api.register_body("s", reserving("fax,pager", "phone")).gives(200);
        api.register_body("s", reserving("fax,pager", "pager"))
            .fails(40901)
            .mentions("The new schema has field that conflicts with the reserved field pager.");
        api.register_body("s", reserving("pager", "phone")).fails(40901).mentions(
            "The new schema has reserved field fax removed from its metadata which is present in \
             the old schema's metadata.",
        );
        api.register_body("s", reserving("fax,pager", "$$hidden")).fails(42201);
        api.configure("s", json!({"validateFields": false}));
        api.register_body("s", reserving("pager", "pager")).gives(200);
    }
}

#[test]
fn the_highest_version_with_all_the_properties_is_found() {
    for api in servers() {
        let find = |query| api.get("/subjects/s/metadata").query(query);
        find("key=team&value=a").fails(40401);
        for (number, stage) in ["beta", "stable", "stable"].into_iter().enumerate() {
            let body = with_properties(numbered(number), json!({"team": "a", "stage": stage}));
            api.register_body("s", body).gives(200);
        }
        api.delete("/subjects/s/versions/3").gives(200);
        for (query, version) in [
            ("key=team&value=a", 2),
            ("key=team&value=a&deleted=true", 3),
            ("key=team&key=stage&value=a&value=beta", 1),
        ] {
            find(query).gives(200).has(json!({"version": version}));
        }
        find("key=team&value=b").fails(40403);
    }
}
