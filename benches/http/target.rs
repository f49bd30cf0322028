//! A server under measurement.

use anyhow::{Context, Result};
use uuid::Uuid;

use crate::rows::{self, Row};
use crate::setting::Setting;
use crate::specimen::Specimen;
use crate::support::{Client, schema_body};
use crate::wrk::{self, Measurement, UNIQUE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Eventry,
    Floor,
    Peer,
}

/// Where a target keeps the schema that a row works on.
pub struct Sample {
    pub subject: String,
    pub id: u64,
    specimen: Option<Specimen>,
}

impl Sample {
    pub fn specimen(&self) -> Specimen {
        self.specimen.expect("the row names a specimen")
    }
}

pub struct Target {
    pub role: Role,
    client: Client,
    sample: Sample,
}

impl Target {
    /// Registers the row's schema under a new subject.
    pub fn prepare(role: Role, client: Client, row: &Row) -> Self {
        let body = row.specimen.map_or_else(|| schema_body(rows::schema()), Specimen::body);
        let subject = format!("bench-{}", Uuid::new_v4().simple());
        let id = client.register_body(&subject, body).gives(200)["id"].as_u64().unwrap();
        Self { role, client, sample: Sample { subject, id, specimen: row.specimen } }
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
        let measured = wrk::run(&self.client, &(row.call)(&self.sample), row.connections, seconds);
        // What `wrk` left in flight must not be served on the next target's time.
        self.probe(row);
        if row.setting == Setting::Subscribed {
            let subscriptions = self.client.get("/api/v1/subscriptions").gives(200);
            for name in subscriptions.each("items", "name") {
                self.client.await_deliveries(name, "pending", 0);
            }
        }
        measured.with_context(|| format!("{} on {:?}", row.title(), self.role))
    }
}
