use std::sync::Arc;

use super::{Force, Transaction};
use crate::{
    catalog::{Envelope, EventType, Refusal},
    registry::{Registration, Requested},
};

/// A whole catalog, to be loaded in one transaction.
#[derive(Debug, Default)]
pub struct Seed {
    pub envelopes: Vec<Arc<Envelope>>,
    pub event_types: Vec<EventType>,
    pub schemas: Vec<SeedSchema>,
}

#[derive(Debug)]
pub struct SeedSchema {
    /// Where it came from, for the message if it is refused.
    pub origin: String,
    pub subject: Requested,
    pub registration: Registration,
}

impl Transaction<'_> {
    /// Loads the seed if the registry has never been written to, and says whether it did.
    pub fn load_seed(&mut self, seed: &Seed) -> Result<bool, Refusal> {
        if self.state.sequence > 0 {
            return Ok(false);
        }
        for envelope in &seed.envelopes {
            let saved = self.put_envelope(envelope, Force::No);
            saved.map_err(|refusal| refusal.in_item(format!("envelope {}", envelope.name)))?;
        }
        for event_type in &seed.event_types {
            let saved = self.put_event_type(event_type, Force::No);
            saved.map_err(|refusal| refusal.in_item(format!("event type {}", event_type.name)))?;
        }
        for SeedSchema { origin, subject, registration } in &seed.schemas {
            self.register(subject, registration, Force::No)
                .map_err(|refusal| refusal.in_item(origin))?;
        }
        Ok(true)
    }
}
