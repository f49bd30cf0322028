//! Keeps a writer with prefixes from reaching other teams' events through an exchange.

use std::collections::HashSet;

use super::Transaction;
use crate::{
    Refusal,
    events::{
        EventType, VersionRange,
        routing::{KeySet, Routing, dead_letter_days},
    },
    subscriptions::Destination,
};

impl Transaction<'_> {
    /// Refuses routing that reaches outside the caller's prefixes. Only what the change adds
    /// counts, so a type that an admin has placed can still be edited.
    pub(super) fn authorize_routing(
        &self,
        old: Option<&EventType>,
        new: &EventType,
    ) -> Result<(), Refusal> {
        let is_foreign = |name: &str| self.caller.require_prefix(name).is_err();
        let has_prefixes = is_foreign("");
        let Some(routing) = &new.definition.routing else { return Ok(()) };
        if !has_prefixes || old.is_some_and(|old| old.definition == new.definition) {
            return Ok(());
        }
        let on_exchange = Vec::from_iter(self.state.catalog.types().filter_map(|other| {
            let theirs = other.definition.routing.as_ref()?;
            (theirs.exchange == routing.exchange).then_some((&**other, theirs))
        }));
        let foreign =
            Vec::from_iter(on_exchange.iter().filter(|(other, _)| is_foreign(&other.name)));
        let added = AddedVersions::of(old, new);

        let is_reserved = self.state.subscriptions.iter().any(|subscription| {
            let destination = &subscription.destination;
            matches!(destination, Some(Destination::Exchange(to)) if *to == routing.exchange)
        });
        let fault = if is_reserved && (added.read.is_some() || added.published.is_some()) {
            Some("it carries the registry's change events".to_owned())
        } else {
            let overlap = foreign.iter().find_map(|other| added.overlap((new, routing), **other));
            let all = on_exchange.iter().map(|(_, theirs)| *theirs);
            overlap
                .or_else(|| longer_retention(routing, dead_letter_days(all)?, foreign.first()?.0))
        };
        fault.map_or(Ok(()), |fault| {
            Err(Refusal::Forbidden(format!(
                "{} may not route {} through the exchange {} in this way, which reaches outside \
                 its prefixes: {fault}.",
                self.caller.name(),
                new.name,
                routing.exchange
            )))
        })
    }
}

/// The versions of a type that a change brings to its exchange.
struct AddedVersions {
    /// The versions that a queue is newly bound to.
    read: Option<VersionRange>,
    /// The versions that are newly published.
    published: Option<VersionRange>,
    /// A new key is held against every version, so that it stands in the way of no later one.
    is_new_key: bool,
}

impl AddedVersions {
    fn of(old: Option<&EventType>, new: &EventType) -> Self {
        let Some(old) = old.filter(|old| old.address() == new.address()) else {
            let all = Some(VersionRange::ALL);
            return Self { read: all, published: all, is_new_key: true };
        };
        let bound: HashSet<_> = old.readings().map(|reading| old.binding(&reading)).collect();
        let read = new.readings().filter(|reading| !bound.contains(&new.binding(reading)));
        let accepted = new.definition.versions.iter();
        Self {
            read: VersionRange::spanning(read.map(|reading| reading.version)),
            published: VersionRange::spanning(
                accepted.filter(|version| !old.definition.versions.contains(*version)),
            ),
            is_new_key: false,
        }
    }

    fn overlap(
        &self,
        (own, routing): (&EventType, &Routing),
        (other, other_routing): (&EventType, &Routing),
    ) -> Option<String> {
        let versions = if self.is_new_key { VersionRange::ALL } else { other.definition.versions };
        let theirs = KeySet::new(other_routing, &other.name, versions);
        let ours = |versions| KeySet::new(routing, &own.name, versions);
        let fault = if self.read.is_some_and(|read| ours(read).can_catch(&theirs)) {
            "its bindings could catch the events"
        } else if self.published.is_some_and(|published| theirs.can_catch(&ours(published))) {
            "its events could reach the consumers"
        } else {
            return None;
        };
        Some(format!("{fault} of {}. Give its routing key a fixed word that differs", other.name))
    }
}

/// All types of an exchange share one dead-letter queue, which so far keeps messages for `days`.
fn longer_retention(routing: &Routing, days: u32, other: &EventType) -> Option<String> {
    routing.dead_letter_days.is_none_or(|wanted| wanted > days).then(|| {
        format!(
            "the dead letters of {} would be kept for longer. Give deadLetterDays of at most {days}",
            other.name
        )
    })
}
