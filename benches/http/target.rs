//! A server under measurement.

use anyhow::{Context, Result};
use uuid::Uuid;

use crate::rows::{self, Row};
use crate::support::Client;
use crate::wrk::{self, Measurement, UNIQUE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Eventry,
    Floor,
    Peer,
}

/// Where a target keeps the sample schema.
pub struct Sample {
    pub subject: String,
    pub id: u64,
}

pub struct Target {
    pub role: Role,
    client: Client,
    sample: Sample,
}

impl Target {
    pub fn prepare(role: Role, client: Client) -> Self {
        let subject = format!("bench-{}", Uuid::new_v4().simple());
        let id = client.register(&subject, rows::schema()).gives(200)["id"].as_u64().unwrap();
        Self { role, client, sample: Sample { subject, id } }
    }

    /// Makes the row's call once, so that a refusal is shown in full.
    pub fn probe(&self, row: &Row) {
        let call = (row.call)(&self.sample);
        let unique = Uuid::new_v4().simple().to_string();
        let path = call.path.replace(UNIQUE, &unique);
        let request = match call.body {
            Some(body) => self.client.post(&path, body.replace(UNIQUE, &unique)),
            None => self.client.get(&path),
        };
        request.gives(200);
    }

    pub fn run(&self, row: &Row, seconds: u32) -> Result<Measurement> {
        let measured =
            wrk::run(self.client.url(), &(row.call)(&self.sample), row.connections, seconds);
        // What `wrk` left in flight must not be served on the next target's time.
        self.probe(row);
        measured.with_context(|| format!("{} on {:?}", row.name, self.role))
    }
}
