//! Counts the work of one request.

use std::cell::Cell;

use eventry_schema::{Budget, Payload, Schema, Violation};

const SHARED_STEPS_NOTE: &str = "; earlier events of the batch used steps that its events share, \
    so this one may pass alone or in a smaller batch";

/// Hands out the steps that each event of a request may take.
pub(super) struct Meter<'a> {
    /// The steps for the current event: its envelope, its payload, and the search for its errors. A
    /// batch's events share one reserve, so the work for a batch is proportional to its size too.
    budget: Budget,
    /// A smaller limit on the whole request, past which its caller starts again on another thread.
    allowance: Option<&'a Budget>,
    batch_bytes: Option<usize>,
    event_bytes: Cell<usize>,
    /// The steps that the current event has been given.
    event_steps: Cell<usize>,
    /// What the largest schema so far has added to the reserve.
    schema_steps: Cell<usize>,
}

impl<'a> Meter<'a> {
    pub fn new(allowance: Option<&'a Budget>) -> Self {
        let (event_bytes, event_steps, schema_steps) = Default::default();
        let budget = Budget::for_payload(0);
        Self { budget, allowance, batch_bytes: None, event_bytes, event_steps, schema_steps }
    }

    pub fn start_batch(&mut self, bytes: usize) {
        self.batch_bytes = Some(bytes);
    }

    pub fn start_event(&self, bytes: usize) {
        self.budget.renew_for(bytes, Budget::RESERVE + self.schema_steps.get());
        self.event_bytes.set(bytes);
        self.event_steps.set(self.budget.left());
    }

    /// Checks a payload with the steps of the current event.
    pub fn violations(
        &self,
        schema: &Schema,
        payload: Payload<'_>,
        limit: usize,
    ) -> Vec<Violation> {
        let (subschemas, bytes) = (schema.subschemas(), self.event_bytes.get());
        self.widen_reserve(Budget::steps_for_schema(subschemas, self.batch_bytes.unwrap_or(bytes)));
        let mut found = self.run(|budget| schema.violations_within(payload, limit, budget));
        if let Some(last) = found.last_mut().filter(|last| last.keyword == Violation::BUDGET) {
            let alone =
                Budget::for_payload(bytes).left() + Budget::steps_for_schema(subschemas, bytes);
            if self.batch_bytes.is_some() && self.event_steps.get() < alone {
                last.message += SHARED_STEPS_NOTE;
            }
        }
        found
    }

    fn widen_reserve(&self, schema_steps: usize) {
        let more = schema_steps.saturating_sub(self.schema_steps.get());
        self.budget.grant(more);
        self.schema_steps.set(self.schema_steps.get() + more);
        self.event_steps.set(self.event_steps.get() + more);
    }

    /// Runs a check, which empties the budget that it is given if that is too small.
    fn run<T>(&self, check: impl FnOnce(&Budget) -> T) -> T {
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
