//! What the servers hold, and the events that fit it.

use serde_json::{Value, json};

use crate::support::{Client, Edit, cloud_event, schema_body, seed_file};

pub const SEED_TYPES: usize = 42;
pub const EVENT_TYPE: &str = "com.acmeretail.order.placed";
/// A subject with 1,000 versions, and an event type with as many revisions.
pub const LONG_SUBJECT: &str = "bench-long";
pub const LONG_TYPE: &str = "bench.long";

/// Keeps a request under the limit for an apply.
const PER_APPLY: usize = 2500;

pub fn schema() -> Value {
    seed_file(EVENT_TYPE, "v1.schema.json").without("/examples")
}

pub fn event() -> Value {
    seed_file(EVENT_TYPE, "examples/discounted-order.json")
}

/// The sample's schema with a title, which makes it a schema of its own.
pub fn titled(title: impl ToString) -> Value {
    schema().with("/title", title.to_string())
}

pub fn definition(number: usize) -> Value {
    let [publisher, consumer] =
        [number % 50, number % 7].map(|service| format!("service-{service}"));
    let routing = json!({"exchange": publisher, "retryDelaysSeconds": [1, 5]});
    json!({"envelope": "cloudevents", "publisher": publisher, "consumers": [consumer], "routing": routing})
}

/// Adds event types named `bench.t0` and up.
pub fn add_types(server: &Client, count: usize) {
    add(server, count, |n| (format!("bench.t{n}"), Some(definition(n))));
}

/// Adds subjects named `s0` and up, with a version each.
pub fn add_subjects(server: &Client, count: usize) {
    add(server, count, |n| (format!("s{n}"), None));
}

fn add(server: &Client, count: usize, entry: impl Fn(usize) -> (String, Option<Value>)) {
    let schema = titled("@title@").to_string();
    for numbers in Vec::from_iter(0..count).chunks(PER_APPLY) {
        let (mut types, mut schemas) = (Vec::new(), Vec::new());
        for (name, definition) in numbers.iter().map(|number| entry(*number)) {
            types.extend(
                definition.map(|definition| json!({"name": name, "definition": definition})),
            );
            schemas.push(schema_body(schema.replace("@title@", &name)).with("/subject", name));
        }
        server.post("/api/v1/apply", json!({"eventTypes": types, "schemas": schemas})).gives(200);
    }
}

/// Adds an event type of each [`PayloadShape`], and the two long histories.
pub fn add_variety(server: &Client) {
    for shape in PayloadShape::ALL {
        server.declare(&shape.name(), "{}").gives(201);
        server.revise(&shape.name(), 1, shape.schema()).gives(201);
    }
    server.declare(LONG_TYPE, "{}").gives(201);
    for number in 0..1000 {
        server.register(LONG_SUBJECT, titled(number)).gives(200);
        server.register(LONG_TYPE, titled(number)).gives(200);
    }
}

/// Payloads unlike the sample's.
#[derive(Clone, Copy, Debug)]
pub enum PayloadShape {
    Tiny,
    /// 40 fields, each with a pattern of its own.
    Patterns,
    /// The last of 200 tagged variants.
    Union,
    /// 40 fields, each through a chain of five references.
    References,
}

impl PayloadShape {
    const ALL: [Self; 4] = [Self::Tiny, Self::Patterns, Self::Union, Self::References];

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn schema(self) -> Value {
        let object = |properties: Value| json!({"type": "object", "properties": properties});
        match self {
            Self::Tiny => object(json!({"n": {"type": "integer"}})),
            Self::Patterns => object(fields(
                |n| json!({"type": "string", "pattern": format!("^[A-Z]{{2,{}}}-\\d+(/[a-z]+)?$", n + 2)}),
            )),
            Self::Union => {
                let variant = |n: usize| {
                    let fields =
                        json!({"kind": {"const": format!("k{n}")}, "n": {"type": "integer"}});
                    object(fields).with("/required", json!(["kind"]))
                };
                json!({"oneOf": (0..200).map(variant).collect::<Value>()})
            }
            Self::References => {
                let link = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
                let step =
                    |n: usize| if n % 5 == 4 { json!({"type": "string"}) } else { link(n + 1) };
                let chains: Value = (0..200).map(|n| (format!("d{n}"), step(n))).collect();
                object(fields(|n| link(5 * n))).with("/$defs", chains)
            }
        }
    }

    pub fn event(self) -> Value {
        let payload = match self {
            Self::Tiny => json!({"n": 1}),
            Self::Patterns | Self::References => fields(|n| format!("AB-{n}/box").into()),
            Self::Union => json!({"kind": "k199", "n": 1}),
        };
        cloud_event(&self.name(), payload)
    }
}

fn fields(value: impl Fn(usize) -> Value) -> Value {
    (0..40).map(|n| (format!("field{n}"), value(n))).collect()
}
