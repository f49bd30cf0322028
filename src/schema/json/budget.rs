use std::cell::Cell;

/// A bound on work. It counts steps and not time, so every machine reaches the same verdict.
pub struct Budget(Cell<usize>);

/// The work would take more steps than are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exhausted;

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    /// Takes the steps, or none if there are too few: cheaper work may still go ahead.
    pub fn spend(&self, steps: usize) -> Result<(), Exhausted> {
        self.0.set(self.left().checked_sub(steps).ok_or(Exhausted)?);
        Ok(())
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }
}
