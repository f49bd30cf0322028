//! The server's speed, as a ratio to a floor that does only the work named, and to a peer.
//!
//! ```text
//! cargo bench --bench http -- [--seconds N] [--peer URL] [FILTER]
//! ```
//!
//! It needs `wrk` and PostgreSQL's binaries. Absolute rates move by half between runs on a shared
//! machine, so the contenders take turns and only the ratios mean much.

mod commands;
mod delivery;
mod floor;
mod report;
mod rows;
mod setting;
mod specimen;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;
mod target;
mod wrk;

use std::net::IpAddr;

use anyhow::{Result, ensure};
use clap::Parser;

use rows::Row;
use setting::Bench;
use support::{Client, serve};
use target::{Role, Target};
use wrk::Measurement;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WARM_UP_SECONDS: u32 = 1;

#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains this. `commands` times the command line
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// The length of one run
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=600))]
    seconds: u32,
    /// A throwaway Confluent-compatible registry on loopback; it gets thousands of new subjects
    #[arg(long, value_name = "URL", value_parser = loopback_url)]
    peer: Option<String>,
    /// Be the floor, on this database
    #[arg(long, hide = true)]
    floor: Option<String>,
    /// Cargo passes this
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(database_url) = &options.floor {
        return floor::serve(database_url);
    }
    let filter = options.filter.to_lowercase();
    let rows: Vec<_> = rows::all().filter(|r| r.title().to_lowercase().contains(&filter)).collect();
    let times_commands = commands::TITLE.contains(&filter);
    let times_delivery = delivery::TITLE.contains(&filter);
    ensure!(
        !rows.is_empty() || times_commands || times_delivery,
        "no row's name contains `{filter}`"
    );

    let bench = Bench::new(options.peer.as_deref())?;
    if !rows.is_empty() {
        report::print_heading(options.seconds);
    }
    for rows in rows.chunk_by(|one, next| one.setting == next.setting) {
        let stage = bench.stage(rows[0].setting);
        for row in rows {
            report::print_row(row, &measure(row, &stage.clients, options.seconds)?);
        }
    }
    if times_delivery {
        delivery::print_rates(&bench);
    }
    if times_commands {
        commands::print_times(|| bench.start(serve()));
    }
    Ok(())
}

/// The median run of each target that can do the row's work.
fn measure(
    row: &Row,
    clients: &[(Role, Client)],
    seconds: u32,
) -> Result<Vec<(Role, Measurement)>> {
    let able =
        clients.iter().filter(|(role, _)| *role == Role::Eventry || row.rivals.contains(role));
    let targets = able.map(|(role, client)| Target::prepare(*role, client.clone(), row));
    let mut runs: Vec<_> = targets.map(|target| (target, Vec::new())).collect();
    for (target, _) in &runs {
        target.probe(row);
        target.run(row, WARM_UP_SECONDS)?;
    }
    for _ in 0..row.rounds {
        for (target, measurements) in &mut runs {
            measurements.push(target.run(row, seconds)?);
        }
    }
    Ok(runs.into_iter().map(|(target, all)| (target.role, Measurement::median(all))).collect())
}

fn loopback_url(url: &str) -> Result<String> {
    let uri: ureq::http::Uri = url.parse()?;
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    ensure!(is_loopback, "load is only ever sent to loopback");
    ensure!(uri.scheme_str() == Some("http") && uri.path() == "/", "expected http://HOST:PORT");
    Ok(url.to_owned())
}
