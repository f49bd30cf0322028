use std::cell::Cell;

use eventry_schema::{Budget, Loader};

use super::{Options, last_schema::LastSchema, meter::Meter};
use crate::State;

/// How many unknown types of one request get a suggestion of a near name.
const MAX_HINTS: usize = 100;

/// Gives the verdicts of one request, against one state.
pub struct Validator<'a> {
    pub(super) state: &'a State,
    pub(super) loader: &'a dyn Loader,
    pub(super) options: Options<'a>,
    /// The search for a near name is slow, so a batch of unknown types soon goes without.
    pub(super) hints_left: Cell<usize>,
    pub(super) meter: Meter<'a>,
    pub(super) envelope_schema: LastSchema,
    pub(super) payload_schema: LastSchema,
}

impl<'a> Validator<'a> {
    pub fn new(state: &'a State, loader: &'a dyn Loader, options: Options<'a>) -> Self {
        let (envelope_schema, payload_schema) = Default::default();
        let (hints_left, meter) = (Cell::new(MAX_HINTS), Meter::new(None));
        Self { state, loader, options, hints_left, meter, envelope_schema, payload_schema }
    }

    /// Gives up when the allowance is spent. The verdicts of a validator that has emptied its
    /// allowance are void; any others are those that it would give without one.
    pub fn within(self, allowance: Option<&'a Budget>) -> Self {
        Self { meter: Meter::new(allowance), ..self }
    }
}
