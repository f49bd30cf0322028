use std::{ops::Bound, sync::Arc};

use imbl::OrdMap;

use super::{Envelope, EventType, EventVersion, envelope::BUILT_IN};
use crate::{Refusal, registry::Subject};

/// All event types and envelopes.
#[derive(Clone)]
pub struct Catalog {
    types: OrdMap<Subject, Arc<EventType>>,
    aliases: OrdMap<String, Arc<EventType>>,
    envelopes: OrdMap<String, Arc<Envelope>>,
    /// The types that were written or removed, and are not yet in the audit trail.
    pub(crate) touched_types: Vec<Subject>,
    /// The envelopes that were written, and are not yet in the audit trail.
    pub(crate) touched_envelopes: Vec<String>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self {
            types: OrdMap::new(),
            aliases: OrdMap::new(),
            envelopes: OrdMap::unit(BUILT_IN.name.clone(), BUILT_IN.clone()),
            touched_types: Vec::new(),
            touched_envelopes: Vec::new(),
        }
    }
}

impl Catalog {
    /// All event types, by name.
    pub fn types(&self) -> impl Iterator<Item = &Arc<EventType>> {
        self.types.values()
    }

    pub(crate) fn type_count(&self) -> usize {
        self.types.len()
    }

    /// Up to `each_side` types that sort before a name, and as many that sort after it.
    pub(crate) fn types_around<'a>(
        &'a self,
        name: &'a str,
        each_side: usize,
    ) -> impl Iterator<Item = &'a Subject> {
        let before = self.types.range::<_, str>((Bound::Unbounded, Bound::Excluded(name)));
        let after = self.types.range::<_, str>((Bound::Included(name), Bound::Unbounded));
        before.rev().take(each_side).chain(after.take(each_side)).map(|(name, _)| name)
    }

    pub fn event_type(&self, name: &str) -> Option<&Arc<EventType>> {
        self.types.get(name)
    }

    pub fn require_type(&self, name: &str) -> Result<&Arc<EventType>, Refusal> {
        self.event_type(name).ok_or_else(|| Refusal::TypeNotFound(name.to_owned()))
    }

    /// The type that has this name or this alias.
    pub fn type_called(&self, name: &str) -> Option<&Arc<EventType>> {
        self.event_type(name).or_else(|| self.aliases.get(name))
    }

    pub fn require_type_called(&self, name: &str) -> Result<&Arc<EventType>, Refusal> {
        self.type_called(name).ok_or_else(|| Refusal::TypeNotFound(name.to_owned()))
    }

    /// The event type and version whose schemas a subject holds, if it is not a plain subject.
    pub fn owner(&self, subject: &str) -> Option<(&Arc<EventType>, EventVersion)> {
        match EventVersion::split_from(subject) {
            None => Some((self.event_type(subject)?, EventVersion::FIRST)),
            Some((_, EventVersion::FIRST)) => None,
            Some((name, version)) => Some((self.event_type(name)?, version)),
        }
    }

    /// All envelopes, the built-in one included, by name.
    pub fn envelopes(&self) -> impl Iterator<Item = &Arc<Envelope>> {
        self.envelopes.values()
    }

    pub fn envelope(&self, name: &str) -> Option<&Arc<Envelope>> {
        self.envelopes.get(name)
    }

    pub fn require_envelope(&self, name: &str) -> Result<&Arc<Envelope>, Refusal> {
        self.envelope(name).ok_or_else(|| Refusal::EnvelopeNotFound(name.to_owned()))
    }

    pub fn put_type(&mut self, event_type: Arc<EventType>) {
        self.remove_type(&event_type.name);
        for alias in &event_type.definition.aliases {
            self.aliases.insert(alias.clone(), event_type.clone());
        }
        self.touched_types.push(event_type.name.clone());
        self.types.insert(event_type.name.clone(), event_type);
    }

    pub(crate) fn remove_type(&mut self, name: &str) {
        let Some(event_type) = self.types.remove(name) else { return };
        for alias in &event_type.definition.aliases {
            self.aliases.remove(alias);
        }
        self.touched_types.push(event_type.name.clone());
    }

    pub fn put_envelope(&mut self, envelope: Arc<Envelope>) {
        self.touched_envelopes.push(envelope.name.clone());
        self.envelopes.insert(envelope.name.clone(), envelope);
    }

    pub(crate) fn remove_envelope(&mut self, name: &str) {
        self.envelopes.remove(name);
    }
}
