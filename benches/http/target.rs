//! A server under measurement.

use anyhow::{Context, Result};
use uuid::Uuid;

use crate::call::Call;
use crate::rows::Row;
use crate::setting::Setting;
use crate::specimen::Specimen;
use crate::stock;
use crate::support::{Client, concurrently, schema_body};
use crate::wrk::{self, Load, Measurement};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Eventry,
    Floor,
    /// A peer that speaks Confluent's API.
    Registry,
    /// A peer that serves the sample's schema at one URL, and validates its payload at another.
    Validator,
}

/// Where a target keeps the schema that a row works on.
pub struct Sample {
    pub subject: String,
    pub id: u64,
    specimen: Option<Specimen>,
}

impl Sample {
    /// Registers the row's schema under a new subject.
    pub fn on(client: &Client, row: &Row) -> Self {
        let body = row.specimen.map_or_else(|| schema_body(stock::schema()), Specimen::body);
        let subject = format!("bench-{}", Uuid::new_v4().simple());
        let id = client.register_body(&subject, body).gives(200)["id"].as_u64().unwrap();
        Self { subject, id, specimen: row.specimen }
    }

    pub fn specimen(&self) -> Specimen {
        self.specimen.expect("the row names a specimen")
    }
}

pub struct Target {
    pub role: Role,
    /// They share the connections.
    pub nodes: Vec<Client>,
    pub call: Call,
}

impl Target {
    pub fn run(&self, row: &Row, load: Load) -> Result<Measurement> {
        let Self { role, nodes, call } = self;
        call.probe(&nodes[0]);
        let connections = row.connections / nodes.len();
        let load = Load { threads: load.threads.div_ceil(nodes.len()), ..load };
        let runs = concurrently(nodes.len(), |at| wrk::run(&nodes[at], call, connections, load));
        // What `wrk` left in flight must not be served on the next target's time.
        call.probe(&nodes[0]);
        if row.setting == Setting::Subscribed {
            let subscriptions = nodes[0].get("/api/v1/subscriptions").gives(200);
            for name in subscriptions.each("items", "name") {
                nodes[0].await_deliveries(name, "pending", 0);
            }
        }
        let runs: Result<Vec<_>> = runs.into_iter().collect();
        let runs = runs.with_context(|| format!("{} on {role:?}", row.title()))?;
        Ok(runs.into_iter().reduce(Measurement::beside).expect("there is a node"))
    }
}
