//! Slips that would otherwise turn a check off without a word.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{ORDER, order, order_schema, schema_body, serve, servers};

#[test]
fn a_file_that_is_no_schema_does_not_become_the_first_revision() {
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        for wrong in [schema_body(order_schema()), json!({"sku": "b-7"})] {
            api.revise(ORDER, 1, wrong).problem(422).mentions("no JSON Schema keyword");
        }
        api.revise(ORDER, 1, order_schema()).gives(201).has(json!({"revision": "1.0.0"}));
    }
}

#[test]
fn a_keyword_that_has_no_effect_is_pointed_out() {
    for api in servers() {
        api.declare(ORDER, "{}").gives(201);
        let revise = |keyword: &str| {
            let schema = json!({"type": "array", keyword: [true]});
            api.revise(ORDER, 2, schema).query("dryRun=true").gives(201)
        };
        revise("require").mentions("did you mean `required`");
        revise("minlength").mentions("did you mean `minLength`");
        revise("prefixItems").mentions("a later draft");
        revise("nullable").warns(&["ignored_keyword"]);
        revise("connect.index").warns(&[]);
    }
}

#[test]
fn a_misspelt_parameter_is_refused() {
    for api in servers() {
        api.declare(ORDER, "{}").query("dryrun=true").problem(400).mentions("dryrun");
        api.set_up_order(json!({}));
        api.validate(order()).query("stict=true").problem(400).mentions("stict");
    }
}

#[test]
fn lowering_the_default_version_onto_no_schema_is_refused() {
    for api in servers() {
        api.declare(ORDER, json!({"versions": {"min": 2, "max": 2}})).gives(201);
        api.revise(ORDER, 2, order_schema()).gives(201);
        let widen = || api.declare(ORDER, json!({"versions": {"min": 1, "max": 2}}));
        widen().problem(409).mentions("would pass every payload");
        widen().query("force=true&dryRun=true").gives(200);
        api.revise(ORDER, 1, order_schema()).gives(201);
        widen().gives(200);
    }
}

#[test]
fn an_envelope_that_would_not_do_what_it_says_is_refused() {
    for api in servers() {
        let put = |rest: &str| {
            let body = format!(r#"{{"pointers": {{"payload": "/p", "version": "/v"}}, {rest}}}"#);
            api.put("/api/v1/envelopes/e", body).problem(422)
        };
        put(r#""schema": {"const": 12345678901234567890123}"#).mentions("rounded");
        put(r#""defaults": {"/v": {"value": 2}}"#).mentions("version 1");
    }
}

#[test]
fn a_seed_file_that_would_be_passed_over_is_named() {
    for misfit in
        ["event-types/t/v1.schema.yaml", "event-types/t/schema.json", "event-types/u.yaml"]
    {
        let folder = TempDir::new().unwrap();
        fs::create_dir_all(folder.path().join("event-types/t")).unwrap();
        for file in ["event-types/t/event-type.yaml", misfit] {
            fs::write(folder.path().join(file), "{}").unwrap();
        }
        let refusal = serve().option("--seed", folder.path().to_str().unwrap()).refusal();
        assert!(refusal.contains(misfit), "{refusal}");
    }
}
