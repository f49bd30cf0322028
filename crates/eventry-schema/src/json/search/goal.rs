//! What the search is asked, and what it answers.

use std::rc::Rc;

use super::Constraint;
use crate::json::{budget::Exhausted, declared::Position};

/// A witness must be small enough to send as an event.
pub const MAX_VALUE_BYTES: usize = 2 << 20;

/// A value to be found.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Goal<'g> {
    /// Where the writer sends the value, which may hold only the fields declared there. An empty
    /// position asks nothing.
    pub position: Position,
    pub constraints: Vec<Constraint<'g>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    /// A value that meets the goal, as JSON text.
    Value(Rc<str>),
    /// There is provably no such value.
    Nothing,
    /// No value was found, but there may be one.
    Unknown,
}

pub type SearchResult = Result<Found, Exhausted>;

impl Found {
    pub(super) fn value(text: impl Into<Rc<str>>) -> Self {
        let text = text.into();
        if text.len() <= MAX_VALUE_BYTES { Self::Value(text) } else { Self::Unknown }
    }

    /// The first value that any of the alternatives gives.
    pub(super) fn any<T>(
        alternatives: impl IntoIterator<Item = T>,
        mut search: impl FnMut(T) -> SearchResult,
    ) -> SearchResult {
        let mut so_far = Self::Nothing;
        for alternative in alternatives {
            match search(alternative)? {
                Self::Nothing => {}
                Self::Unknown => so_far = Self::Unknown,
                value => return Ok(value),
            }
        }
        Ok(so_far)
    }
}
