//! Holding a bundle's examples to the state that it would leave.

use eventry_schema::{Loader, json::Document};

use super::{Cause, Item, ItemKind, Obstacle, Plan};
use crate::{
    State,
    decide::{Bundle, BundledExample},
    validate::{Options, Validator},
};

const MAX_ERRORS_PER_EXAMPLE: usize = 20;

impl Plan {
    /// Adds a problem for each fault in an example. It does nothing if the plan has a problem
    /// already, since the examples would then be held to schemas that are not theirs.
    pub fn check_examples(&mut self, bundle: &Bundle, after: &State, loader: &dyn Loader) {
        if self.problems.is_empty() {
            let problems =
                bundle.examples.iter().flat_map(|example| faults_of(example, after, loader));
            self.problems.extend(problems);
        }
    }
}

fn faults_of(example: &BundledExample, state: &State, loader: &dyn Loader) -> Vec<Obstacle> {
    let name = &example.event_type;
    let item = Item { kind: ItemKind::Example, name: name.clone(), file: example.file.clone() };
    let fault = |message: String| Obstacle::new(&item, Cause::InvalidExample, message);
    let event = match Document::parse(example.event.as_bytes()) {
        Ok(event) => event,
        Err(cause) => return vec![fault(format!("it is not JSON: {cause}"))],
    };
    let verdict = state.catalog.require_type(name).and_then(|event_type| {
        let envelope = Some(&**state.catalog.require_envelope(&event_type.definition.envelope)?);
        let max_errors = MAX_ERRORS_PER_EXAMPLE;
        let options =
            Options { envelope, strict: false, normalize: None, message: None, max_errors };
        Validator::new(state, loader, options).event(event.root())
    });
    match verdict {
        Err(refusal) => vec![Obstacle::new(&item, Cause::Invalid, refusal)],
        Ok(verdict) => match verdict.r#type {
            Some(other) if **other != **name => {
                vec![fault(format!("it is an event of {other}, and not of {name}"))]
            }
            _ => (verdict.errors.into_iter())
                .map(|error| Obstacle { path: Some(error.path), ..fault(error.message) })
                .collect(),
        },
    }
}
