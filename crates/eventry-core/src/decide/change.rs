use std::sync::Arc;

use jiff::Timestamp;
use strum::IntoStaticStr;

use crate::{Key, subscriptions::Announcement};

/// One step of the audit trail: what an accepted write did, and to which records.
#[derive(Clone, Debug)]
pub struct Change {
    pub sequence: i64,
    pub time: Timestamp,
    /// Who asked for it.
    pub actor: Arc<str>,
    pub action: Action,
    /// The name of the subject, context, event type, envelope, key or subscription.
    pub target: String,
    /// An admin overrode a rule.
    pub forced: bool,
    pub keys: Vec<Key>,
    /// The change event to deliver, if any subscription wants it.
    pub announcement: Option<Announcement>,
}

/// What a step of the audit trail did. The names are stored, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    SchemaRegistered,
    VersionDeleted,
    VersionErased,
    SubjectDeleted,
    SubjectErased,
    RevisionDeleted,
    ConfigChanged,
    ConfigDeleted,
    ModeChanged,
    ModeDeleted,
    ContextDeleted,
    IdsReserved,
    RevisionsReserved,
    KeyCreated,
    KeyDeleted,
    EventTypeDeclared,
    EventTypeChanged,
    EventTypeDeleted,
    EnvelopeDeclared,
    EnvelopeChanged,
    SubscriptionCreated,
    SubscriptionChanged,
    SubscriptionDeleted,
}
