//! How long a node takes until it listens, and what it then holds.

use std::time::Instant;

use crate::deployment::Bench;
use crate::fixtures;
use crate::support::serve;

pub fn print_times(bench: &Bench) {
    println!("\n| Start with | Seconds | MiB |\n|---|---:|---:|");
    for versions in [0, 10_000, 100_000] {
        let store = bench.store();
        fixtures::add_subjects(&serve().seeded().on(&store), versions);
        let started = Instant::now();
        let node = serve().on(&store);
        let (seconds, mebibytes) = (started.elapsed().as_secs_f64(), node.resident_mebibytes());
        println!("| The seed and {versions} versions | {seconds:.2} | {mebibytes} |");
    }
}
