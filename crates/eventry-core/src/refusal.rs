use eventry_schema::{Finding, InvalidSchema};

use crate::{
    decide::{Judgement, Plan},
    events::EventVersion,
    registry::RegistryError,
};

/// Why the registry will not make a write, or does not have what was asked for. A refused write
/// changes nothing.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Registry(#[from] RegistryError),
    #[error("{}", .0.summary())]
    Incompatible(Box<Judgement>),
    #[error("No event type is declared as '{0}'.")]
    TypeNotFound(String),
    #[error("No envelope is declared as '{0}'.")]
    EnvelopeNotFound(String),
    #[error("No event type has '{0}' as its publisher or among its consumers.")]
    ServiceNotFound(String),
    #[error("'{name}' has no revision {wanted}.")]
    RevisionNotFound { name: String, wanted: String },
    #[error("{0}")]
    InvalidDefinition(String),
    #[error("'{name}' is a name or an alias of the event type '{owner}' already.")]
    NameTaken { name: String, owner: String },
    #[error(
        "Version {version} has no schema while a lower version has one, so it would pass every \
         payload. Register its schema first, then widen the range."
    )]
    VersionWithoutSchema { version: EventVersion },
    #[error(
        "Version {version} of '{name}' would be in the range with no revision, so it would pass \
         every payload. Register a revision first, or have an admin add ?force=true."
    )]
    NoRevisionLeft { name: String, version: EventVersion },
    #[error(
        "This would stop events that pass today: {what}. {advice} To override this, have an \
         admin add ?force=true. Consumers affected: {}.",
        if consumers.is_empty() { "none declared".to_owned() } else { consumers.join(", ") }
    )]
    StopsEvents { what: String, advice: String, consumers: Vec<String>, findings: Vec<Finding> },
    #[error("The event type would take over the subject '{subject}', which {fault}.")]
    SubjectNotAdoptable { subject: String, fault: String },
    #[error("{0}. Send it to a node of the newest release.")]
    NeedsLaterRelease(String),
    #[error("The key is not known.")]
    Unauthorized,
    #[error("{0}")]
    Forbidden(String),
    #[error("No key is named '{0}'.")]
    KeyNotFound(String),
    #[error("No subscription is named '{0}'.")]
    SubscriptionNotFound(String),
    #[error("A key is named '{0}' already.")]
    KeyExists(String),
    #[error(
        "The first key closes the server, so it must have the role admin: no one could manage keys \
         otherwise. Make an admin's key first, and then this one with it."
    )]
    FirstKeyNotAdmin,
    #[error(
        "'{0}' is the only way in for an admin. Make another admin's key first, or add ?force=true: \
         the server then stays closed until it is started with an admin key."
    )]
    LastAdminKey(String),
    #[error("The cloudevents envelope is built in. Declare one that extends it.")]
    BuiltInEnvelope,
    #[error(
        "Subject '{subject}' holds version {version} of the event type '{name}', which is in its \
         range. Narrow the range first, or delete one revision under /api/v1/event-types."
    )]
    SubjectInUse { subject: String, name: String, version: EventVersion },
    #[error("{0}")]
    Blocked(Box<Plan>),
}

impl Refusal {
    /// Whether something was sought and not found, which a newer state could change.
    pub fn is_not_found(&self) -> bool {
        use RegistryError::*;
        matches!(
            self,
            Self::TypeNotFound(_)
                | Self::EnvelopeNotFound(_)
                | Self::SubscriptionNotFound(_)
                | Self::ServiceNotFound(_)
                | Self::RevisionNotFound { .. }
                | Self::Registry(
                    SubjectNotFound(_)
                        | VersionNotFound(_)
                        | IdNotFound(_)
                        | SchemaNotFound
                        | ConfigNotFound(_)
                        | ModeNotFound(_)
                )
        )
    }
}

impl From<InvalidSchema> for Refusal {
    fn from(error: InvalidSchema) -> Self {
        Self::Registry(error.into())
    }
}
