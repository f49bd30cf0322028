//! The command line, timed from start to exit, at one size and at ten times that.

use std::time::Instant;

use serde_json::json;

use crate::rows;
use crate::support::{Client, Edit, SEED, Server, Workspace};

pub const TITLE: &str = "commands";

const TYPES: usize = 200;
const EVENTS: usize = 20_000;

/// `start` gives a seeded server of its own.
pub fn print_times(start: impl Fn() -> Server) {
    let [small, large] = [1, 10].map(|scale| times(&start(), scale));
    println!("\n| Command | Seconds | At ten times the size | Ratio |\n|---|---:|---:|---:|");
    for ((name, small), (_, large)) in small.into_iter().zip(large) {
        println!("| {name} | {small:.2} | {large:.2} | {:.1}x |", large / small);
    }
}

fn times(server: &Client, scale: usize) -> Vec<(String, f64)> {
    let work = Workspace::empty();
    let time = |what: String, command: &str| {
        let started = Instant::now();
        work.eventry(command).on(server).exits(0);
        (what, started.elapsed().as_secs_f64())
    };
    let write_types = |new_field| write_types(&work, TYPES * scale, new_field);

    write_types("first");
    let mut times = vec![
        time(format!("`plan`, {TYPES} new types"), "plan catalog"),
        time("`apply` them".to_owned(), "apply catalog"),
        time("`apply` again".to_owned(), "apply catalog"),
    ];
    write_types("second");
    times.push(time("`apply` a new field in each".to_owned(), "apply catalog"));

    work.write("events.jsonl", format!("{}\n", rows::event()).repeat(EVENTS * scale));
    std::os::unix::fs::symlink(SEED, work.path().join("seed")).expect("a link in a new folder");
    times.push(time(format!("`validate`, {EVENTS} events"), "validate events.jsonl"));
    times
        .push(time("`validate --catalog` them".to_owned(), "validate events.jsonl --catalog seed"));
    times
}

/// Gives a server more event types, each with a schema of its own.
pub fn add_types(server: &Client, count: usize) {
    if count > 0 {
        let work = Workspace::empty();
        write_types(&work, count, "first");
        work.eventry("apply catalog").on(server).exits(0);
    }
}

fn write_types(work: &Workspace, count: usize, new_field: &str) {
    for number in 0..count {
        let schema = rows::schema().with("/title", number.to_string());
        let schema = ["first", new_field].iter().fold(schema, |schema, name| {
            schema.with(&format!("/properties/{name}"), json!({"type": "string"}))
        });
        let services = [number % 50, number % 7].map(|it| format!("service-{it}"));
        let definition = json!({"publisher": services[0], "consumers": [services[1]]});
        let folder = format!("catalog/event-types/bench.t{number}");
        work.write(&format!("{folder}/event-type.yaml"), definition);
        work.write(&format!("{folder}/v1.schema.json"), schema);
    }
}
