//! The steps of a proof that a reader accepts all that a writer sends, cheapest first.

use std::{cell::OnceCell, collections::HashSet};

use super::{
    canonical::Form,
    closed::{self, Detail},
    evident,
};
use crate::schema::{
    Policy,
    json::{
        budget::{Budget, Exhausted},
        graph::{Graph, Id},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Found,
    NotFound,
    /// Some step was left out for its cost, so a proof may exist.
    OverBudget,
}

/// A schema in a comparison, which may take part in many proofs.
pub struct Side<'g> {
    pub graph: &'g Graph,
    as_written: OnceCell<Result<Form, Exhausted>>,
}

impl<'g> Side<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self { graph, as_written: OnceCell::new() }
    }

    fn as_written(&self, budget: &Budget) -> Result<&Form, Exhausted> {
        let form = self.as_written.get_or_init(|| {
            budget.spend(self.graph.ids().len())?;
            Form::of(&self.graph.to_json(), budget)
        });
        form.as_ref().map_err(|exhausted| *exhausted)
    }
}

pub fn reads(reader: &Side<'_>, writer: &Side<'_>, policy: Policy, budget: &Budget) -> Proof {
    reads_without(reader, writer, policy, &HashSet::new(), budget)
}

/// The same for a writer that, under [`Policy::Lenient`], never sends the fields that have one of
/// the `unsent` subschemas.
pub fn reads_without(
    reader: &Side<'_>,
    writer: &Side<'_>,
    policy: Policy,
    unsent: &HashSet<Id>,
    budget: &Budget,
) -> Proof {
    let evident = || evident::reads(reader.graph, writer.graph, policy, unsent, budget);
    let as_written = || reader.as_written(budget)?.covers(writer.as_written(budget)?, budget);
    let closed = |detail| {
        if policy == Policy::Strict {
            return Ok(false);
        }
        let reader = reader.as_written(budget)?;
        let Some(closed) = closed::close(writer.graph, detail, unsent, budget)? else {
            return Ok(false);
        };
        let closed = Form::of(&closed, budget)?;
        // A writer that closing leaves with nothing to send would pass any reader.
        Ok(!closed.is_empty() && reader.covers(&closed, budget)?)
    };
    let steps: [&dyn Fn() -> Result<bool, Exhausted>; 4] =
        [&evident, &as_written, &|| closed(Detail::Merged), &|| closed(Detail::ByCase)];

    let mut outcome = Proof::NotFound;
    for step in steps {
        match step() {
            Ok(true) => return Proof::Found,
            Ok(false) => {}
            Err(Exhausted) => outcome = Proof::OverBudget,
        }
    }
    outcome
}
