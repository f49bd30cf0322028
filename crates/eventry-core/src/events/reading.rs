//! Which version of an event type each consumer reads. The pages, AsyncAPI, RabbitMQ's definitions
//! and the rules for changes all ask here, so they agree.

use std::collections::{HashMap, HashSet};

use super::{
    Catalog, EventType, EventTypeDefinition, EventVersion, deprecation::Part, is_same_name,
};
use crate::Refusal;

/// A consumer and the one version that it reads, so that it gets no event twice.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub consumer: &'a String,
    pub version: EventVersion,
    /// Whether `consumerVersions` gives the version. Otherwise it is the lowest in the range.
    pub is_stated: bool,
}

impl EventType {
    /// The version that each consumer reads. Of two spellings of a name, the first counts.
    pub fn readings(&self) -> impl Iterator<Item = Reading<'_>> {
        let mut seen = HashSet::new();
        let consumers = self.definition.consumers.iter();
        let distinct = consumers.filter(move |consumer| seen.insert(consumer.to_lowercase()));
        distinct.map(|consumer| self.definition.reading(consumer))
    }

    pub fn version_read_by(&self, service: &str) -> EventVersion {
        let reading = self.consumer_called(service).map(|listed| self.definition.reading(listed));
        reading.map_or(self.definition.versions.min, |reading| reading.version)
    }

    /// A service's name as this type's list of consumers spells it, if it is in the list.
    pub fn consumer_called(&self, service: &str) -> Option<&String> {
        self.definition.consumers.iter().find(|consumer| is_same_name(consumer, service))
    }

    /// The consumers that read a version.
    pub fn readers(&self, version: EventVersion) -> impl Iterator<Item = &String> {
        self.consumers_of(Part::Version(version))
    }

    pub(crate) fn consumers_of(&self, part: Part<'_>) -> impl Iterator<Item = &String> {
        let uses_part = move |reading: &Reading| match part {
            Part::Version(version) => reading.version == version,
            Part::WholeType | Part::Alias(_) => true,
        };
        self.readings().filter(uses_part).map(|reading| reading.consumer)
    }
}

impl Catalog {
    /// A service's name as the catalog spells it. A service exists only while some type names it.
    pub fn require_service(&self, name: &str) -> Result<&str, Refusal> {
        let definitions = self.types().map(|event_type| &event_type.definition);
        let mut services = definitions
            .flat_map(|definition| definition.publisher.iter().chain(&definition.consumers));
        let found = services.find(|service| is_same_name(service, name));
        found.map(String::as_str).ok_or_else(|| Refusal::ServiceNotFound(name.to_owned()))
    }
}

impl EventTypeDefinition {
    fn reading<'a>(&self, consumer: &'a String) -> Reading<'a> {
        let stated = self.consumer_versions.get(consumer).copied();
        let version = stated.unwrap_or(self.versions.min);
        Reading { consumer, version, is_stated: stated.is_some() }
    }

    pub(crate) fn check_consumers(&self) -> Result<(), String> {
        let mut consumers = HashSet::new();
        if let Some(repeated) = self.consumers.iter().find(|name| !consumers.insert(*name)) {
            return Err(format!("consumers: {repeated} is listed twice"));
        }
        if let Some(unlisted) = self.consumer_versions.keys().find(|name| !consumers.contains(name))
        {
            return Err(format!("consumerVersions: {unlisted} is not among the consumers"));
        }
        let mut by_name = HashMap::new();
        for reading in self.consumers.iter().map(|consumer| self.reading(consumer)) {
            let first = by_name.entry(reading.consumer.to_lowercase()).or_insert(reading);
            if first.version != reading.version {
                return Err(format!(
                    "consumerVersions: {} and {} are one consumer, so they read one version",
                    first.consumer, reading.consumer
                ));
            }
        }
        Ok(())
    }
}
