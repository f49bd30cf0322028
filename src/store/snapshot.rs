//! The state in memory, and the marks that say whether it matches the database.

use eventry_core::State;

/// The state as of one commit.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub state: State,
    /// A random value for each commit, which tells it from another with the same sequence number.
    pub token: String,
}

/// The one row of the table `head`, which names the database's latest commit.
#[derive(Debug)]
pub struct Head {
    pub sequence: i64,
    pub token: String,
    /// Whether nodes refuse callers without a key. It can turn true with no change of the sequence.
    pub is_closed: bool,
}

impl Snapshot {
    /// Gives a new token to a state that is about to be committed.
    pub fn new(state: State) -> Self {
        Self { state, token: uuid::Uuid::new_v4().to_string() }
    }

    pub fn is_at(&self, head: &Head) -> bool {
        self.state.sequence == head.sequence
            && self.token == head.token
            && self.state.api_keys.is_registry_closed() >= head.is_closed
    }
}
