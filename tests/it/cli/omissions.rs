//! Nothing in a catalog folder is passed over in silence.

use serde_json::json;

use crate::support::{Workspace, cloud_event, serve};

const DEFINITION: &str = "c/event-types/t/event-type.yaml";
const PLAN: &str = "plan c --against old";
const SCHEMA: &str = r#"{"type": "object"}"#;

fn with_type() -> Workspace {
    let work = Workspace::empty();
    work.write("old/event-types/.keep", "").write(DEFINITION, "");
    work.write("c/event-types/t/v1.schema.json", json!({"required": ["a"]}));
    work
}

#[test]
fn every_file_without_a_place_is_named_and_can_be_ignored() {
    let strays = [
        ("order.proto", "message Order {}"),
        ("money.json", SCHEMA),
        ("common/unused.json", "{}"),
        ("schemas/order.avsc", r#""int""#),
        ("types/u/event-type.yaml", ""),
        ("event_types/u/v1.json", "1"),
        ("subject/a.json", "1"),
        ("envelope/a.yml", ""),
        ("wrappers/a.yaml", "extends: cloudevents"),
        ("override.yaml", ""),
        ("overrides.json", "1"),
        ("envelopes/team/a.yaml", ""),
        ("envelopes/a.proto", ""),
        ("envelopes/a.yam", ""),
        ("envelopes/a", "extends: cloudevents"),
        ("event-types/a.avsc", ""),
        ("event-types/t/v2/schema.json", SCHEMA),
        ("event-types/t/v2.schema.jsn", SCHEMA),
        ("event-types/t/v2.schema.json.txt", SCHEMA),
        ("event-types/t/example/one.json", "1"),
        ("event-types/t/examples/one.yaml", "a: 1"),
        ("event-types/t/examples/all.jsonl", "1"),
        ("subjects/overrides.yaml", "a: {name: b}"),
        ("subjects/shop/order.YAML", "type: object"),
        ("subjects/shop/order.avro", ""),
        ("subjects/shop/order.jsonschema", "{}"),
    ];
    let work = with_type();
    for (file, text) in strays {
        work.write(&format!("c/{file}"), text);
    }
    let answer = work.eventry(&format!("{PLAN} --format json")).exits(2);
    assert_eq!(answer.json()["problems"].as_array().unwrap().len(), strays.len());
    strays.iter().fold(answer, |said, (file, _)| said.mentions(&format!("error: c/{file}: ")));
    work.eventry("validate - --catalog c").exits(2).mentions("c/order.proto");
    let seed = work.path().join("c");
    assert!(serve().option("--seed", seed.to_str().unwrap()).refusal().contains("order.proto"));

    // The change that mends a folder starts from the one that has the faults.
    work.write("mended/event-types/t/event-type.yaml", "");
    work.eventry("plan mended --against c").exits(0);

    let entries = strays.map(|(file, _)| format!("{file}: {{ignore: true}}\n"));
    work.write("c/overrides.yaml", entries.concat()).eventry(PLAN).exits(0).mentions("2 new");
}

#[test]
fn other_tools_files_are_harmless() {
    let work = with_type();
    for (file, text) in [
        ("package.json", r#"{"name": "catalog", "type": "module"}"#),
        ("renovate.json", r#"{"$schema": "https://docs.renovatebot.com/renovate-schema.json"}"#),
        ("tsconfig.json", "{/* none */}"),
        ("docs/mkdocs.yml", "site_name: Events"),
        (".github/schema.json", SCHEMA),
        ("subjects/buf.yaml", "version: v2"),
        ("subjects/shop/OWNERS", "approvers: [shop]"),
        ("subjects/shop/BUILD.bazel", ""),
        ("subjects/shop/README.txt", ""),
        ("event-types/t/v1.schema.json~", SCHEMA),
        ("event-types/t/docs/flow.png", ""),
        ("event-types/t/examples/README.md", ""),
    ] {
        work.write(&format!("c/{file}"), text);
    }
    work.eventry(PLAN).exits(0).mentions("2 new");
}

#[test]
fn examples_are_checked_at_any_depth() {
    let (work, example) = (with_type(), "c/event-types/t/examples/v1/small/one.json");
    work.write(example, cloud_event("t", json!({}))).eventry(PLAN).exits(1).mentions(example);
}

#[test]
fn a_key_or_an_override_with_no_effect_is_refused() {
    const OVERRIDES: &str = "c/overrides.yaml";
    let rounded = "extends: cloudevents\nschema: {maximum: 0.99999999999999999999}";
    for (file, text, fault) in [
        (DEFINITION, "group: a\n---\ngroup: b", "single YAML document"),
        (DEFINITION, "---\n---\ngroup: b", "single YAML document"),
        (DEFINITION, "group: a\nname: u", ":2: name: "),
        (DEFINITION, "warnings: [mind]", ":1: warnings: "),
        (DEFINITION, "description: !env TEXT", "tag"),
        (DEFINITION, "consumers: ['1']\nconsumerVersions: {1: 1, '1': 1}", "`1` is given twice"),
        ("c/envelopes/e.yaml", rounded, ":2: the number 0.99999999999999999999 would be"),
        ("c/subjects/a.json", "{\"required\": [\"a\"],\n\"required\": []}", ":2: "),
        ("c/event-types/t/event-type.yml", "", "keep one of the two"),
        (OVERRIDES, "event-types/t: {name: a}\nevent-types/t: {name: b}", "duplicate"),
        (OVERRIDES, "event-types/t: {name: a}\nevent-types/t/: {name: b}", "there twice"),
        (OVERRIDES, "event-types/t: {references: []}", "`references` is for"),
        (OVERRIDES, "event-types/t/v1.schema.json: {name: a}", "`name` is for"),
        (OVERRIDES, "event-types/t/event-type.yaml: {name: a}", "`name` is for"),
    ] {
        with_type().write(file, text).eventry(PLAN).exits(2).mentions(file).mentions(fault);
    }
    let work = with_type();
    work.write(DEFINITION, "name: u\ndescription: up to 0.99999999999999999999");
    work.write(OVERRIDES, "event-types/t/: {name: u}");
    work.eventry(PLAN).exits(0).mentions("event type  u");
}

#[cfg(target_os = "linux")]
#[test]
fn of_two_directories_that_differ_in_case_neither_is_chosen() {
    let work = with_type();
    work.write("c/Subjects/a.json", "{}").write("c/subjects/b.json", "{}");
    work.eventry(PLAN).exits(2).mentions("c/subjects: c/Subjects is there as well");
}

#[cfg(unix)]
#[test]
fn a_link_that_cannot_be_followed_is_named() {
    for (link, target, fault) in [
        ("c/envelopes", "gone", "a broken link"),
        ("c/subjects/shop", "gone", "a broken link"),
        ("c/subjects/shop", "../../outside", "leads outside the folder"),
        ("c/subjects/shop", ".", "a directory that holds it"),
        ("c/more", "../outside", "leads outside the folder"),
        ("c/event-types/t/examples", "gone", "a broken link"),
        ("c/event-types/t/schema.json", "v1.schema.json", "does not fit the layout"),
    ] {
        let work = with_type();
        work.write("outside/a.json", "{}").write("c/subjects/.keep", "");
        std::os::unix::fs::symlink(target, work.path().join(link)).unwrap();
        work.eventry(PLAN).exits(2).mentions(&format!("{link}: ")).mentions(fault);
    }
}
