use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use super::json::rounded_literal;

/// A payload that shows a break. It is kept as JSON text, since the break may lie in a digit that a
/// `Value` would round away.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample(Box<RawValue>);

impl Counterexample {
    pub fn new(json: String) -> Self {
        Self(RawValue::from_string(json).expect("a confirmed payload is JSON"))
    }

    /// `None` if a number in it would be rounded.
    pub fn to_value(&self) -> Option<Value> {
        serde_json::from_str(self.0.get()).ok().filter(|_| rounded_literal(self.0.get()).is_none())
    }
}

impl PartialEq for Counterexample {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
