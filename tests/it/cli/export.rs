//! `eventry export`, whose folder must plan as no change.

use std::{collections::HashSet, fs};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::{Client, Workspace, avro_body, protobuf_body, schema_body, serve};

/// Exports to `out`, and gives the number of items that a plan finds there.
#[track_caller]
fn round_trip(work: &Workspace, api: &Client) -> usize {
    work.eventry("export out").on(api).exits(0);
    work.eventry("plan out").on(api).exits(0).mentions("No changes.");
    let plan = work.eventry("plan out --format json").on(api).exits(0).json();
    let changes = plan["changes"].as_array().unwrap();
    assert!(changes.iter().all(|change| change["status"] == "unchanged"), "{plan}");
    changes.len()
}

fn exported(work: &Workspace, file: &str) -> String {
    fs::read_to_string(work.path().join("out").join(file)).expect(file)
}

fn in_url(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

fn referring(mut body: Value, name: &str, subject: &str, version: u32) -> Value {
    body["references"] = json!([{"name": name, "subject": subject, "version": version}]);
    body
}

#[test]
fn the_seed_and_an_empty_registry_come_back() {
    for (launch, is_empty) in [(serve().seeded(), false), (serve(), true)] {
        let work = Workspace::empty();
        assert_eq!(round_trip(&work, &launch.in_folder(work.path())) == 0, is_empty);
    }
}

#[test]
fn files_are_written_as_a_person_would() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    api.declare("t", json!({"publisher": "shop"})).gives(201);
    let odd = json!({"description": " no: #\n\n  1e3 ", "group": "null", "deprecations": [{"sunset": "2099-01-01"}]});
    api.declare("odd", odd).gives(201);
    api.register("t", "{}").gives(200);
    api.register("n", r#"{"maximum":1.50e3,"required":[],"title":"a\",{b}: \\"}"#).gives(200);
    round_trip(&work, &api);

    assert_eq!(exported(&work, "event-types/t/event-type.yaml"), "publisher: shop\n");
    assert_eq!(exported(&work, "event-types/t/v1.schema.json"), "{}\n");
    assert!(!exported(&work, "event-types/odd/event-type.yaml").contains("announcedAt"));
    let lines = [
        "{",
        r#"  "maximum": 1.50E+3,"#,
        r#"  "required": [],"#,
        r#"  "title": "a\",{b}: \\""#,
        "}\n",
    ];
    assert_eq!(exported(&work, "subjects/n.json"), lines.join("\n"));
    assert!(!work.path().join("out/overrides.yaml").exists());
}

#[test]
fn shared_files_return_to_their_places() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    let payload = json!({"allOf": [{"$ref": "defs.json"}, {"$ref": "../../common/money.json"}]});
    work.write("c/event-types/t/event-type.yaml", "")
        .write("c/event-types/t/v1.schema.json", payload);
    work.write("c/event-types/t/defs.json", "{}").write("c/common/money.json", "true");
    work.eventry("apply c").on(&api).exits(0);
    assert_eq!(round_trip(&work, &api), 4);
    assert_eq!(exported(&work, "common/money.json"), "true\n");
    assert!(!work.path().join("out/overrides.yaml").exists());
}

#[test]
fn awkward_names_stay_inside_and_apart() {
    let (work, data) = (Workspace::empty(), Workspace::empty());
    let api = serve().in_folder(data.path());
    let long = "é".repeat(400);
    let names = [
        "../../up.json",
        "/root",
        "a/b",
        "a%2Fb",
        "a\\b",
        "..",
        ".hidden",
        "Order",
        "order",
        "nul",
        "end.",
        &long,
    ];
    for name in names {
        api.register(&in_url(&format!(":.prod:{name}")), "{}").gives(200);
        api.register(&in_url(name), "{}").gives(200);
        api.declare(&in_url(&format!("{name}-t")), "{}").gives(201);
    }
    let user = referring(schema_body(json!({"$ref": "up"})), "up", "../../up.json", 1);
    api.register_body("user", user).gives(200);
    assert_eq!(round_trip(&work, &api), 3 * names.len() + 1);

    assert_eq!(fs::read_dir(work.path()).unwrap().count(), 1);
    let files = fs::read_dir(work.path().join("out/subjects")).unwrap();
    let files: HashSet<_> =
        files.map(|file| file.unwrap().file_name().to_ascii_lowercase()).collect();
    assert_eq!(files.len(), 2 * names.len() + 1);
}

