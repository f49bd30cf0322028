//! The library's reasoning about schemas. Its API is experimental, and no other file names it.

use jsonschema::canonical::{self, CanonicalKind, CanonicalSchema, Containment};
use serde_json::Value;

use crate::schema::json::{
    budget::{Budget, Exhausted},
    options,
};

// The library has no deadline, so its work is paid for beforehand, at rates that were measured.
const STEPS_PER_CALL: usize = 100;
const STEPS_PER_VALUE: usize = 4;
const STEPS_PER_BRANCH_PAIR: usize = 2;
const STEPS_PER_CUBED_CHOICE: usize = 150;

/// A schema as a set of values.
pub struct Form {
    /// `None` if the library cannot model the schema.
    set: Option<CanonicalSchema>,
    cost: usize,
}

impl Form {
    pub fn of(schema: &Value, budget: &Budget) -> Result<Self, Exhausted> {
        let cost = STEPS_PER_CALL.saturating_add(cost(schema));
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

fn cost(value: &Value) -> usize {
    let branches = |keyword| value.get(keyword).and_then(Value::as_array).map_or(0, Vec::len);
    let pairs = (branches("anyOf") + branches("oneOf")).pow(2);
    let own = STEPS_PER_VALUE
        + pairs * STEPS_PER_BRANCH_PAIR
        + choices(value).saturating_pow(3).saturating_mul(STEPS_PER_CUBED_CHOICE);
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    members.chain(value.as_array().into_iter().flatten()).map(cost).fold(own, usize::saturating_add)
}

/// How many independent choices a schema makes about one value: their outcomes multiply.
fn choices(schema: &Value) -> usize {
    let own = ["if", "anyOf", "oneOf"].iter().filter(|it| schema.get(it).is_some()).count();
    let dependents = schema["dependentRequired"].as_object().map_or(0, |keys| keys.len());
    own + dependents + schema["allOf"].as_array().into_iter().flatten().map(choices).sum::<usize>()
}
