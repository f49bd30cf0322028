//! Counts the work of one request.

use crate::schema::Budget;

pub(super) struct Meter<'a> {
    /// For the event in hand: its envelope, its payload, and the search for its errors. The events
    /// of a batch share one reserve, so the work for a batch is in step with its size too.
    budget: Budget,
    /// A smaller limit on the whole request, past which its caller starts again on another thread.
    allowance: Option<&'a Budget>,
}

impl<'a> Meter<'a> {
    pub fn new(allowance: Option<&'a Budget>) -> Self {
        Self { budget: Budget::for_payload(0), allowance }
    }

    pub fn start_event(&self, bytes: usize) {
        self.budget.renew_for(bytes);
    }

    /// Runs a check, which empties the budget that it is given if that is too small.
    pub fn run<T>(&self, check: impl FnOnce(&Budget) -> T) -> T {
        let Some(allowance) = self.allowance else { return check(&self.budget) };
        let before = self.budget.left();
        let result = self.budget.share(allowance.left(), || check(&self.budget));
        allowance.drain(before - self.budget.left());
        result
    }

    /// Whether the allowance has room for work that is bounded, and so costs the event nothing.
    pub fn allows(&self, steps: usize) -> bool {
        self.allowance.is_none_or(|allowance| {
            allowance.drain(steps);
            allowance.left() > 0
        })
    }
}
