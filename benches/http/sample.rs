//! The schemas that a row works on, as one server holds them.

use uuid::Uuid;

use crate::call::NUMBER;
use crate::fixtures;
use crate::generated::GeneratedSchema;
use crate::support::{Client, schema_body};

pub struct Sample {
    pub subject: String,
    pub id: u64,
    generated: Option<GeneratedSchema>,
}

impl Sample {
    /// Registers a row's schema under a new subject. For a row that is spread over many subjects,
    /// it also registers each of those, with the subject's number as its schema's title.
    pub fn register(client: &Client, generated: Option<GeneratedSchema>, subjects: usize) -> Self {
        let body = generated.map_or_else(|| schema_body(fixtures::schema()), GeneratedSchema::body);
        let subject = format!("bench-{}", Uuid::new_v4().simple());
        let id = client.register_body(&subject, body).gives(200)["id"].as_u64().unwrap();
        for number in 0..subjects {
            client.register(&format!("{subject}-{number}"), fixtures::titled(number)).gives(200);
        }
        Self { subject, id, generated }
    }

    /// The name that stands for each of the numbered subjects in turn.
    pub fn each_subject(&self) -> String {
        format!("{}-{NUMBER}", self.subject)
    }

    pub fn generated(&self) -> GeneratedSchema {
        self.generated.expect("the row names a generated schema")
    }
}
