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
    let write_types = |new_field: &str| {
        for number in 0..TYPES * scale {
            let (folder, field) = (
                format!("catalog/event-types/bench.t{number}"),
                format!("/properties/{new_field}"),
            );
            let schema = rows::schema()
                .with("/title", number.to_string())
                .with(&field, json!({"type": "string"}));
            work.write(&format!("{folder}/event-type.yaml"), "publisher: bench");
            work.write(
                &format!("{folder}/v1.schema.json"),
                schema.with("/properties/first", json!({"type": "string"})),
            );
        }
    };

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
