//! From a source to its graph, refusing what is no schema or could not be validated safely.

mod draft;
mod ignored;
mod keywords;
mod link;
mod listed;
mod nesting;
mod numbers;
mod resources;
mod syntax;

use std::borrow::Cow;

use serde_json::Value;

use super::{NotJson, graph::Graph, wording::brief};
use crate::{InvalidSchema, Source, Warning, bom, jackson};
use ignored::Ignored;
use keywords::KeywordReader;
use link::{Compile, LinkedGraph, Linker};
use numbers::RoundedNumbers;
pub use numbers::rounded_literal;
pub use resources::{DEFAULT_BASE, join as join_address};
use resources::{Identifiers, Resources};

/// Roughly the bytes of memory that a subschema and its plan take.
const WEIGHT_PER_SUBSCHEMA: usize = 1200;
const WEIGHT_PER_TEXT_BYTE: usize = 4;
const MAX_WARNINGS: usize = 20;

pub struct ParsedGraph {
    pub graph: Graph,
    pub warnings: Vec<Warning>,
    pub weight: usize,
}

pub fn parse(source: &Source, compile: Compile<'_>) -> Result<ParsedGraph, InvalidSchema> {
    let mut texts = vec![standard_json(source.text())];
    let root = read(&texts[0])?;
    let mut imports = Vec::new();
    for import in source.all_imports() {
        let in_import = |error| InvalidSchema(format!("in `{}`: {error}", brief(&import.name)));
        let text = standard_json(import.source.text());
        imports.push((import.name.as_str(), read(&text).map_err(in_import)?));
        texts.push(text);
    }

    let mut rounded = RoundedNumbers::default();
    let documents = [&root].into_iter().chain(imports.iter().map(|(_, document)| document));
    texts.iter().zip(documents).for_each(|(text, document)| rounded.add(text, document));
    let link_with =
        |identifiers| link(Resources::index(&root, &imports, identifiers)?, &rounded, compile);
    // An `$id` changes what the references below it mean, so the draft's own reading comes first.
    let linked =
        link_with(Identifiers::OfTheDraft).or_else(|_| link_with(Identifiers::OfAnyDraft))?;

    let unknown_formats = linked.unknown_formats.iter().take(MAX_WARNINGS);
    let warnings = unknown_formats.map(|name| {
        let message = format!("the format `{}` is unknown, so any value passes it", brief(name));
        Warning::new("unknown_format", message)
    });
    let keywords = linked.ignored.iter().filter_map(Ignored::warning);
    let definitions =
        syntax::faults_in_definitions(&root, MAX_WARNINGS).into_iter().map(ignored::definition);
    let warnings = (root.as_object().and_then(ignored::document).into_iter())
        .chain(keywords.chain(definitions).take(MAX_WARNINGS))
        .chain(warnings);
    let weight = linked.graph.ids().len() * WEIGHT_PER_SUBSCHEMA
        + texts.iter().map(|text| text.len() * WEIGHT_PER_TEXT_BYTE).sum::<usize>()
        + linked.pattern_weight;
    Ok(ParsedGraph { graph: linked.graph, warnings: warnings.collect(), weight })
}

fn link<'a>(
    resources: Resources<'a>,
    rounded: &'a RoundedNumbers,
    compile: Compile<'a>,
) -> Result<LinkedGraph<'a>, InvalidSchema> {
    let mut linker = Linker::new(resources, rounded, compile);
    while let Some((id, used)) = linker.next_unread()? {
        let subschema = KeywordReader::read(&mut linker, used)?;
        linker.define(id, subschema);
    }
    linker.finish()
}

/// The text as standard JSON, line for line: `NaN` and `Infinity` are quoted, as Confluent does.
pub fn standard_json(text: &str) -> Cow<'_, str> {
    let text = bom::strip(text);
    if ["NaN", "Infinity", "INF"].iter().any(|word| text.contains(word)) {
        return jackson::replace_tokens(text, jackson::quote_non_finite);
    }
    text.into()
}

fn read(text: &str) -> Result<Value, InvalidSchema> {
    match serde_json::from_str(text).map_err(|error| not_json(error.into()))? {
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
