//! One try at a validation, with limits that suit the thread that it runs on.

use std::{cell::Cell, sync::Arc};

use eventry_schema::{Budget, InvalidSchema, Loader, Schema, Source};

use super::caches::Caches;

/// About a millisecond of validating.
const QUICK_STEPS: usize = 100_000;

/// How much an attempt may do. Each gives the same verdict as the next, or none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// A few steps, with schemas that are compiled already.
    Inline,
    /// A few steps, after compiling what they need.
    Compiling,
    Full,
}

/// Gives a validator its schemas and its allowance.
pub struct Attempt<'c> {
    caches: &'c Caches,
    effort: Effort,
    allowance: Budget,
    lacked_schema: Cell<bool>,
}

impl<'c> Attempt<'c> {
    /// The work's result, or else the effort that it takes.
    pub(super) fn make<T>(
        caches: &'c Caches,
        effort: Effort,
        work: impl FnOnce(&Self) -> T,
    ) -> Result<T, Effort> {
        let (allowance, lacked_schema) = (Budget::new(QUICK_STEPS), Cell::new(false));
        let attempt = Self { caches, effort, allowance, lacked_schema };
        let result = work(&attempt);
        if attempt.allowance.left() == 0 {
            Err(Effort::Full)
        } else if attempt.lacked_schema.get() {
            Err(Effort::Compiling)
        } else {
            Ok(result)
        }
    }

    pub fn allowance(&self) -> Option<&Budget> {
        (self.effort != Effort::Full).then_some(&self.allowance)
    }
}

impl Loader for Attempt<'_> {
    fn load(&self, source: &Source) -> Result<Arc<Schema>, InvalidSchema> {
        match self.caches.schemas.get(source) {
            Some(schema) => Ok(schema),
            None if self.effort == Effort::Inline => {
                self.lacked_schema.set(true);
                Err(InvalidSchema("the schema is not compiled yet".to_owned()))
            }
            None => self.caches.schemas.keep(source),
        }
    }
}
