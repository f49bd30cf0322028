//! One run of `wrk`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::support::Client;

/// Prints a [`Measurement`]. `errors.status` counts the answers of 400 and above: a `response`
/// hook could be more exact, but would slow `wrk` down and so flatter every ratio.
const SUMMARY: &str = r#"
function done(summary, latency)
  local e = summary.errors
  print(string.format('{"rate": %f, "p99_ms": %f, "answers": %d, "refusals": %d, "faults": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, summary.requests,
    e.status, e.connect + e.read + e.write + e.timeout))
end"#;

#[derive(Clone, Copy, Deserialize)]
pub struct Measurement {
    /// Requests a second.
    pub rate: f64,
    pub p99_ms: f64,
    pub answers: u64,
    refusals: u64,
    faults: u64,
}

impl Measurement {
    pub fn median(mut runs: Vec<Self>) -> Self {
        runs.sort_by(|a, b| a.rate.total_cmp(&b.rate));
        runs[runs.len() / 2]
    }

    /// Adds up two runs that went on at the same time.
    pub fn combine(self, other: Self) -> Self {
        Self {
            rate: self.rate + other.rate,
            p99_ms: self.p99_ms.max(other.p99_ms),
            answers: self.answers + other.answers,
            ..self
        }
    }
}

#[derive(Clone, Copy)]
pub struct Load {
    pub seconds: u32,
    pub threads: usize,
}

/// Runs a Lua script, and fails unless its requests succeed or are refused as `status` says.
pub fn run(
    client: &Client,
    lua: &str,
    status: u16,
    connections: usize,
    load: Load,
) -> Result<Measurement> {
    let Load { seconds, threads } = load;
    let script = NamedTempFile::new()?;
    fs::write(&script, format!("{lua}{SUMMARY}"))?;
    let output = Command::new("wrk")
        .args(["--timeout=30s", "--header=Content-Type: application/json"])
        .arg(format!("--threads={}", threads.min(connections)))
        .args([format!("--connections={connections}"), format!("--duration={seconds}s")])
        .arg("--script")
        .arg(script.path())
        .args(client.authorization().map(|value| format!("--header=Authorization: {value}")))
        .arg(client.url())
        .output()
        .context("cannot run `wrk`; is it installed?")?;
    let report = String::from_utf8_lossy(&output.stdout);
    let measured: Measurement = serde_json::from_str(report.lines().last().unwrap_or_default())
        .with_context(|| format!("{report}{}", String::from_utf8_lossy(&output.stderr)))?;
    let refusals = if status < 400 { 0 } else { measured.answers };
    let is_as_expected =
        measured.faults == 0 && measured.answers > 0 && measured.refusals == refusals;
    ensure!(is_as_expected, "requests failed:\n{report}");
    Ok(measured)
}
