//! The library's reasoning about schemas. Its API is experimental, and no other file names it.

use jsonschema::canonical::{self, CanonicalKind, CanonicalSchema, Containment};
use serde_json::Value;

use super::cost;
use crate::schema::json::{
    budget::{Budget, Exhausted},
    options,
};

/// A schema as a set of values.
pub struct Form {
    /// `None` if the library cannot model the schema.
    set: Option<CanonicalSchema>,
    cost: usize,
}

impl Form {
    pub fn of(schema: &Value, budget: &Budget) -> Result<Self, Exhausted> {
        let cost = cost::estimate(schema)?;
        budget.spend(cost)?;
        let set = canonical::options()
            .offline()
            .with_draft(options::DRAFT)
            .should_validate_formats(options::ASSERT_FORMATS)
            .with_pattern_options(options::patterns())
            .canonicalize(schema);
        Ok(Self { set: set.ok(), cost })
    }

    /// Whether it provably holds every value of the other.
    pub fn covers(&self, other: &Self, budget: &Budget) -> Result<bool, Exhausted> {
        let (Some(ours), Some(theirs)) = (&self.set, &other.set) else { return Ok(false) };
        budget.spend(self.cost.max(other.cost))?;
        Ok(matches!(ours.covers(theirs), Ok(Containment::Yes)))
    }

    /// Whether it provably holds no value.
    pub fn is_empty(&self) -> bool {
        self.set.as_ref().is_some_and(|set| set.kind() == CanonicalKind::False)
    }
}
