use std::cell::Cell;

/// A bound on work. It counts steps and not time, so every machine reaches the same verdict.
pub struct Budget(Cell<usize>);

/// The work would take more steps than are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

impl Budget {
    /// The steps that validation gets besides the share for a payload's size. They take some tens
    /// of milliseconds.
    pub const RESERVE: usize = 2_000_000;
    /// The steps that each byte of a payload adds. An ordinary payload needs less than one a byte.
    const STEPS_PER_BYTE: usize = 32;
    /// A large schema can raise the steps of a request to those of a request of this size, and no
    /// further.
    const LARGE_REQUEST_BYTES: usize = 500_000;

    /// The steps that a schema adds to the reserve of a request: one for each subschema and byte,
    /// since a wide union may try each branch on each value. The cap is set by
    /// `LARGE_REQUEST_BYTES`.
    pub fn steps_for_schema(subschemas: usize, bytes: usize) -> usize {
        let cap = Self::steps_for(Self::LARGE_REQUEST_BYTES.saturating_sub(bytes));
        subschemas.saturating_mul(bytes).min(cap)
    }

    /// The steps that a payload of this size adds to the budget for validating it.
    pub fn steps_for(bytes: usize) -> usize {
        bytes * Self::STEPS_PER_BYTE
    }

    /// The budget for validating one payload by itself.
    pub fn for_payload(bytes: usize) -> Self {
        Self::new(Self::RESERVE + Self::steps_for(bytes))
    }

    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    /// Takes the steps. If too few are left it takes none, so that cheaper work may still go ahead.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        self.0.set(self.left().checked_sub(steps).ok_or(Exhausted)?);
        Ok(())
    }

    /// Takes the steps, or all that are left. It is for work that stops when [`Self::left`] is
    /// zero.
    pub fn drain(&self, steps: usize) {
        self.0.set(self.left().saturating_sub(steps));
    }

    /// Runs work that may use only a share of the steps, so that some are left for what follows.
    pub fn share<T>(&self, steps: usize, work: impl FnOnce() -> T) -> T {
        let reserved = self.left().saturating_sub(steps);
        self.0.set(self.left() - reserved);
        let result = work();
        self.0.set(self.left() + reserved);
        result
    }

    /// Runs work that counts in smaller steps: `ratio` of its steps cost one step of this budget.
    pub fn in_smaller_steps<T>(&self, ratio: usize, work: impl FnOnce(&Self) -> T) -> T {
        let fine = Self::new(self.left() * ratio);
        let result = work(&fine);
        self.0.set(fine.left() / ratio);
        result
    }

    /// Runs work that counts in larger steps: each of its steps costs `ratio` steps of this budget.
    pub fn in_larger_steps<T>(&self, ratio: usize, work: impl FnOnce(&Self) -> T) -> T {
        let coarse = Self::new(self.left() / ratio);
        let result = work(&coarse);
        self.0.set(coarse.left() * ratio + self.left() % ratio);
        result
    }

    /// Starts on the next payload of a batch. That gets the steps for its size, and what is left of
    /// the reserve.
    pub fn renew_for(&self, bytes: usize, reserve: usize) {
        self.0.set(self.left().min(reserve) + Self::steps_for(bytes));
    }

    /// Adds steps to the budget.
    pub fn grant(&self, steps: usize) {
        self.0.set(self.left() + steps);
    }

    #[inline]
    pub fn left(&self) -> usize {
        self.0.get()
    }
}
