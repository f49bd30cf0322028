//! What all writes share: a private copy of the state, the caller's rights and the audit trail.

use std::sync::Arc;

use eventry_schema::Warning;
use jiff::{Timestamp, civil::Date, tz::Offset};

use super::{Action, Change, Force, Settings};
use crate::{
    Refusal, State,
    access::{Caller, Role},
    registry::{Checks, Stamp},
    subscriptions::{Announcement, ChangeEvent},
};

/// An event type, envelope or subscription as it is stored after a write.
pub struct Saved<T> {
    pub item: Arc<T>,
    pub created: bool,
    pub warnings: Vec<Warning>,
}

/// Writes to a private copy of the state. After a refusal, drop it.
pub struct Transaction<'a> {
    pub(super) state: State,
    pub(super) checks: &'a mut Checks,
    pub(super) settings: Settings,
    pub(super) now: Timestamp,
    pub(super) caller: &'a Caller,
    pub(super) changes: Vec<Change>,
}

impl<'a> Transaction<'a> {
    pub fn new(
        state: State,
        checks: &'a mut Checks,
        settings: Settings,
        now: Timestamp,
        caller: &'a Caller,
    ) -> Self {
        Self { state, checks, settings, now, caller, changes: Vec::new() }
    }

    /// The new state, and the steps that led to it.
    pub fn finish(self) -> (State, Vec<Change>) {
        (self.state, self.changes)
    }

    /// Requires a role of the caller. This runs under the lock too, so a key that is revoked makes
    /// no later write on any node.
    pub(super) fn authorize(&self, role: Role) -> Result<(), Refusal> {
        if self.caller.is_still_admitted(&self.state) {
            self.caller.require(role)
        } else {
            Err(Refusal::Unauthorized)
        }
    }

    /// Requires a writer whose prefixes cover the name, or an admin if the change is forced.
    pub(super) fn authorize_change(&self, name: &str, force: Force) -> Result<(), Refusal> {
        self.authorize(if force == Force::Yes { Role::Admin } else { Role::Writer })?;
        self.caller.require_prefix(name)
    }

    /// An event type's subject is authorized under the type's name. Otherwise the prefix `order.`
    /// would cover `order.v2`, which belongs to the type `order`.
    pub(super) fn authorize_subject_change(
        &self,
        subject: &str,
        force: Force,
    ) -> Result<(), Refusal> {
        let owner = self.state.catalog.owner(subject);
        self.authorize_change(owner.map_or(subject, |(event_type, _)| &event_type.name), force)
    }

    /// Puts the records touched since the last step into the audit trail, if there are any.
    pub(super) fn record(&mut self, action: Action, target: &str, forced: bool) {
        self.push_change(action, target, forced, None);
    }

    /// Puts a step into the audit trail, with a change event for the subscriptions that want it.
    pub(super) fn record_with_event(
        &mut self,
        action: Action,
        target: &str,
        forced: bool,
        event: ChangeEvent,
    ) {
        let catalog = &self.state.catalog;
        let subscribed =
            self.state.subscriptions.iter().filter(|subscription| subscription.wants(&event));
        let queues: Vec<_> = subscribed.map(|subscription| subscription.queue.clone()).collect();
        let announcement = (!queues.is_empty()).then(|| {
            let is_of_schemas = matches!(
                event,
                ChangeEvent::SchemaRegistered(_) | ChangeEvent::SchemaDeleted { .. }
            );
            let owner = catalog.owner(target).filter(|_| is_of_schemas);
            Announcement {
                owner: owner.map(|(event_type, version)| (event_type.name.clone(), version)),
                event,
                queues,
            }
        });
        self.push_change(action, target, forced, announcement);
    }

    fn push_change(
        &mut self,
        action: Action,
        target: &str,
        forced: bool,
        announcement: Option<Announcement>,
    ) {
        let keys = self.state.take_touched();
        if !keys.is_empty() {
            self.state.sequence += 1;
            let (sequence, time, actor) = (self.state.sequence, self.now, self.caller.name());
            let target = target.to_owned();
            self.changes.push(Change {
                sequence,
                time,
                actor,
                action,
                target,
                forced,
                keys,
                announcement,
            });
        }
    }

    pub(super) fn stamp(&self) -> Stamp {
        Stamp { at: self.now, by: self.caller.name() }
    }

    pub(super) fn today(&self) -> Date {
        Offset::UTC.to_datetime(self.now).date()
    }
}
