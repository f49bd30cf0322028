use std::fmt;

use super::{key_pattern::KeyPattern, queues};
use crate::events::{EventType, Reading};

/// What brings one version of a type to one consumer's queue.
#[derive(PartialEq, Eq, Hash)]
pub struct Binding {
    exchange: String,
    key: String,
    queue: String,
}

impl EventType {
    /// The binding that a consumer needs, or `None` if the type has no routing.
    pub(crate) fn binding(&self, reading: &Reading) -> Option<Binding> {
        let routing = self.definition.routing.as_ref()?;
        Some(Binding {
            exchange: routing.exchange.clone(),
            key: KeyPattern::new(routing, &self.name, reading.version).binding_key(),
            queue: queues::consumer_queue(&routing.exchange, reading.consumer),
        })
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the binding {} from {} to {}", self.key, self.exchange, self.queue)
    }
}
