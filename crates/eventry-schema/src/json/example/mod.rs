//! Values that pass a schema and look real. A guess comes first, and the search mends a wrong one.

mod draft;
mod graft;
mod scalars;

use std::rc::Rc;

use serde_json::Value;

use self::draft::Drafter;
pub use self::graft::graft;
pub use self::{
    draft::Extent,
    scalars::{SAMPLE_TIME, SAMPLE_UUID, sample_text},
};
use super::{
    Document, JsonSchema,
    budget::Budget,
    graph::{Graph, Id, Types},
    rounded_literal,
    search::{Found, Goal, Need, Search, Sub},
    validate::Judge,
};
use crate::pointer::keys_of;

/// For each of guessing, searching and dressing.
const MAX_STEPS: usize = 1_000_000;

/// What must stand at a place in an example.
pub struct Demand<'a> {
    /// A JSON Pointer through objects.
    pub at: String,
    pub wanted: Wanted<'a>,
}

pub enum Wanted<'a> {
    Value(Value),
    Passing(&'a JsonSchema),
}

impl JsonSchema {
    /// Its own first valid example, or else one that is made up. `None` if none is found.
    pub fn example(&self, extent: Extent) -> Option<Value> {
        let guess = Drafter::new(&self.graph, extent, &Budget::new(MAX_STEPS)).root();
        guess.or_else(|| self.example_meeting(&[], &[]))
    }

    /// The nearest guess where there is no example. It need not be valid.
    pub fn draft(&self) -> Option<Value> {
        Drafter::new(&self.graph, Extent::Full, &Budget::new(MAX_STEPS)).lenient().root()
    }

    /// A valid value that meets the demands, with as much of each model in it as can stay. Later
    /// models overwrite earlier ones.
    pub fn example_meeting(&self, demands: &[Demand<'_>], models: &[Value]) -> Option<Value> {
        let budget = Budget::new(MAX_STEPS);
        let is_acceptable = |value: &Value| {
            demands.iter().all(|demand| demand.is_met_by(value, &budget))
                && passes(&self.graph, &[Graph::ROOT], value, &budget)
        };
        let mut example = match models.iter().rev().find(|model| is_acceptable(model)) {
            Some(model) => model.clone(),
            None => {
                let needs = demands.iter().map(Demand::need);
                let needs = needs.chain([Need::Pass(Sub::root(&self.graph))]).collect();
                found(&self.graph, needs, &Budget::new(MAX_STEPS))?
            }
        };
        for model in models {
            graft(&mut example, "", model, &budget, &is_acceptable);
        }
        Some(example)
    }
}

impl<'a> Demand<'a> {
    /// Puts a value at a pointer, in place of anything but objects that is in the way.
    pub fn put(document: &mut Value, at: &str, value: Value) {
        *keys_of(at).fold(document, |parent, key| {
            if !parent.is_object() {
                *parent = Value::Null;
            }
            &mut parent[key]
        }) = value;
    }

    fn is_met_by(&self, document: &Value, budget: &Budget) -> bool {
        document.pointer(&self.at).is_some_and(|value| match &self.wanted {
            Wanted::Value(wanted) => value == wanted,
            Wanted::Passing(schema) => passes(&schema.graph, &[Graph::ROOT], value, budget),
        })
    }

    fn need(&self) -> Need<'a> {
        let innermost = match &self.wanted {
            Wanted::Value(value) => Need::Is(Rc::new(value.clone())),
            Wanted::Passing(schema) => Need::Pass(Sub::root(&schema.graph)),
        };
        Vec::from_iter(keys_of(&self.at)).into_iter().rfold(innermost, |need, key| {
            Need::all([Need::OfType(Types::OBJECT), Need::Member(key.into(), Rc::new(need))])
        })
    }
}

/// False also if the budget does not suffice to tell.
fn passes(graph: &Graph, ids: &[Id], value: &Value, budget: &Budget) -> bool {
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

fn found(graph: &Graph, needs: Vec<Need<'_>>, budget: &Budget) -> Option<Value> {
    match Search::new(graph, budget).find(Goal { needs, ..Goal::default() }) {
        Ok(Found::Value(text)) if rounded_literal(&text).is_none() => {
            serde_json::from_str(&text).ok()
        }
        _ => None,
    }
}
