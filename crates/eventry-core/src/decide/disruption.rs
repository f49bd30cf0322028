//! What a write would break for producers or consumers, which only force lets through.

use std::collections::BTreeSet;

use eventry_schema::Finding;

use super::Force;
use crate::Refusal;

/// The ways in which a write would stop events that pass today.
#[derive(Default)]
pub(super) struct Disruption {
    causes: Vec<String>,
    remedies: BTreeSet<Remedy>,
    consumers: BTreeSet<String>,
    pub findings: Vec<Finding>,
}

/// How to make a disruptive change safely.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remedy {
    AwaitSunset,
    StateVersions,
    DropConsumers,
    BindFirst,
}

impl Remedy {
    fn advice(self) -> &'static str {
        match self {
            Self::AwaitSunset => "Deprecate it and wait for the sunset.",
            Self::StateVersions => {
                "Say in consumerVersions which version of the new range each consumer reads, or \
                 take it out of consumers."
            }
            Self::DropConsumers => "Take each consumer out of consumers once it has let go.",
            Self::BindFirst => {
                "The safe order is: first bind each consumer's queue to the new key as well, or on \
                 a new exchange have it read a queue there too; then force this change and import \
                 RabbitMQ's definitions; and remove the old bindings once no producer uses them."
            }
        }
    }
}

impl Disruption {
    pub fn add<'a>(
        &mut self,
        cause: String,
        remedy: Remedy,
        consumers: impl IntoIterator<Item = &'a String>,
    ) {
        self.causes.push(cause);
        self.remedies.insert(remedy);
        self.consumers.extend(consumers.into_iter().cloned());
    }

    /// Refuses the write unless it is harmless or forced. Says whether force was needed.
    pub fn require_force(self, force: Force) -> Result<bool, Refusal> {
        if self.causes.is_empty() || force == Force::Yes {
            return Ok(!self.causes.is_empty());
        }
        Err(Refusal::StopsEvents {
            what: self.causes.join("; "),
            advice: Vec::from_iter(self.remedies.into_iter().map(Remedy::advice)).join(" "),
            consumers: self.consumers.into_iter().collect(),
            findings: self.findings,
        })
    }
}
