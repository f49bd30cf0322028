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

        let State { catalog, registry, .. } = after;
        let envelopes: HashSet<_> = bundle.envelopes.iter().map(|it| &*it.name).collect();
        let types: HashSet<_> = bundle.event_types.iter().map(|it| &*it.name).collect();
        let subjects =
            bundle.schemas.iter().map(|it| registry.resolve(&Requested::named(&it.subject)));
        let subjects: HashSet<_> = subjects.collect();
        let item = |kind, name: &str| Item { kind, name: name.to_owned(), file: None };

        let absent = catalog
            .envelopes()
            .filter(|it| it.name != CLOUDEVENTS && !envelopes.contains(&*it.name));
        self.absent.extend(absent.map(|it| item(ItemKind::Envelope, &it.name)));
        let absent = catalog.types().filter(|it| !types.contains(&*it.name));
        self.absent.extend(absent.map(|it| item(ItemKind::EventType, &it.name)));
        let absent = (registry.subjects(""))
            .filter(|it| !subjects.contains(*it) && registry.latest(it).is_some())
            .filter(|it| catalog.owner(it).is_none_or(|(owner, _)| types.contains(&*owner.name)));
        self.absent.extend(absent.map(|it| item(ItemKind::Schema, it)));
    }
}

/// A new type is declared before its schemas, when the rule against this cannot yet see it.
fn unchecked_version(name: &str, state: &State) -> Option<String> {
    let event_type = state.catalog.event_type(name)?;
    let lacks_schema = |version: &_| state.newest_revision(event_type, *version).is_none();
    let version =
        event_type.definition.versions.iter().skip_while(lacks_schema).find(lacks_schema)?;
    Some(format!(
        "version {version} has no schema while a lower one has, so it passes every payload"
    ))
}
