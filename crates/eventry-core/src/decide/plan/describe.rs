//! What a plan tells its reader beyond the decision.

use std::collections::HashSet;

use eventry_schema::{Loader, differences};

use super::{Item, ItemKind, Plan, Status};
use crate::{State, decide::Bundle, events::CLOUDEVENTS, registry::Requested};

impl Plan {
    /// Adds what is too slow for the lock and decides nothing: the fields that differ, and what
    /// the bundle lacks.
    pub fn describe(&mut self, bundle: &Bundle, after: &State, loader: &dyn Loader) {
        for change in &mut self.changes {
            if let Some([old, new]) = change.sources.take() {
                change.fields = differences(&old, &new, loader);
            }
            if change.item.kind == ItemKind::EventType && change.status == Status::New {
                change.warnings.extend(unchecked_version(&change.item.name, after));
            }
        }
        self.absent.extend(absent_from(bundle, after));
    }
}

/// Lists what the state holds and the bundle does not. An absent type stands for its subjects.
fn absent_from(bundle: &Bundle, State { catalog, registry, .. }: &State) -> Vec<Item> {
    let envelopes: HashSet<_> = bundle.envelopes.iter().map(|bundled| &*bundled.name).collect();
    let types: HashSet<_> = bundle.event_types.iter().map(|bundled| &*bundled.name).collect();
    let requested = bundle.schemas.iter().map(|bundled| Requested::named(&bundled.subject));
    let subjects: HashSet<_> = requested.map(|subject| registry.resolve(&subject)).collect();

    let mut absent = Vec::new();
    let mut add = |kind, name: &str| absent.push(Item { kind, name: name.to_owned(), file: None });
    for envelope in catalog.envelopes() {
        if envelope.name != CLOUDEVENTS && !envelopes.contains(&*envelope.name) {
            add(ItemKind::Envelope, &envelope.name);
        }
    }
    for event_type in catalog.types() {
        if !types.contains(&*event_type.name) {
            add(ItemKind::EventType, &event_type.name);
        }
    }
    for subject in registry.subjects("") {
        if !subjects.contains(subject)
            && registry.latest(subject).is_some()
            && catalog.owner(subject).is_none_or(|(owner, _)| types.contains(&*owner.name))
        {
            add(ItemKind::Schema, subject);
        }
    }
    absent
}

/// Warns of a version that has no schema while a lower one has. The rule that refuses this cannot
/// see it in a new type, which is declared before its schemas.
fn unchecked_version(name: &str, state: &State) -> Option<String> {
    let event_type = state.catalog.event_type(name)?;
    let lacks_schema = |version: &_| state.newest_revision(event_type, *version).is_none();
    let version =
        event_type.definition.versions.iter().skip_while(lacks_schema).find(lacks_schema)?;
    Some(format!(
        "version {version} has no schema while a lower one has, so it passes every payload"
    ))
}
