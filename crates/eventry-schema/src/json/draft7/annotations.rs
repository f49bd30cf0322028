//! What a subschema says to people.

use serde_json::{Value, json};

use super::literal::is_inert;
use crate::json::graph::{Id, Subschema};

pub fn annotations(schema: &Subschema) -> Value {
    let mut out = json!({});
    let read = |text: &String| serde_json::from_str(text).ok().filter(is_inert);
    let mut examples = &schema.examples[..];
    if let Some(annotations) = &schema.annotations {
        let texts = [
            ("title", &annotations.title),
            ("description", &annotations.description),
            ("format", &annotations.unknown_format),
        ];
        for (keyword, text) in texts {
            text.iter().for_each(|text| out[keyword] = json!(text));
        }
        if let Some((default, others)) = examples.split_last().filter(|_| annotations.has_default) {
            read(default).into_iter().for_each(|default| out["default"] = default);
            examples = others;
        }
    }
    let examples: Vec<_> = examples.iter().filter_map(read).collect();
    if !examples.is_empty() {
        out["examples"] = examples.into();
    }
    if schema.deprecated {
        out["deprecated"] = true.into();
    }
    out
}

/// A subschema's properties, in the order that their author gave them.
pub fn properties_as_written(schema: &Subschema) -> impl Iterator<Item = (&String, &Id)> {
    let order = schema.annotations.iter().flat_map(|annotations| &annotations.property_order);
    order.filter_map(|at| schema.properties.get_index(*at))
}
