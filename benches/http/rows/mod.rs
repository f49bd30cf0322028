//! What is measured. A new feature adds a row here, and a route to the floor if it has one.

mod formats;
mod goals;
mod wide;

use serde_json::{Value, json};

use crate::call::{Call, UNIQUE};
use crate::setting::Setting;
use crate::specimen::Specimen;
use crate::stock::{event, schema};
use crate::support::{Edit, schema_body};
use crate::target::{Role, Sample};

#[derive(Clone, Copy)]
pub struct Row {
    pub name: &'static str,
    pub call: fn(&Sample) -> Call,
    /// What the target holds for it, if not the usual sample.
    pub specimen: Option<Specimen>,
    pub setting: Setting,
    pub goal: Goal,
    /// Who else does this work.
    pub rivals: &'static [Role],
    pub connections: usize,
    pub rounds: usize,
    /// What the rate counts for each request.
    pub items: usize,
}

/// As ratios to the floor and to the fastest peer.
#[derive(Clone, Copy, Default)]
pub struct Goal {
    pub of_floor: Option<f64>,
    pub times_peer: Option<f64>,
}

impl Row {
    fn new(name: &'static str, call: fn(&Sample) -> Call) -> Self {
        let (specimen, setting, goal) = (None, Setting::Usual, Goal::default());
        Self {
            name,
            call,
            specimen,
            setting,
            goal,
            rivals: &[],
            connections: 64,
            rounds: 1,
            items: 1,
        }
    }

    fn beside(self, rivals: &'static [Role]) -> Self {
        Self { rivals, rounds: 3, ..self }
    }

    fn of_floor(self, share: f64) -> Self {
        Self { goal: Goal { of_floor: Some(share), ..self.goal }, ..self }
    }

    fn times_peer(self, factor: f64) -> Self {
        Self { goal: Goal { times_peer: Some(factor), ..self.goal }, ..self }
    }

    fn connections(self, connections: usize) -> Self {
        Self { connections, ..self }
    }

    pub fn title(&self) -> String {
        match self.specimen {
            Some(specimen) => format!("{}: {specimen}", self.name),
            None => format!("{}{}", self.name, self.setting),
        }
    }
}

pub fn all() -> impl Iterator<Item = Row> {
    goals::rows().into_iter().chain(formats::rows()).chain(wide::rows())
}

fn validate() -> Row {
    Row::new("Validate one event", |_| Call::post("/api/v1/validate", event()))
}

fn latest() -> Row {
    Row::new("Latest, confirmed", |it| {
        Call::get(format!("/subjects/{}/versions/latest", it.subject))
    })
}

fn register() -> Row {
    Row::new("Register, durably", |_| new_subject()).connections(16)
}

fn new_subject() -> Call {
    Call::post(format!("/subjects/bench-{UNIQUE}/versions"), schema_body(new_schema()))
}

fn check(subject: &str, schema: Value) -> Call {
    Call::post(format!("/compatibility/subjects/{subject}/versions/latest"), schema_body(schema))
}

/// Another on each request, so that no cache can stand in for the work.
fn new_schema() -> Value {
    schema().with(&format!("/properties/field{UNIQUE}"), json!({"type": "string"}))
}
