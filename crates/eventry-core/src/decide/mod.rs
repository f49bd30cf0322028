//! Every write, as a pure function of the state and the request. The Confluent routes, the native
//! routes and a dry run all come through here, so they cannot disagree.

mod apply;
mod bundle;
mod change;
mod consumers;
mod disruption;
mod envelopes;
mod event_types;
mod judgement;
mod keys;
mod plan;
mod reserved;
mod schemas;
mod shared_exchange;
mod subjects;
mod subscriptions;

use std::sync::Arc;

use eventry_schema::Warning;
use jiff::{Timestamp, civil::Date, tz::Offset};

pub use judgement::{Against, Judgement};
pub use keys::AdminAccess;
pub use schemas::Registered;

pub use self::bundle::{
    Bundle, BundledDefinition, BundledExample, BundledReference, BundledSchema,
};
pub use self::change::{Action, Change};
pub use self::plan::{Cause, Item, ItemKind, Obstacle, Plan, PlannedChange, Status};
use crate::{
    Limit, Refusal, State,
    access::{Caller, Role},
    registry::{Checks, Stamp},
    subscriptions::{Announcement, ChangeEvent},
};

/// The operator's choices that decisions depend on.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How far away a newly announced sunset must be.
    pub deprecation_notice_days: Limit<u16>,
}

impl Settings {
    pub const DEFAULT: Self = Self { deprecation_notice_days: Limit::fixed(90) };
}

/// Whether an admin overrides the rules that can be overridden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    No,
    Yes,
}

impl From<bool> for Force {
    fn from(force: bool) -> Self {
        if force { Self::Yes } else { Self::No }
    }
}

/// A definition after a PUT.
pub struct Saved<T> {
    pub item: Arc<T>,
    pub created: bool,
    pub warnings: Vec<Warning>,
}

/// Writes to a private copy of the state. After a refusal, drop it.
pub struct Transaction<'a> {
    state: State,
    checks: &'a mut Checks,
    settings: Settings,
    now: Timestamp,
    caller: &'a Caller,
    changes: Vec<Change>,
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

    /// Asked under the lock too, so a key that is revoked makes no later write on any node.
    fn permit(&self, role: Role) -> Result<(), Refusal> {
        if self.caller.is_still_admitted(&self.state) {
            self.caller.require(role)
        } else {
            Err(Refusal::Unauthorized)
        }
    }

    /// For a writer with the name's prefix, unless it is forced.
    fn permit_change(&self, name: &str, force: Force) -> Result<(), Refusal> {
        self.permit(if force == Force::Yes { Role::Admin } else { Role::Writer })?;
        self.caller.require_prefix(name)
    }

    /// An event type's subject goes by the type's name, which `.v2` must not stretch to a prefix.
    fn permit_subject_change(&self, subject: &str, force: Force) -> Result<(), Refusal> {
        let owner = self.state.catalog.owner(subject);
        self.permit_change(owner.map_or(subject, |(event_type, _)| &event_type.name), force)
    }

    /// Puts the records touched since the last step into the audit trail, if there are any.
    fn record(&mut self, action: Action, target: &str, forced: bool) {
        self.push_change(action, target, forced, None);
    }

    /// The same for a step that subscribers are told of.
    fn announce(&mut self, action: Action, target: &str, forced: bool, event: ChangeEvent) {
        let catalog = &self.state.catalog;
        let subscribed = self.state.subscriptions.iter().filter(|it| it.wants(&event));
        let queues: Vec<_> = subscribed.map(|it| it.queue.clone()).collect();
        let announcement = (!queues.is_empty()).then(|| {
            let is_of_schemas = matches!(
                event,
                ChangeEvent::SchemaRegistered(_) | ChangeEvent::SchemaDeleted { .. }
            );
            let owner = catalog.owner(target).filter(|_| is_of_schemas);
            Announcement { owner: owner.map(|(it, n)| (it.name.clone(), n)), event, queues }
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

    fn stamp(&self) -> Stamp {
        Stamp { at: self.now, by: self.caller.name() }
    }

    fn today(&self) -> Date {
        Offset::UTC.to_datetime(self.now).date()
    }
}
