//! The server's speed, as a ratio to a floor that does only the work named, and to its peers.
//!
//! ```text
//! cargo bench --bench http -- --help
//! ```
//!
//! It needs Linux, `wrk` and PostgreSQL's binaries. Absolute rates move by half between runs on a
//! shared machine, so the contenders take turns and only the ratios mean much.

mod call;
mod chart;
mod commands;
mod delivery;
mod floor;
mod peers;
mod report;
mod rows;
mod setting;
mod specimen;
mod startup;
mod stock;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;
mod target;
mod wrk;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use peers::Peers;
use report::Outcome;
use rows::Row;
use setting::{Bench, Stage};
use support::Client;
use target::{Role, Sample, Target};
use wrk::{Load, Measurement};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WARM_UP_SECONDS: u32 = 1;

/// What is timed without `wrk`.
type Table = (&'static str, fn(&Bench));
const TABLES: [Table; 3] = [
    ("delivery", delivery::print_rates),
    ("startup", startup::print_times),
    ("commands", commands::print_times),
];

#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains one of these, or peers, delivery, startup or commands
    filters: Vec<String>,
    /// The length of one run
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=600))]
    seconds: u32,
    /// The threads of `wrk`
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    threads: u8,
    #[command(flatten)]
    peers: Peers,
    /// Draw the ratios to the peers into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Be the floor, on this database
    #[arg(long, hide = true)]
    floor: Option<String>,
    /// Cargo passes this
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

impl Options {
    fn asks_for(&self, title: &str) -> bool {
        let is_in_title = |filter: &String| title.to_lowercase().contains(&filter.to_lowercase());
        self.filters.is_empty() || self.filters.iter().any(is_in_title)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(database_url) = &options.floor {
        return floor::serve(database_url);
    }
    let is_wanted = |row: &Row| {
        options.asks_for(&row.title()) || row.goal.times_peer.is_some() && options.asks_for("peers")
    };
    let rows: Vec<_> = rows::all().filter(is_wanted).collect();
    let tables: Vec<_> = TABLES.into_iter().filter(|(title, _)| options.asks_for(title)).collect();
    ensure!(!rows.is_empty() || !tables.is_empty(), "nothing has such a name");

    let (bench, mut outcomes) = (Bench::new()?, Vec::new());
    if !rows.is_empty() {
        report::print_heading(options.seconds);
    }
    for rows in rows.chunk_by(|one, next| one.setting == next.setting) {
        let stage = bench.stage(rows[0].setting);
        for row in rows {
            let outcome = measure(row, &stage, &options)?;
            outcome.print();
            outcomes.push(outcome);
        }
    }
    if let Some(file) = &options.chart {
        fs::write(file, chart::draw(&outcomes))?;
    }
    tables.into_iter().for_each(|(_, print)| print(&bench));
    Ok(())
}

fn measure(row: &Row, stage: &Stage, options: &Options) -> Result<Outcome> {
    let ours = |role, nodes: Vec<Client>| {
        Some(Target { role, call: (row.call)(&Sample::on(&nodes[0], row)), nodes })
    };
    let targets = [Role::Eventry].iter().chain(row.rivals).filter_map(|role| match role {
        Role::Eventry => ours(*role, stage.clients.clone()),
        Role::Floor => ours(*role, vec![stage.floor.clone()]),
        Role::Registry | Role::Validator => options.peers.target(*role, row),
    });
    let mut runs: Vec<_> = targets.map(|target| (target, Vec::new())).collect();
    let load = Load { seconds: options.seconds, threads: options.threads.into() };
    for (target, _) in &runs {
        target.run(row, Load { seconds: WARM_UP_SECONDS, ..load })?;
    }
    for _ in 0..row.rounds {
        for (target, measurements) in &mut runs {
            measurements.push(target.run(row, load)?);
        }
    }
    let runs = runs.into_iter().map(|(target, all)| (target.role, Measurement::median(all)));
    Ok(Outcome { row: *row, runs: runs.collect(), mebibytes: stage.nodes[0].resident_mebibytes() })
}
