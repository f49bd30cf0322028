//! What the parts of one comparison share.

use super::diagnosis::{self, DiagnosisBudget};
use crate::{
    Direction, Finding, Level, Policy, Rule, Schema,
    json::{JsonSchema, budget::Budget},
};

/// A new schema, the latest one before it, and the rule that the new one is held to.
pub struct Checker<'a> {
    pub new: &'a JsonSchema,
    pub latest: &'a JsonSchema,
    pub rule: Rule,
    pub level: Level,
    pub policy: Policy,
    pub budget: Budget,
}

impl Checker<'_> {
    pub fn against_latest(&self) -> Vec<Finding> {
        self.directions()
            .flat_map(|direction| self.findings(direction, self.new, self.latest))
            .collect()
    }

    fn findings(
        &self,
        direction: Direction,
        later: &JsonSchema,
        earlier: &JsonSchema,
    ) -> Vec<Finding> {
        match direction.claim(later, earlier, self.policy).prove(&self.budget) {
            Ok(()) => Vec::new(),
            Err(failed) => {
                diagnosis::findings(&failed, direction, usize::MAX, &DiagnosisBudget::new())
            }
        }
    }

    pub fn directions(&self) -> impl Iterator<Item = Direction> + use<> {
        self.level.directions().iter().copied()
    }
}

pub fn json_schema(schema: &Schema) -> &JsonSchema {
    let Schema::Json(schema) = schema else { unreachable!("the formats were compared first") };
    schema
}
