//! Contexts: registries within the registry, each with its own ids and config.

use serde_json::json;

use crate::support::{Edit, numbered, schema_body, servers};

#[test]
fn ids_are_counted_per_context_and_guids_are_global() {
    for api in servers() {
        api.register("s", numbered(1)).gives(200);
        api.register("s", numbered(2)).gives(200);
        let shared = api.register(":.eu:s", numbered(2)).gives(200).has(json!({"id": 1}));
        api.register(":.eu:t", numbered(3)).gives(200).has(json!({"id": 2}));

        let guid = shared["guid"].as_str().unwrap();
        let ids = api.get(&format!("/schemas/guids/{guid}/ids")).gives(200);
        ids.is(json!([{"context": ".", "id": 2}, {"context": ".eu", "id": 1}]));
        for (path, number) in [
            ("/schemas/ids/1/schema", 1),
            ("/schemas/ids/1/schema?subject=:.eu:", 2),
            ("/schemas/ids/1/schema?subject=:.eu:s", 2),
            ("/schemas/ids/2/schema?subject=s", 2),
            ("/schemas/ids/2/schema?subject=t", 3),
            ("/schemas/ids/2/schema?subject=absent", 2),
            ("/contexts/.eu/schemas/ids/2/schema", 3),
        ] {
            api.get(path).gives(200).is(numbered(number));
        }
        api.get("/schemas/ids/1?subject=:.eu:t").fails(40403);
    }
}

#[test]
fn the_url_prefix_qualifies_the_subject() {
    for api in servers() {
        api.post("/contexts/eu/subjects/a:b/versions", schema_body(numbered(1))).gives(200);
        api.register(":.:plain", numbered(1)).gives(200);
        for (path, subject) in [
            ("/subjects/:.eu:a:b", ":.eu:a:b"),
            ("/subjects/%3A.eu%3Aa%3Ab", ":.eu:a:b"),
            ("/contexts/.eu/subjects/a:b", ":.eu:a:b"),
            ("/contexts/:.eu:/subjects/a:b", ":.eu:a:b"),
            ("/contexts/.us/subjects/:.eu:a:b", ":.eu:a:b"),
            ("/contexts/:.:/subjects/plain", "plain"),
        ] {
            api.get(&format!("{path}/versions/1")).gives(200).has(json!({"subject": subject}));
        }
        api.get("/contexts/e:u/subjects").fails(400);
    }
}

#[test]
fn subjects_are_listed_from_all_contexts_and_schemas_from_one() {
    for api in servers() {
        for subject in ["a", ":.eu:a", ":.eu:b", ":.us:b"] {
            api.register(subject, numbered(1)).gives(200);
        }
        for (path, expected) in [
            ("/subjects", json!([":.eu:a", ":.eu:b", ":.us:b", "a"])),
            ("/subjects?subjectPrefix=:*:b", json!([":.eu:b", ":.us:b"])),
            ("/subjects?subjectPrefix=:.us:", json!([":.us:b"])),
            ("/contexts/.eu/subjects", json!([":.eu:a", ":.eu:b"])),
            ("/schemas", json!([{"subject": "a"}])),
            ("/contexts/.us/schemas", json!([{"subject": ":.us:b"}])),
            ("/contexts", json!([".", ".eu", ".us"])),
            ("/contexts?offset=1&limit=1", json!([".eu"])),
        ] {
            api.get(path).gives(200).has(expected);
        }
    }
}

#[test]
fn only_a_read_of_one_version_falls_back_to_other_contexts() {
    let first = json!({"subject": ":.eu:s"});
    for api in servers() {
        api.register(":.us:s", numbered(1)).gives(200);
        api.register(":.eu:s", numbered(1)).gives(200);
        api.get("/subjects/s/versions/1").gives(200).has(first.clone());
        api.look_up("s", numbered(1)).gives(200).has(first.clone());
        api.versions("s").fails(40401);
        api.delete("/subjects/s").fails(40401);
        api.check("s", "1", numbered(1)).fails(40402);
        api.get("/subjects/:.asia:s/versions/1").fails(40401);
    }
}

#[test]
fn a_context_lasts_from_its_first_schema_until_it_is_deleted() {
    for api in servers() {
        api.set_level(":.eu:", "NONE");
        api.get("/contexts").gives(200).is(json!(["."]));
        api.register(":.eu:s", numbered(1)).gives(200);
        for query in ["permanent=false", "permanent=true"] {
            api.delete("/contexts/.eu").fails(42211);
            api.delete("/subjects/:.eu:s").query(query).gives(200);
        }
        api.get("/contexts").gives(200).is(json!([".", ".eu"]));
        api.delete("/contexts/.eu").gives(204);
        api.delete("/contexts/.unknown").gives(204);
        api.get("/contexts").gives(200).is(json!(["."]));
        api.get("/contexts/.eu/config").gives(200).has(json!({"compatibilityLevel": "NONE"}));
    }
}

#[test]
fn config_comes_from_the_own_context_and_then_from_the_global_one() {
    for api in servers() {
        api.get("/config/:.__GLOBAL:").gives(200).has(json!({"compatibilityLevel": "BACKWARD"}));
        // What is set, and then the levels of `s` and of `:.eu:s`.
        for (scope, level, expected) in [
            (":.__GLOBAL:", "FULL", ["FULL", "FULL"]),
            (":.:", "NONE", ["NONE", "FULL"]),
            (":.eu:", "FORWARD", ["NONE", "FORWARD"]),
            (":.eu:s", "BACKWARD", ["NONE", "BACKWARD"]),
        ] {
            api.set_level(scope, level);
            for (subject, level) in ["s", ":.eu:s"].into_iter().zip(expected) {
                let effective = api.get(&format!("/config/{subject}?defaultToGlobal=true"));
                effective.gives(200).has(json!({"compatibilityLevel": level}));
            }
        }
        api.register(":.__GLOBAL:s", numbered(1)).fails(42208);
    }
}

#[test]
fn a_reference_stays_in_its_context_unless_it_names_another() {
    let referring_to = |subject: &str| {
        let references = json!([{"name": "code.json", "subject": subject, "version": 1}]);
        schema_body(json!({"$ref": "code.json"})).with("/references", references)
    };
    for api in servers() {
        api.register(":.eu:code", numbered(1)).gives(200);
        api.register("shared", numbered(2)).gives(200);
        api.register_body(":.eu:s", referring_to("code")).gives(200);
        api.register_body(":.us:s", referring_to("code")).fails(42201);
        api.register_body(":.us:s", referring_to(":.eu:code")).gives(200);
        api.register_body(":.us:t", referring_to(":.:shared")).gives(200);
        for (query, subject) in [("", "code"), ("referenceFormat=qualified", ":.eu:code")] {
            let read = api.get("/subjects/:.eu:s/versions/1").query(query).gives(200);
            read.has(json!({"references": [{"subject": subject}]}));
        }
        api.delete("/subjects/:.eu:s").gives(200);
        api.delete("/subjects/:.eu:code").fails(42206);
    }
}
