//! Which subschemas accept more in draft 7 than they should.

use super::unevaluated::Evaluators;
use crate::json::{
    graph::{Graph, Id, Keyword},
    pattern::is_portable,
};

/// What draft 7 cannot say in full of one subschema's own keywords.
pub fn lost_keywords(graph: &Graph, id: Id) -> Vec<&'static str> {
    let schema = &graph[id];
    let varies = || !Evaluators::of(graph, id).is_some_and(|all| all.are_fixed());
    let pattern = schema.assertion(Keyword::Pattern).and_then(|pattern| pattern.value.as_str());
    let mut key_patterns = schema.pattern_properties.iter().map(|(pattern, _)| pattern.text());
    let keywords = [
        ("pattern", !pattern.is_none_or(is_portable)),
        ("patternProperties", !key_patterns.all(is_portable)),
        ("minContains", schema.contains.is_some_and(|contains| contains.min > 1)),
        ("maxContains", schema.contains.is_some_and(|contains| contains.max.is_some())),
        ("unevaluatedProperties", schema.unevaluated_properties.is_some() && varies()),
        ("unevaluatedItems", schema.unevaluated_items.is_some() && varies()),
    ];
    keywords.into_iter().filter_map(|(keyword, is_lost)| is_lost.then_some(keyword)).collect()
}

/// For each subschema, whether it or one that it uses loses a keyword. `users` lists who uses each.
pub fn loosened(graph: &Graph, users: &[Vec<Id>]) -> Vec<bool> {
    let mut is_loose = vec![false; users.len()];
    let mut found: Vec<_> =
        graph.ids().filter(|id| !lost_keywords(graph, *id).is_empty()).collect();
    while let Some(id) = found.pop() {
        if !std::mem::replace(&mut is_loose[id.0], true) {
            found.extend(&users[id.0]);
        }
    }
    is_loose
}
