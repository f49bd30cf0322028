//! A server under measurement.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use uuid::Uuid;

use crate::call::Call;
use crate::contender::Contender;
use crate::deployment::Deployment;
use crate::row::Row;
use crate::support::{Client, concurrently};
use crate::wrk::{self, Load, Measurement};

pub struct Target {
    pub contender: Contender,
    /// The row's connections are divided among these nodes.
    pub nodes: Vec<Client>,
    pub call: Call,
}

impl Target {
    pub fn run(&self, row: &Row, load: Load) -> Result<Measurement> {
        let run_id = Uuid::new_v4();
        let Some(preparation) = &self.call.preparation else {
            return self.send(&self.call, run_id, row, load);
        };
        // It runs for twice as long, so that each measured request finds its subject prepared.
        let longer = Load { seconds: 2 * load.seconds, ..load };
        let prepared = self.send(preparation, run_id, row, longer)?;
        let measured = self.send(&self.call, run_id, row, load)?;
        ensure!(measured.answers < prepared.answers, "{} outran its preparation", row.title());
        Ok(measured)
    }

    fn send(&self, call: &Call, run_id: Uuid, row: &Row, load: Load) -> Result<Measurement> {
        let Self { contender, nodes, .. } = self;
        call.probe(&nodes[0]);
        let connections = row.connections / nodes.len();
        let load = Load { threads: load.threads.div_ceil(nodes.len()), ..load };
        let runs = concurrently(nodes.len(), |node| {
            let script = call.script(&format!("{}n{node}t", run_id.simple()));
            wrk::run(&nodes[node], &script, call.status, connections, load)
        });
        let ended = Instant::now();
        // What `wrk` left in flight must not be served on the next target's time.
        call.probe(&nodes[0]);
        let runs: Result<Vec<_>> = runs.into_iter().collect();
        let runs = runs.with_context(|| format!("{} on {contender:?}", row.title()))?;
        let mut total = runs.into_iter().reduce(Measurement::combine).expect("there is a node");
        if row.deployment == Deployment::WithWebhooks && *contender == Contender::Eventry {
            // A write counts only once its events are delivered.
            let subscriptions = nodes[0].get("/api/v1/subscriptions").gives(200);
            for name in subscriptions.each("items", "name") {
                nodes[0].await_deliveries(name, "pending", 0);
            }
            let seconds = f64::from(load.seconds);
            total.rate *= seconds / (seconds + ended.elapsed().as_secs_f64());
        }
        Ok(total)
    }
}
