//! `export` and `import` read one state of a registry that others keep writing to.

use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{Client, Workspace, eventually, serve, servers};

/// Runs `read` while transactions keep giving an event type and a subject the same new number.
fn under_writes(api: &Client, read: impl FnOnce() + Send) {
    let write = |number: usize| {
        let schema = json!({"description": number.to_string()});
        let bundle = json!({
            "eventTypes": [{"name": "t", "definition": schema}],
            "schemas": [{"subject": "s", "schemaType": "JSON", "schema": schema.to_string()}],
        });
        api.post("/api/v1/apply", bundle).gives(200);
    };
    write(0);
    thread::scope(|scope| {
        let (reader, mut number) = (scope.spawn(read), 0);
        eventually("the reader is done", || {
            number += 1;
            write(number);
            reader.is_finished()
        });
    });
}

#[test]
fn an_export_is_of_one_moment() {
    for api in servers() {
        let api: &Client = &api;
        under_writes(api, || {
            for _ in 0..10 {
                let work = Workspace::empty();
                work.eventry("export out").on(api).exits(0);
                let number = |file: &str| {
                    let text = fs::read_to_string(work.path().join("out").join(file)).unwrap();
                    text.matches(char::is_numeric).collect::<String>().parse::<usize>().unwrap()
                };
                assert_eq!(number("event-types/t/event-type.yaml"), number("subjects/s.json"));
            }
        });
    }
}

#[test]
fn an_import_copies_one_moment_and_says_that_the_source_has_moved_on() {
    let (work, other) = (Workspace::empty(), Workspace::empty());
    let (source, target) = (serve().in_folder(work.path()), serve().in_folder(other.path()));
    let (source, target): (&Client, &Client) = (&source, &target);
    under_writes(source, || {
        // With enough to copy, more is written before the import ends.
        eventually("the source has a history", || {
            source.get("/subjects/s/versions/40").send().status == 200
        });
        let import = work.eventry(&format!("import --from {}", source.url()));
        import.on(target).exits(2).mentions("If the source has moved on");
    });
    let schema: Value = target.get("/subjects/s/versions/latest/schema").gives(200).json;
    target.event_type("t").gives(200).has(schema);
}

#[test]
fn an_import_from_an_eventry_copies_each_config_as_it_is() {
    let (work, other) = (Workspace::empty(), Workspace::empty());
    let (source, target) = (serve().in_folder(work.path()), serve().in_folder(other.path()));
    source.set_level("not-yet", "FULL");
    source.register("s", "{}").gives(200);
    source.configure("s", json!({"normalize": true}));
    work.eventry(&format!("import --from {}", source.url())).on(&target).exits(0);

    target.get("/config/not-yet").gives(200).has(json!({"compatibilityLevel": "FULL"}));
    target.put("/config", json!({"compatibility": "NONE"})).gives(200);
    target.get("/config/s").gives(200).is(json!({"compatibilityLevel": "NONE", "normalize": true}));
}

#[test]
fn a_subject_that_an_alias_hides_is_named() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    api.register("hidden", "{}").gives(200);
    api.configure("hidden", json!({"alias": "other"}));
    work.eventry("export out").on(&api).exits(0).mentions("'hidden' is left out");
}
