//! What a state remembers of rows that a later release wrote, so that no write here drops any of it.

mod partly_known;

use std::sync::Arc;

use serde_json::{Value, json};

pub(crate) use self::partly_known::PartlyKnown;
use self::partly_known::WouldDrop;
use crate::{Key, Refusal, State, decide::Change, registry};

impl State {
    /// The document to store for a record that is kept as one, its unknown parts included.
    pub fn document(&self, key: &Key) -> Option<Value> {
        let known = self.known_document(key)?;
        Some(self.partly_known.get(key).map_or(known, |document| document.stored.clone()))
    }

    /// Notes the document that a record was read from. Says whether it has unknown parts.
    pub fn note_stored(&mut self, key: &Key, stored: Value) -> bool {
        let document = self.known_document(key).and_then(|known| PartlyKnown::new(stored, known));
        document.map(|document| self.partly_known.insert(key.clone(), Arc::new(document))).is_some()
    }

    /// Notes that a record is stored, and is missing from this state.
    pub fn note_unreadable(&mut self, key: Key, cause: Arc<str>) {
        self.unreadable.insert(key, cause);
    }

    /// Why a stored record is missing, if one is. No answer from such a state can be trusted.
    pub fn unreadable(&self) -> Option<&Arc<str>> {
        self.unreadable.get_min().map(|(_, cause)| cause)
    }

    /// Carries the unknown parts of records over the changes that led to this state, or refuses
    /// those. Deleting a record deletes all of it.
    pub fn keep_unknown_parts(&mut self, changes: &[Change]) -> Result<(), Refusal> {
        if let Some(cause) = self.unreadable().filter(|_| !changes.is_empty()) {
            return Err(Refusal::NeedsLaterRelease(format!("Nothing is written while {cause}")));
        }
        for Change { keys, target, .. } in changes {
            for key in keys {
                let Some(document) = self.partly_known.remove(key) else { continue };
                let Some(edited) = self.known_document(key) else { continue };
                let document = document.edit(edited).map_err(|WouldDrop(path)| {
                    Refusal::NeedsLaterRelease(format!(
                        "This would drop what a later release has stored at {path} of '{target}'"
                    ))
                })?;
                self.partly_known.insert(key.clone(), Arc::new(document));
            }
        }
        Ok(())
    }

    fn known_document(&self, key: &Key) -> Option<Value> {
        let Self { registry, catalog, api_keys, subscriptions, .. } = self;
        Some(match key {
            Key::EventType(name) => json!(catalog.event_type(name)?.definition),
            Key::Envelope(name) => json!(catalog.envelope(name)?.definition),
            Key::ApiKey(name) => json!(api_keys.get(name)?),
            Key::Subscription(name) => json!(subscriptions.get(name)?.definition),
            Key::Registry(registry::Key::Config(scope)) => json!(registry.config(scope)?),
            Key::Registry(_) => return None,
        })
    }
}
