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
mod contender;
mod delivery;
mod deployment;
mod fixtures;
mod floor;
mod generated;
mod peers;
mod report;
mod row;
mod rows;
mod sample;
mod startup;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;
mod target;
mod wrk;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use contender::Contender;
use deployment::{Bench, Servers};
use peers::Peers;
use report::RowResult;
use row::Row;
use sample::Sample;
use support::Client;
use target::Target;
use wrk::{Load, Measurement};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WARM_UP_SECONDS: u32 = 1;

/// The name of a table that is timed without `wrk`, and the function that prints it.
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
    /// Serve the floor's routes, on this database
    #[arg(long, hide = true)]
    floor: Option<String>,
    /// Has no effect, but Cargo passes it to every benchmark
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

    let (bench, mut results) = (Bench::new()?, Vec::new());
    if !rows.is_empty() {
        report::print_heading(options.seconds);
    }
    for rows in rows.chunk_by(|one, next| one.deployment == next.deployment) {
        let servers = bench.deploy(rows[0].deployment);
        for row in rows {
            let result = measure(row, &servers, &options)?;
            result.print();
            results.push(result);
        }
    }
    if let Some(file) = &options.chart {
        fs::write(file, chart::draw(&results))?;
    }
    tables.into_iter().for_each(|(_, print)| print(&bench));
    Ok(())
}

fn measure(row: &Row, servers: &Servers, options: &Options) -> Result<RowResult> {
    let local_target = |contender, nodes: Vec<Client>| {
        let sample = Sample::register(&nodes[0], row.generated, row.subjects);
        Some(Target { contender, call: (row.call)(&sample), nodes })
    };
    let contenders = [Contender::Eventry].iter().chain(row.compared_with);
    let targets = contenders.filter_map(|&contender| match contender {
        Contender::Eventry => local_target(contender, servers.clients.clone()),
        Contender::Floor => local_target(contender, vec![servers.floor.clone()]),
        Contender::Registry | Contender::Validator => options.peers.target(contender, row),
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
    let runs = runs.into_iter().map(|(target, all)| (target.contender, Measurement::median(all)));
    Ok(RowResult {
        row: *row,
        runs: runs.collect(),
        mebibytes: servers.nodes[0].resident_mebibytes(),
    })
}
