//! Values that pass a schema and look real. A guess comes first, and the search mends a wrong one.

mod builder;
mod overlay;
mod scalars;
mod solve;

use std::rc::Rc;

use serde_json::Value;

pub use self::overlay::overlay;
use self::{
    builder::ExampleBuilder,
    solve::{find_value, passes},
};
pub use self::{
    builder::ExampleFields,
    scalars::{SAMPLE_TIME, SAMPLE_UUID, sample_text},
};
use super::{
    JsonSchema,
    budget::Budget,
    graph::{Graph, Types},
    search::{Constraint, SchemaRef},
};
use crate::pointer::keys_of;

/// Guessing, searching and copying from models each get this many steps.
const MAX_STEPS: usize = 1_000_000;

/// What an example must hold at one JSON Pointer.
pub struct Requirement<'a> {
    /// A JSON Pointer through objects.
    pub at: String,
    pub wanted: RequiredValue<'a>,
}

pub enum RequiredValue<'a> {
    Value(Value),
    Passing(&'a JsonSchema),
}

impl JsonSchema {
    /// The schema's first valid example, or else one that is made up. Returns `None` if none is
    /// found.
    pub fn example(&self, fields: ExampleFields) -> Option<Value> {
        let guess = ExampleBuilder::new(&self.graph, fields, &Budget::new(MAX_STEPS)).root();
        guess.or_else(|| self.example_meeting(&[], &[]))
    }

    /// The nearest guess at a value, for a schema that gives no [`Self::example`]. It need not be
    /// valid.
    pub fn best_guess(&self) -> Option<Value> {
        ExampleBuilder::new(&self.graph, ExampleFields::All, &Budget::new(MAX_STEPS))
            .lenient()
            .root()
    }

    /// A valid value that meets the requirements, with as much of each model in it as can stay.
    /// Later models overwrite earlier ones.
    pub fn example_meeting(
        &self,
        requirements: &[Requirement<'_>],
        models: &[Value],
    ) -> Option<Value> {
        let budget = Budget::new(MAX_STEPS);
        let is_acceptable = |value: &Value| {
            requirements.iter().all(|requirement| requirement.is_met_by(value, &budget))
                && passes(&self.graph, &[Graph::ROOT], value, &budget)
        };
        let mut example = match models.iter().rev().find(|model| is_acceptable(model)) {
            Some(model) => model.clone(),
            None => {
                let constraints = requirements.iter().map(Requirement::constraint);
                let constraints =
                    constraints.chain([Constraint::Pass(SchemaRef::root(&self.graph))]).collect();
                find_value(&self.graph, constraints, &Budget::new(MAX_STEPS))?
            }
        };
        for model in models {
            overlay(&mut example, "", model, &budget, &is_acceptable);
        }
        Some(example)
    }
}

impl<'a> Requirement<'a> {
    /// Puts a value at a pointer. Anything on the way that is not an object is replaced by one.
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
            RequiredValue::Value(wanted) => value == wanted,
            RequiredValue::Passing(schema) => passes(&schema.graph, &[Graph::ROOT], value, budget),
        })
    }

    fn constraint(&self) -> Constraint<'a> {
        let innermost = match &self.wanted {
            RequiredValue::Value(value) => Constraint::Is(Rc::new(value.clone())),
            RequiredValue::Passing(schema) => Constraint::Pass(SchemaRef::root(&schema.graph)),
        };
        Vec::from_iter(keys_of(&self.at)).into_iter().rfold(innermost, |constraint, key| {
            Constraint::all([
                Constraint::OfType(Types::OBJECT),
                Constraint::Member(key.into(), Rc::new(constraint)),
            ])
        })
    }
}
