//! The command line, timed from start to exit, at one size and at ten times that.

use std::time::Instant;

use serde_json::{Value, json};

use crate::deployment::Bench;
use crate::fixtures;
use crate::support::{Client, Edit, SEED, Workspace, serve};

const TYPES: usize = 200;
const EVENTS: usize = 20_000;
const FIELDS: usize = 500;

pub fn print_times(bench: &Bench) {
    let [small, large] = [1, 10].map(|scale| times(bench, scale));
    println!("\n| Command | Seconds | At ten times the size |\n|---|---:|---:|");
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        println!("| {name} | {small:.2} | {large:.2} |");
    }
}

fn times(bench: &Bench, scale: usize) -> Vec<(String, f64)> {
    let (work, server, empty) =
        (Workspace::empty(), bench.start(serve()), serve().on(&bench.store()));
    let mut times = Vec::new();
    let mut time = |what: &str, command: &str, server: &Client| {
        let started = Instant::now();
        work.eventry(command).on(server).exits(0);
        times.push((what.to_owned(), started.elapsed().as_secs_f64()));
    };

    write_types(&work, TYPES * scale, &["first"]);
    time(&format!("`plan`, {TYPES} new types"), "plan catalog", &server);
    time("`apply` them", "apply catalog", &server);
    time("`apply` again", "apply catalog", &server);
    time("`export` them", "export exported", &server);
    write_types(&work, TYPES * scale, &["first", "second"]);
    time("`plan --against`, a new field in each", "plan catalog --against exported", &server);
    time("`apply` that", "apply catalog", &server);
    let import = format!("import --from {}", server.url());
    time("`import --dry-run` it all", &format!("{import} --dry-run"), &empty);
    time("`import` it all", &import, &empty);

    for (file, count) in [("old.json", FIELDS * scale), ("new.json", FIELDS * scale + 1)] {
        let fields: Value =
            (0..count).map(|n| (format!("f{n}"), json!({"type": "string"}))).collect();
        work.write(file, json!({"type": "object", "properties": fields}));
    }
    time(&format!("`check`, {FIELDS} fields"), "check old.json new.json", &server);

    work.write("events.jsonl", format!("{}\n", fixtures::event()).repeat(EVENTS * scale));
    std::os::unix::fs::symlink(SEED, work.path().join("seed")).expect("a link in a new folder");
    time(&format!("`validate`, {EVENTS} events"), "validate events.jsonl", &server);
    time("`validate --catalog` them", "validate events.jsonl --catalog seed", &server);
    times
}

fn write_types(work: &Workspace, count: usize, new_fields: &[&str]) {
    for number in 0..count {
        let schema = new_fields.iter().fold(fixtures::titled(number), |schema, name| {
            schema.with(&format!("/properties/{name}"), json!({"type": "string"}))
        });
        let folder = format!("catalog/event-types/bench.t{number}");
        work.write(&format!("{folder}/event-type.yaml"), fixtures::definition(number));
        work.write(&format!("{folder}/v1.schema.json"), schema);
    }
}
