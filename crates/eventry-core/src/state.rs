use std::{collections::BTreeSet, mem::take, sync::Arc};

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use crate::{
    access::ApiKeys,
    events::{Catalog, EventType, EventVersion},
    later_release::PartlyKnown,
    registry::{self, Registry, Subject, Version},
    subscriptions::Subscriptions,
};

/// Everything that a decision or a verdict reads. A clone costs nothing.
#[derive(Clone, Default)]
pub struct State {
    /// How many changes have led here.
    pub sequence: i64,
    pub registry: Registry,
    pub catalog: Catalog,
    pub api_keys: ApiKeys,
    pub subscriptions: Subscriptions,
    /// The records whose stored document holds more than this release knows.
    pub(crate) partly_known: OrdMap<Key, Arc<PartlyKnown>>,
    /// The records that are stored and cannot be read, each with the cause.
    pub(crate) unreadable: OrdMap<Key, Arc<str>>,
}

/// Names one record of the [`State`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Key {
    EventType(Subject),
    Envelope(String),
    ApiKey(Arc<str>),
    Subscription(Arc<str>),
    #[serde(untagged)]
    Registry(registry::Key),
}

impl State {
    /// How many subjects and event types there are.
    pub fn size(&self) -> usize {
        self.registry.subject_count() + self.catalog.type_count()
    }

    /// Whether the registry has never been written to.
    pub fn is_new(&self) -> bool {
        self.sequence == 0
    }

    /// The records written or removed since the last call.
    pub fn take_touched(&mut self) -> Vec<Key> {
        let mut keys = Vec::from_iter(self.registry.take_touched().into_iter().map(Key::Registry));
        keys.extend(take(&mut self.catalog.touched_types).into_iter().map(Key::EventType));
        keys.extend(take(&mut self.catalog.touched_envelopes).into_iter().map(Key::Envelope));
        keys.extend(take(&mut self.api_keys.touched).into_iter().map(Key::ApiKey));
        keys.extend(take(&mut self.subscriptions.touched).into_iter().map(Key::Subscription));
        keys.sort();
        keys.dedup();
        keys
    }

    pub fn remove(&mut self, key: &Key) {
        self.partly_known.remove(key);
        self.unreadable.remove(key);
        match key {
            Key::Registry(key) => self.registry.remove(key),
            Key::ApiKey(name) => self.api_keys.remove(name),
            Key::Subscription(name) => self.subscriptions.remove(name),
            Key::EventType(name) => self.catalog.remove_type(name),
            Key::Envelope(name) => self.catalog.remove_envelope(name),
        }
    }

    /// The schema that payloads of a version are checked against.
    pub fn newest_revision(&self, of: &EventType, version: EventVersion) -> Option<&Arc<Version>> {
        match version {
            // The usual case, without building the subject's name.
            EventVersion::FIRST => self.registry.latest(&of.name),
            _ => self.registry.latest(&of.subject(version)),
        }
    }

    /// The versions of a type that are in its range or have a schema.
    pub fn known_versions(&self, of: &EventType) -> BTreeSet<EventVersion> {
        of.definition.versions.iter().chain(self.versions_with_subject(of)).collect()
    }

    /// The versions of a type, in its range or not, whose subject exists.
    pub(crate) fn versions_with_subject(&self, of: &EventType) -> Vec<EventVersion> {
        let first = self.registry.versions(&of.name).next().map(|_| EventVersion::FIRST);
        let prefix = format!("{}.v", of.name);
        let later =
            self.registry.subjects(&prefix).filter_map(|name| EventVersion::split_from(name));
        let later =
            later.filter(|(stem, version)| **stem == *of.name && *version > EventVersion::FIRST);
        let mut versions: Vec<_> = first.into_iter().chain(later.map(|(_, n)| n)).collect();
        versions.sort();
        versions
    }
}
