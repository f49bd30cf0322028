//! What is measured. A new feature adds a row here, and a route to the floor if it has one.

use serde_json::{Value, json};

use crate::setting::{SEED_TYPES, Setting};
use crate::specimen::Specimen;
use crate::support::{Edit, schema_body, seed_file};
use crate::target::Role::{self, Floor, Peer};
use crate::target::Sample;
use crate::wrk::{Call, UNIQUE};

#[derive(Clone, Copy)]
pub struct Row {
    pub name: &'static str,
    /// What the target holds for it, if not the usual sample.
    pub specimen: Option<Specimen>,
    pub goal: &'static str,
    /// Who else can do this work.
    pub rivals: &'static [Role],
    pub setting: Setting,
    pub connections: u32,
    pub rounds: usize,
    /// What the rate counts for each request.
    pub items: usize,
    pub call: fn(&Sample) -> Call,
}

impl Row {
    pub fn title(&self) -> String {
        match (self.specimen, self.setting) {
            (Some(specimen), _) => format!("{}: {specimen}", self.name),
            (_, Setting::Types(types)) => format!("{}: {types} types", self.name),
            _ => self.name.to_owned(),
        }
    }
}

pub fn all() -> impl Iterator<Item = Row> {
    let per_specimen = Specimen::all().flat_map(|specimen| {
        let connections = if specimen.is_large() { 4 } else { 16 };
        let specimen = Some(specimen);
        PER_SPECIMEN.iter().map(move |row| Row { specimen, connections, rounds: 1, ..*row })
    });
    let pages = [SEED_TYPES, 5000].into_iter().flat_map(|types| {
        PAGES.iter().map(move |row| Row {
            setting: Setting::Types(types),
            rivals: &[],
            connections: 8,
            ..*row
        })
    });
    GENERAL.iter().copied().chain(per_specimen).chain(pages)
}

const BATCH_SIZE: usize = 1000;

const USUAL: Row = Row {
    name: "",
    specimen: None,
    goal: "",
    rivals: &[Floor, Peer],
    setting: Setting::Usual,
    connections: 64,
    rounds: 3,
    items: 1,
    call: |_| Call::get("/"),
};

const GENERAL: &[Row] = &[
    Row {
        name: "Validate one event",
        goal: "85% of the floor",
        rivals: &[Floor],
        call: |_| Call::post("/api/v1/validate", event()),
        ..USUAL
    },
    Row {
        name: "Validate with a key and metrics",
        goal: "90% of Eventry without them",
        rivals: &[Floor],
        setting: Setting::Guarded,
        call: |_| Call::post("/api/v1/validate", event()),
        ..USUAL
    },
    Row {
        name: "Validate in batches (events)",
        rivals: &[Floor],
        items: BATCH_SIZE,
        call: |_| Call::post("/api/v1/validate/batch", vec![event(); BATCH_SIZE].into()),
        ..USUAL
    },
    Row {
        name: "Schema by id",
        goal: "80% of the floor, 5x a peer",
        call: |sample| Call::get(format!("/schemas/ids/{}", sample.id)),
        ..USUAL
    },
    Row {
        name: "Latest, confirmed with the database",
        goal: "15x a peer",
        call: |sample| Call::get(format!("/subjects/{}/versions/latest", sample.subject)),
        ..USUAL
    },
    Row {
        name: "Look a schema up in a subject",
        goal: "20x a peer",
        rivals: &[Peer],
        call: |sample| Call::post(format!("/subjects/{}", sample.subject), schema_body(schema())),
        ..USUAL
    },
    Row {
        name: "Check compatibility",
        goal: "3x a peer",
        rivals: &[Peer],
        call: |sample| {
            let path = format!("/compatibility/subjects/{}/versions/latest", sample.subject);
            Call::post(path, schema_body(schema_with_a_new_field()))
        },
        ..USUAL
    },
    Row {
        name: "Check a change that takes a search",
        rivals: &[],
        call: |_| {
            let wider =
                schema_with_a_new_field().with("/properties/currency/pattern", "^[A-Z]{3,4}$");
            Call::post(
                "/api/v1/compatibility",
                json!({"old": schema(), "new": wider, "level": "EVENT"}),
            )
        },
        ..USUAL
    },
    Row {
        name: "Check a break, with its example",
        rivals: &[Peer],
        call: |sample| {
            let path =
                format!("/compatibility/subjects/{}/versions/latest?verbose=true", sample.subject);
            let quantity = "/properties/items/items/properties/quantity/minimum";
            Call::post(path, schema_body(schema_with_a_new_field().with(quantity, 2)))
        },
        ..USUAL
    },
    Row { name: "Register, durably", goal: "4x a peer", connections: 16, call: register, ..USUAL },
    Row {
        name: "Register with three webhooks",
        goal: "70% of Eventry without them",
        rivals: &[Floor],
        setting: Setting::Subscribed,
        connections: 16,
        call: register,
        ..USUAL
    },
];

fn register(_: &Sample) -> Call {
    Call::post(format!("/subjects/bench-{UNIQUE}/versions"), schema_body(schema_with_a_new_field()))
}

/// Each is measured on every [`Specimen`].
const PER_SPECIMEN: &[Row] = &[
    Row {
        name: "Look up",
        rivals: &[],
        call: |sample| {
            Call::post(format!("/subjects/{}", sample.subject), sample.specimen().body())
        },
        ..USUAL
    },
    Row {
        name: "Check",
        rivals: &[],
        call: |sample| {
            let path = format!("/compatibility/subjects/{}/versions/latest", sample.subject);
            Call::post(path, sample.specimen().body_with_a_new_field())
        },
        ..USUAL
    },
    Row {
        name: "Register",
        rivals: &[],
        call: |sample| {
            let path = format!("/subjects/bench-{UNIQUE}/versions");
            Call::post(path, sample.specimen().body_with_a_new_field())
        },
        ..USUAL
    },
    Row {
        name: "Validate",
        rivals: &[],
        call: |sample| {
            let path = format!("/api/v1/schemas/{}/validate", sample.id);
            Call::post(path, sample.specimen().payload())
        },
        ..USUAL
    },
];

/// Each is measured on the seed, and on a large catalog.
const PAGES: &[Row] = &[
    Row { name: "Page, the index", call: |_| Call::get("/ui"), ..USUAL },
    Row { name: "Page, a search by field", call: |_| Call::get("/ui?q=postalCode"), ..USUAL },
    Row {
        name: "Page of a type",
        call: |_| Call::get(format!("/ui/event-types/{EVENT_TYPE}")),
        ..USUAL
    },
];

const EVENT_TYPE: &str = "com.acmeretail.order.placed";

pub fn schema() -> Value {
    seed_file(EVENT_TYPE, "v1.schema.json").without("/examples")
}

pub fn event() -> Value {
    seed_file(EVENT_TYPE, "examples/discounted-order.json")
}

/// Another on each request, so that no cache can stand in for the work.
fn schema_with_a_new_field() -> Value {
    schema().with(&format!("/properties/field{UNIQUE}"), json!({"type": "string"}))
}
