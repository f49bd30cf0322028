//! One run of `wrk`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use tempfile::NamedTempFile;
use uuid::Uuid;

use crate::support::Client;

/// In a call's path or body, stands for a word that no other request has.
pub const UNIQUE: &str = "@unique@";

/// Prints a [`Measurement`]. `errors.status` counts the answers of 400 and above: a `response`
/// hook could be more exact, but would slow `wrk` down and so flatter every ratio.
const SUMMARY: &str = r#"
function done(summary, latency)
  local e = summary.errors
  print(string.format('{"rate": %f, "p99_ms": %f, "failures": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
    e.status + e.connect + e.read + e.write + e.timeout))
end"#;

/// A request that must be answered with 200.
pub struct Call {
    pub path: String,
    pub body: Option<String>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self { path: path.into(), body: None }
    }

    pub fn post(path: impl Into<String>, body: Value) -> Self {
        Self { path: path.into(), body: Some(body.to_string()) }
    }

    fn script(&self) -> String {
        let method = if self.body.is_some() { "POST" } else { "GET" };
        let (path, body) = (lua(&self.path), self.body.as_deref().map_or("nil".to_owned(), lua));
        let set = format!("wrk.method, wrk.path, wrk.body = '{method}', {path}, {body}");
        // With no `request` function, `wrk` builds the request once and runs no Lua under load.
        let varies = self.path.contains(UNIQUE) || self.body.iter().any(|b| b.contains(UNIQUE));
        if !varies {
            return format!("{set}{SUMMARY}");
        }
        let run = Uuid::new_v4().simple();
        format!(
            "local count = 0
             function request()
               count = count + 1
               local unique = '{run}' .. count
               {set}
               return wrk.format()
             end{SUMMARY}"
        )
    }
}

/// A Lua expression for `text`, with the variable `unique` in the places marked.
fn lua(text: &str) -> String {
    format!("[====[{}]====]", text.replace(UNIQUE, "]====] .. unique .. [====["))
}

#[derive(Clone, Copy, Deserialize)]
pub struct Measurement {
    /// Requests a second.
    pub rate: f64,
    pub p99_ms: f64,
    failures: u64,
}

impl Measurement {
    pub fn median(mut runs: Vec<Self>) -> Self {
        runs.sort_by(|a, b| a.rate.total_cmp(&b.rate));
        runs[runs.len() / 2]
    }
}

pub fn run(client: &Client, call: &Call, connections: u32, seconds: u32) -> Result<Measurement> {
    let script = NamedTempFile::new()?;
    fs::write(&script, call.script())?;
    let output = Command::new("wrk")
        .args(["--threads=1", "--timeout=30s", "--header=Content-Type: application/json"])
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
    ensure!(measured.failures == 0 && measured.rate > 0.0, "requests failed:\n{report}");
    Ok(measured)
}
