//! One try at a validation, with limits that suit the thread that it runs on.

use std::{cell::Cell, sync::Arc};

use eventry_schema::{Budget, InvalidSchema, Loader, Schema, Source};

use super::caches::Caches;

/// The steps of a quick attempt, which are about a millisecond of validating.
const QUICK_STEPS: usize = 100_000;

/// How much an attempt may do. A stage gives the verdict that a later one would, or none at all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// A few steps, with schemas that are compiled already.
    Inline,
    /// A few steps, after compiling what they need.
    Compiling,
    /// All the steps that the payload is entitled to.
    Full,
}

/// Gives a validator its schemas and its allowance.
pub struct Attempt<'c> {
    caches: &'c Caches,
    stage: Stage,
    allowance: Budget,
    lacked_schema: Cell<bool>,
}

impl<'c> Attempt<'c> {
    /// Runs the work, and gives its result or else the stage at which to try again.
    pub(super) fn make<T>(
        caches: &'c Caches,
        stage: Stage,
        work: impl FnOnce(&Self) -> T,
    ) -> Result<T, Stage> {
        let (allowance, lacked_schema) = (Budget::new(QUICK_STEPS), Cell::new(false));
        let attempt = Self { caches, stage, allowance, lacked_schema };
        let result = work(&attempt);
        if attempt.allowance.left() == 0 {
            Err(Stage::Full)
        } else if attempt.lacked_schema.get() {
            Err(Stage::Compiling)
        } else {
            Ok(result)
        }
    }

    pub fn allowance(&self) -> Option<&Budget> {
        (self.stage != Stage::Full).then_some(&self.allowance)
    }
}

impl Loader for Attempt<'_> {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        match self.caches.schemas.get(source) {
            Some(schema) => Ok(schema),
            None if self.stage == Stage::Inline => {
                self.lacked_schema.set(true);
                Err(InvalidSchema("the schema is not compiled yet".to_owned()))
            }
            None => self.caches.schemas.keep(source),
        }
    }
}
