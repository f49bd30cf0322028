//! Generated schemas of one shape in each format: a record of records, each of ten fields.

use std::fmt::{self, Display};

use serde_json::{Map, Value, json};

use crate::call::UNIQUE;
use crate::support::{avro_body, protobuf_body, schema_body};

const SMALL_KB: usize = 2;
const LARGE_KB: usize = 200;

#[derive(Clone, Copy, Debug)]
enum Format {
    Avro,
    Json,
    Protobuf,
}

#[derive(Clone, Copy)]
pub struct GeneratedSchema {
    format: Format,
    kilobytes: usize,
}

impl GeneratedSchema {
    pub fn all() -> impl Iterator<Item = Self> {
        let sizes = |format| [SMALL_KB, LARGE_KB].map(|kilobytes| Self { format, kilobytes });
        [Format::Avro, Format::Json, Format::Protobuf].into_iter().flat_map(sizes)
    }

    pub fn is_large(self) -> bool {
        self.kilobytes == LARGE_KB
    }

    pub fn body(self) -> Value {
        self.format.body(self.parts(), None)
    }

    /// The field has another name in each request, so that no cache can do the work.
    pub fn body_with_a_new_field(self) -> Value {
        self.format.body(self.parts(), Some(&format!("field{UNIQUE}")))
    }

    /// A payload that sets every field. Its JSON encoding is the same in the three formats.
    pub fn payload(self) -> Value {
        let part: Map<_, _> = fields().map(|name| (name, json!("some text"))).collect();
        (0..self.parts()).map(|part_number| (format!("part{part_number}"), part.clone())).collect()
    }

    /// How many inner records bring the schema's text to about its size.
    fn parts(self) -> usize {
        let length = |parts| self.format.body(parts, None)["schema"].as_str().unwrap().len();
        self.kilobytes * 1000 / (length(101) - length(100))
    }
}

impl Display for GeneratedSchema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}, {} kB", self.format, self.kilobytes)
    }
}

impl Format {
    fn body(self, parts: usize, new_field: Option<&str>) -> Value {
        match self {
            Self::Avro => avro_body(avro(parts, new_field)),
            Self::Json => schema_body(json_schema(parts, new_field)),
            Self::Protobuf => protobuf_body(protobuf(parts, new_field)),
        }
    }
}

fn fields() -> impl Iterator<Item = String> {
    (0..10).map(|number| format!("field{number}"))
}

fn avro(parts: usize, new_field: Option<&str>) -> Value {
    let inner: Value = fields().map(|name| json!({"name": name, "type": "string"})).collect();
    let parts = (0..parts).map(|number| {
        let record = json!({"type": "record", "name": format!("Part{number}"), "fields": inner});
        json!({"name": format!("part{number}"), "type": record})
    });
    let added = new_field.map(|name| json!({"name": name, "type": "string", "default": ""}));
    json!({"type": "record", "name": "Whole", "fields": parts.chain(added).collect::<Value>()})
}

fn json_schema(parts: usize, new_field: Option<&str>) -> Value {
    let object = |properties: Value| json!({"type": "object", "properties": properties});
    let text = |name| (name, json!({"type": "string"}));
    let inner = object(fields().map(text).collect());
    let parts = (0..parts).map(|number| (format!("part{number}"), inner.clone()));
    object(parts.chain(new_field.map(str::to_owned).map(text)).collect())
}

fn protobuf(parts: usize, new_field: Option<&str>) -> String {
    let inner = message_body(fields().map(|name| format!("string {name}")));
    let types: Vec<_> = (0..parts).map(|number| format!("message Part{number} {inner}")).collect();
    let parts = (0..parts).map(|number| format!("Part{number} part{number}"));
    let whole = message_body(parts.chain(new_field.map(|name| format!("string {name}"))));
    format!("message Whole {whole} {}", types.join(" "))
}

/// Numbers the fields from 1.
fn message_body(fields: impl Iterator<Item = String>) -> String {
    let numbered: Vec<_> =
        fields.zip(1..).map(|(field, tag)| format!("{field} = {tag};")).collect();
    format!("{{ {} }}", numbered.join(" "))
}
