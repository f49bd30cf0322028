//! Asks the validator whether a value passes, and the search for one that does.

use serde_json::Value;

use crate::json::{
    Document,
    budget::Budget,
    graph::{Graph, Id},
    rounded_literal,
    search::{Constraint, Found, Goal, Search},
    validate::Judge,
};

/// Whether a value passes all the subschemas. The answer is no if the steps run out.
pub fn passes(graph: &Graph, ids: &[Id], value: &Value, budget: &Budget) -> bool {
    if budget.left() == 0 {
        return false;
    }
    let text = value.to_string();
    budget.drain(1 + text.len() / 16);
    Document::parse(text.as_bytes()).is_ok_and(|document| {
        let judge = Judge::new(graph, budget);
        ids.iter().all(|id| judge.holds(*id, document.root()) == Ok(true))
    })
}

/// A value that meets the constraints, if the search finds one that a `Value` holds exactly.
pub fn find_value(
    graph: &Graph,
    constraints: Vec<Constraint<'_>>,
    budget: &Budget,
) -> Option<Value> {
    match Search::new(graph, budget).find(Goal { constraints, ..Goal::default() }) {
        Ok(Found::Value(text)) if rounded_literal(&text).is_none() => {
            serde_json::from_str(&text).ok()
        }
        _ => None,
    }
}
