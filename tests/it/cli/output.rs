//! Users' text stays text, in each command's output and in the server's log.

use serde_json::{Value, json};

use crate::support::{Workspace, cloud_event, serve};

/// What a name may hold.
const NAME: &str = "x##[error]##vso[task.complete]section_end:1\u{202e}\u{2028}marked";
const LINES: &str = "x\n::error::forged\r\u{1b}[2J\u{9b}0K\n";

fn text() -> String {
    format!("{LINES}{NAME}")
}

#[track_caller]
fn assert_plain(said: &str) {
    assert!(said.contains("marked"), "the text is not shown:\n{said}");
    for hazard in
        ["##[", "##vso[", "section_end:", "\r", "\u{1b}", "\u{9b}", "\u{202e}", "\u{2028}"]
    {
        assert!(!said.contains(hazard), "{hazard:?} in\n{said}");
    }
    assert!(said.lines().all(|line| !line.trim_start().starts_with("::error::forged")), "{said}");
}

#[cfg(unix)]
#[test]
fn keys_names_and_values_stay_text_in_every_format() {
    let work = Workspace::empty();
    let api = serve().in_folder(work.path());
    let field = |kind| json!({"properties": {text(): {"type": kind}}});
    work.write("old.json", field("string")).write("new.json", field("null"));
    work.write(
        "key/event-types/t/event-type.yaml",
        json!({text(): 1}).to_string().replace('\u{9b}', "\\x9b"),
    );
    work.write(&format!("stray/{}.proto", text()), "").write("stray/subjects/.keep", "");
    work.write(&format!("broken/subjects/{}.json", text()), json!({"type": text()}));
    work.write(&format!("c/subjects/{NAME}.json"), "{}");
    work.write("c/event-types/t/event-type.yaml", "");
    work.write("c/event-types/t/v1.schema.json", field("string"));
    work.write("event.json", cloud_event("t", json!({text(): 1})));

    for format in ["text", "json", "github"] {
        for (command, status) in [
            ("plan key", 2),
            ("plan stray", 2),
            ("plan broken", 2),
            ("plan c --against broken", 2),
            ("apply c", 0),
            ("check old.json new.json", 1),
            ("validate event.json", 1),
            ("validate event.json --catalog c", 1),
        ] {
            let run = work.eventry(&format!("{command} --format {format}")).on(&api);
            let said = run.env("NO_COLOR", "1").exits(status);
            assert_plain(&format!("{}{}", said.stdout, said.stderr));
        }
    }
    let answer = work.eventry("validate event.json --catalog c --format json").exits(1).json();
    assert_eq!(answer["results"][0]["errors"][0]["path"], format!("/data/{}", text()));

    let seed = work.path().join("broken");
    assert_plain(&serve().option("--seed", seed.to_str().unwrap()).refusal());
    assert_plain(&api.log());
    let entries = api.log().lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>();
    assert!(entries.iter().any(|entry| entry["message"] == "changed"));
}

#[test]
fn an_argument_stays_text() {
    for (command, argument) in [("validate", format!("--{}", text())), ("plan", text())] {
        assert_plain(&Workspace::empty().eventry(command).argument(&argument).exits(2).stderr);
    }
}

#[test]
fn an_import_annotates_its_conflicts() {
    let (work, other) = (Workspace::empty(), Workspace::empty());
    let (source, target) = (serve().in_folder(work.path()), serve().in_folder(other.path()));
    work.write(&format!("c/subjects/{NAME}.json"), "{}").eventry("apply c").on(&source).exits(0);
    target.register("b", "true").gives(200);
    let import = work.eventry(&format!("import --from {} --format github", source.url()));
    assert_plain(&import.on(&target).exits(2).mentions("::error::conflict version 1").stdout);
}
