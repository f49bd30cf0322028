use std::{collections::BTreeSet, ops::Bound, sync::Arc};

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    access::{ApiKey, SecretHash},
    events::{BUILT_IN, Envelope, EventType, EventVersion},
    later_release::PartlyKnown,
    registry::{self, Registry, Subject, Version},
    subscriptions::Subscription,
};

/// Everything that a decision or a verdict reads. A clone costs nothing.
#[derive(Clone, Default)]
pub struct State {
    /// How many changes have led here.
    pub sequence: i64,
    pub registry: Registry,
    pub catalog: Catalog,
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
        self.registry.subject_count() + self.catalog.types.len()
    }

    /// Whether the registry has never been written to.
    pub fn is_new(&self) -> bool {
        self.sequence == 0
    }

    /// The records written or removed since the last call.
    pub fn take_touched(&mut self) -> Vec<Key> {
        let mut keys = std::mem::take(&mut self.catalog.touched);
        keys.extend(self.registry.take_touched().into_iter().map(Key::Registry));
        keys.sort();
        keys.dedup();
        keys
    }

    pub fn remove(&mut self, key: &Key) {
        self.partly_known.remove(key);
        self.unreadable.remove(key);
        match key {
            Key::Registry(key) => self.registry.remove(key),
            Key::ApiKey(name) => self.catalog.remove_key(name),
            Key::Subscription(name) => self.catalog.remove_subscription(name),
            Key::EventType(name) => self.catalog.remove_type(name),
            Key::Envelope(name) => drop(self.catalog.envelopes.remove(name)),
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

/// The event types, envelopes, keys and subscriptions.
#[derive(Clone)]
pub struct Catalog {
    types: OrdMap<Subject, Arc<EventType>>,
    aliases: OrdMap<String, Arc<EventType>>,
    envelopes: OrdMap<String, Arc<Envelope>>,
    keys: OrdMap<Arc<str>, Arc<ApiKey>>,
    keys_by_hash: OrdMap<SecretHash, Arc<ApiKey>>,
    is_closed: bool,
    subscriptions: OrdMap<Arc<str>, Arc<Subscription>>,
    touched: Vec<Key>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self {
            types: OrdMap::new(),
            aliases: OrdMap::new(),
            envelopes: OrdMap::unit(BUILT_IN.name.clone(), BUILT_IN.clone()),
            keys: OrdMap::new(),
            keys_by_hash: OrdMap::new(),
            is_closed: false,
            subscriptions: OrdMap::new(),
            touched: Vec::new(),
        }
    }
}

impl Catalog {
    /// All event types, by name.
    pub fn types(&self) -> impl Iterator<Item = &Arc<EventType>> {
        self.types.values()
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

    /// All API keys, by name.
    pub fn keys(&self) -> impl Iterator<Item = &Arc<ApiKey>> {
        self.keys.values()
    }

    /// Whether the registry has ever had a key, or a node with access control. Nothing undoes it.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    pub fn key(&self, name: &str) -> Option<&Arc<ApiKey>> {
        self.keys.get(name)
    }

    pub fn key_with_hash(&self, hash: &SecretHash) -> Option<&Arc<ApiKey>> {
        self.keys_by_hash.get(hash)
    }

    pub fn put_key(&mut self, key: Arc<ApiKey>) {
        self.touched.push(Key::ApiKey(key.name.clone()));
        self.close();
        self.keys_by_hash.insert(key.hash.clone(), key.clone());
        self.keys.insert(key.name.clone(), key);
    }

    pub(crate) fn remove_key(&mut self, name: &str) {
        let Some(key) = self.keys.remove(name) else { return };
        self.keys_by_hash.remove(&key.hash);
        self.touched.push(Key::ApiKey(key.name.clone()));
    }

    /// All subscriptions, by name.
    pub fn subscriptions(&self) -> impl Iterator<Item = &Arc<Subscription>> {
        self.subscriptions.values()
    }

    pub fn subscription(&self, name: &str) -> Option<&Arc<Subscription>> {
        self.subscriptions.get(name)
    }

    pub fn require_subscription(&self, name: &str) -> Result<&Arc<Subscription>, Refusal> {
        self.subscription(name).ok_or_else(|| Refusal::SubscriptionNotFound(name.to_owned()))
    }

    pub fn put_subscription(&mut self, subscription: Arc<Subscription>) {
        self.touched.push(Key::Subscription(subscription.name.clone()));
        self.subscriptions.insert(subscription.name.clone(), subscription);
    }

    pub(crate) fn remove_subscription(&mut self, name: &str) {
        let removed = self.subscriptions.remove(name);
        self.touched.extend(removed.map(|it| Key::Subscription(it.name.clone())));
    }

    pub fn put_type(&mut self, event_type: Arc<EventType>) {
        self.remove_type(&event_type.name);
        for alias in &event_type.definition.aliases {
            self.aliases.insert(alias.clone(), event_type.clone());
        }
        self.touched.push(Key::EventType(event_type.name.clone()));
        self.types.insert(event_type.name.clone(), event_type);
    }

    pub(crate) fn remove_type(&mut self, name: &str) {
        let Some(event_type) = self.types.remove(name) else { return };
        for alias in &event_type.definition.aliases {
            self.aliases.remove(alias);
        }
        self.touched.push(Key::EventType(event_type.name.clone()));
    }

    pub fn put_envelope(&mut self, envelope: Arc<Envelope>) {
        self.touched.push(Key::Envelope(envelope.name.clone()));
        self.envelopes.insert(envelope.name.clone(), envelope);
    }
}
