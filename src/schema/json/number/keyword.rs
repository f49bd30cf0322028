//! The keyword through which the library's validator asks about numbers.
//!
//! It is a keyword of our own, since to replace `type`, `const` or `enum` would turn off the
//! library's shortcut through tagged unions. Only a graph writes it, so no user's schema has it.

use std::sync::Arc;

use jsonschema::{
    Keyword, Retrieve, ValidationError, ValidationOptions,
    json::{JsonText, Node as _},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Limit, are_unique, equals, is_integer};
use crate::schema::json::document::Node;

const NAME: &str = "exactly";

type Options<'i> = ValidationOptions<'i, Arc<dyn Retrieve>, JsonText>;

/// A demand that the library would decide on rounded numbers.
#[derive(Serialize, Deserialize)]
pub enum Test {
    NoFraction,
    Limit(Limit),
    Among(Vec<Value>),
    UniqueItems,
}

impl Test {
    /// Adds it to a schema object that is meant for the library.
    pub fn add_to(&self, schema: &mut Value) {
        match &mut schema[NAME] {
            Value::Array(tests) => tests.push(json!(self)),
            absent => *absent = json!([self]),
        }
    }

    fn holds(&self, value: Node<'_>) -> bool {
        match self {
            Self::NoFraction => is_integer(&value) || !value.is_number(),
            Self::Limit(limit) => limit.admits(value),
            Self::Among(listed) => listed.iter().any(|listed| equals(&value, listed)),
            Self::UniqueItems => are_unique(value),
        }
    }
}

pub fn with_exact_keyword(options: Options<'_>) -> Options<'_> {
    options.with_keyword(NAME, |_, tests, _| match Vec::deserialize(tests) {
        Ok(tests) => Ok(Box::new(Tests(tests))),
        Err(error) => Err(ValidationError::custom(error.to_string())),
    })
}

struct Tests(Vec<Test>);

impl<'i> Keyword<'i, JsonText> for Tests {
    fn validate(&self, value: Node<'i>) -> Result<(), ValidationError<'i>> {
        self.is_valid(value).then_some(()).ok_or_else(|| ValidationError::custom(NAME))
    }

    fn is_valid(&self, value: Node<'i>) -> bool {
        self.0.iter().all(|test| test.holds(value))
    }
}
