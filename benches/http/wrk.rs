//! One run of `wrk`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::call::Call;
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
    answers: u64,
    refusals: u64,
    faults: u64,
}

impl Measurement {
    pub fn median(mut runs: Vec<Self>) -> Self {
        runs.sort_by(|a, b| a.rate.total_cmp(&b.rate));
        runs[runs.len() / 2]
    }

    /// Of two runs at the same time.
    pub fn beside(self, other: Self) -> Self {
        Self { rate: self.rate + other.rate, p99_ms: self.p99_ms.max(other.p99_ms), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Load {
    pub seconds: u32,
    pub threads: usize,
}

pub fn run(client: &Client, call: &Call, connections: usize, load: Load) -> Result<Measurement> {
    let Load { seconds, threads } = load;
    let script = NamedTempFile::new()?;
    fs::write(&script, call.script() + SUMMARY)?;
    let output = Command::new("wrk")
        .args(["--timeout=30s", "--header=Content-Type: application/json"])
        .arg(format!("--threads={}", threads.min(connections)))
        .args([format!("--connections={connections}"), format!("--duration={seconds}s")])
        .arg("--script")
        .arg(script.path())
        .args(client.authorization().map(|it| format!("--header=Authorization: {it}")))
        .arg(client.url())
        .output()
        .context("cannot run `wrk`; is it installed?")?;
    let report = String::from_utf8_lossy(&output.stdout);
    let measured: Measurement = serde_json::from_str(report.lines().last().unwrap_or_default())
        .with_context(|| format!("{report}{}", String::from_utf8_lossy(&output.stderr)))?;
    let refusals = if call.status < 400 { 0 } else { measured.answers };
    let is_sound = measured.faults == 0 && measured.answers > 0 && measured.refusals == refusals;
    ensure!(is_sound, "requests failed:\n{report}");
    Ok(measured)
}
