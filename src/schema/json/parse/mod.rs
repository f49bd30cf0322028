//! From a source to its graph, refusing what is no schema or could not be validated safely.

mod draft;
mod ignored;
mod keywords;
mod link;
mod numbers;
mod resources;
mod shape;

use serde_json::Value;

use super::{NotJson, graph::Graph, wording::brief};
use crate::schema::{InvalidSchema, Source, Warning, bom};
use link::{Compile, Linker};
use numbers::RoundedNumbers;
pub use numbers::{rounded_integer, rounded_literal};
use resources::Resources;
pub use resources::{DEFAULT_BASE, join as join_address};

/// An estimate, for the graph and its plans together.
const WEIGHT_PER_SUBSCHEMA: usize = 1200;
const WEIGHT_PER_TEXT_BYTE: usize = 4;
const MAX_WARNINGS: usize = 20;

pub struct Parsed {
    pub graph: Graph,
    pub warnings: Vec<Warning>,
    pub weight: usize,
}

pub fn parse(source: &Source, compile: Compile) -> Result<Parsed, InvalidSchema> {
    let mut texts = vec![&**source.text()];
    let root = read(source.text())?;
    let mut imports = Vec::new();
    for import in source.all_imports() {
        let in_import = |error| InvalidSchema(format!("in `{}`: {error}", brief(&import.name)));
        imports.push((import.name.as_str(), read(import.source.text()).map_err(in_import)?));
        texts.push(import.source.text());
    }

    let mut rounded = RoundedNumbers::default();
    let documents = [&root].into_iter().chain(imports.iter().map(|(_, document)| document));
    texts.iter().zip(documents).for_each(|(text, document)| rounded.add(text, document));
    let linked = Linker::link(Resources::index(&root, &imports)?, rounded, compile)?;

    let unknown_formats = linked.unknown_formats.iter().take(MAX_WARNINGS);
    let warnings = unknown_formats.map(|name| {
        let message = format!("the format `{}` is unknown, so any value passes it", brief(name));
        Warning::new("unknown_format", message)
    });
    let warnings = (root.as_object().and_then(ignored::document).into_iter())
        .chain(
            linked
                .ignored_keywords
                .iter()
                .filter_map(|name| ignored::keyword(name))
                .take(MAX_WARNINGS),
        )
        .chain(warnings);
    let weight = linked.graph.ids().len() * WEIGHT_PER_SUBSCHEMA
        + texts.iter().map(|text| text.len() * WEIGHT_PER_TEXT_BYTE).sum::<usize>()
        + linked.pattern_weight;
    Ok(Parsed { graph: linked.graph, warnings: warnings.collect(), weight })
}

fn read(text: &str) -> Result<Value, InvalidSchema> {
    match serde_json::from_str(bom::strip(text)).map_err(|error| not_json(error.into()))? {
        schema @ (Value::Object(_) | Value::Bool(_)) => Ok(schema),
        _ => Err(not_a_schema()),
    }
}

pub fn not_json(cause: NotJson) -> InvalidSchema {
    InvalidSchema(format!("the schema is not JSON: {cause}"))
}

pub fn not_a_schema() -> InvalidSchema {
    InvalidSchema("a JSON Schema must be an object or a boolean".to_owned())
}