#[test]
fn references_that_no_path_gives_are_spelled_out() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    let url = "https://example.com/money";
    let user = || schema_body(json!({"$ref": url}));
    for subject in ["money", ":.prod:money", "common%2Fmoney.json"] {
        api.register(subject, json!({"type": "integer"})).gives(200);
    }
    api.register_body("by-url", referring(user(), url, "common/money.json", 1)).gives(200);
    api.register_body(":.prod:by-url", referring(user(), url, "money", 1)).gives(200);
    api.register_body("price", protobuf_body("message Price {}")).gives(200);
    let order = protobuf_body(r#"import "a/p.proto"; message Order { Price price = 1; }"#);
    api.register_body("order", referring(order, "a/p.proto", "price", 1)).gives(200);
    api.register_body("id", avro_body(json!({"type": "fixed", "name": "Id", "size": 1})))
        .gives(200);
    api.register_body("either", referring(avro_body(json!(["null", "Id"])), "id.avsc", "id", 1))
        .gives(200);
    round_trip(&work, &api);

    let other = Workspace::empty();
    let fresh = serve().in_folder(other.path());
    work.eventry("apply out").on(&fresh).exits(0);
    work.eventry("plan out").on(&fresh).exits(0).mentions("No changes.");
}

#[test]
fn a_reference_to_an_older_version_stays_pinned() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    api.register("money", json!({"type": "integer"})).gives(200);
    let order = referring(schema_body(json!({"$ref": "money.json"})), "money.json", "money", 1);
    api.register_body("order", order).gives(200);
    api.register("money", json!({"type": "number"})).gives(200);
    assert_eq!(round_trip(&work, &api), 2);
    assert!(exported(&work, "subjects/money.json").contains("number"));
    work.eventry("export again").on(&api).exits(0).mentions("version 1 of 'money'");
}

#[test]
fn every_page_is_exported() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    for number in 0..1001 {
        work.write(&format!("c/event-types/t{number}/event-type.yaml"), "");
        work.write(&format!("c/event-types/t{number}/v1.schema.json"), "{}");
    }
    work.eventry("apply c").on(&api).exits(0);
    assert_eq!(round_trip(&work, &api), 2002);
}

#[test]
fn only_a_directory_with_nothing_to_mix_with_is_written_to() {
    let work = Workspace::empty();
    let api = serve().seeded().in_folder(work.path());
    work.write("out/.git/HEAD", "").write("out/README.md", "mine");
    round_trip(&work, &api);
    work.eventry("export out").on(&api).exits(2).mentions("out: it is not empty");
    assert_eq!(exported(&work, "README.md"), "mine");
}

#[test]
fn metadata_later_config_and_aliases_make_no_change() {
    let record = json!({"type": "record", "name": "M", "fields": []});
    let user = json!({"type": "record", "name": "O", "fields": [{"name": "m", "type": "M"}]});
    for api in serve().on_each_store() {
        let mut tagged = avro_body(&record);
        tagged["metadata"] = json!({"properties": {"owner": "shop"}});
        api.register_body("M", avro_body(&record)).gives(200);
        api.register_body("M", tagged).gives(200).has(json!({"version": 2}));
        api.register_body("O", referring(avro_body(&user), "M", "M", 2)).gives(200);

        api.register("unsorted", json!({"type": "object", "description": "a"})).gives(200);
        api.configure("unsorted", json!({"normalize": true}));
        api.register_body("shadowed", avro_body(r#""int""#)).gives(200);
        api.configure("shadowed", json!({"alias": "M"}));
        assert_eq!(round_trip(&Workspace::empty(), &api), 3);
    }
}
