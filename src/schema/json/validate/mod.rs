//! Says what is wrong with a payload.
//!
//! The library gives the verdict. Its errors cannot be cut short, so a payload with a million of
//! them would hold a million in memory; the reasons come from a walk over the graph that can stop.

mod explain;
mod fault;
mod judge;
mod message;
mod undeclared;

pub use explain::{Reason, explain, reasons};
pub use judge::Judge;
pub use undeclared::undeclared;

use crate::schema::Violation;

/// The steps for explaining one payload: several times what the largest takes on a plain schema.
const MAX_STEPS: usize = 20_000_000;

/// A violation by the payload as a whole.
pub fn at_root(keyword: &str, message: &str) -> Violation {
    Violation { path: String::new(), keyword: keyword.to_owned(), message: message.to_owned() }
}
