use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use eventry_core::events::{
    EventType, EventVersion,
    routing::{KeyPattern, Routing},
};

/// One version of a type, on its way to the consumers that read it.
pub struct Route<'a> {
    pub event_type: &'a EventType,
    pub version: EventVersion,
    pub pattern: KeyPattern,
    /// The names of the consumers that read this version, in lower case.
    pub readers: BTreeSet<String>,
}

impl<'a> Route<'a> {
    /// A route for each version of a type that is accepted or read.
    pub fn all_of(event_type: &'a EventType, routing: &Routing) -> Vec<Self> {
        let definition = &event_type.definition;
        let accepted = definition.versions.iter().map(|version| (version, BTreeSet::new()));
        let mut versions = BTreeMap::from_iter(accepted);
        for reading in event_type.readings() {
            versions.entry(reading.version).or_default().insert(reading.consumer.to_lowercase());
        }
        let route = |(version, readers)| {
            let pattern = KeyPattern::new(routing, &event_type.name, version);
            Self { event_type, version, pattern, readers }
        };
        versions.into_iter().map(route).collect()
    }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "version {} of {}", self.version, self.event_type.name)
    }
}
