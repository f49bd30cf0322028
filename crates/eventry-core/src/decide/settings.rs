//! What a decision depends on besides the state and the thing that is written.

use crate::Limit;

/// The operator's choices that decisions depend on.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How far away a newly announced sunset must be.
    pub deprecation_notice_days: Limit<u16>,
}

impl Settings {
    pub const DEFAULT: Self = Self { deprecation_notice_days: Limit::fixed(90) };
}

/// Whether an admin overrides the rules that can be overridden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    No,
    Yes,
}

impl From<bool> for Force {
    fn from(force: bool) -> Self {
        if force { Self::Yes } else { Self::No }
    }
}
