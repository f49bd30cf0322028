use eventry_schema::InvalidSchema;

use super::{SchemaId, VersionNumber};

/// Why the registry cannot answer or will not write.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RegistryError {
    #[error("Subject '{0}' not found.")]
    SubjectNotFound(String),
    #[error("Version {0} not found.")]
    VersionNotFound(String),
    #[error("Schema {0} not found")]
    IdNotFound(String),
    #[error("Schema not found")]
    SchemaNotFound,
    #[error("Subject '{0}' is soft-deleted already. Add permanent=true to erase it.")]
    SubjectAlreadyDeleted(String),
    #[error("Subject '{0}' must be soft-deleted before it can be erased.")]
    SubjectNotDeleted(String),
    #[error("Version {0} is soft-deleted already. Add permanent=true to erase it.")]
    VersionAlreadyDeleted(VersionNumber),
    #[error("Version {0} must be soft-deleted before it can be erased.")]
    VersionNotDeleted(VersionNumber),
    #[error("Subject '{0}' has no config of its own.")]
    ConfigNotFound(String),
    #[error("Subject '{0}' has no mode of its own.")]
    ModeNotFound(String),
    #[error("The context {0} still holds versions, live or soft-deleted.")]
    ContextNotEmpty(String),
    #[error("Invalid rule set: {0}.")]
    InvalidRuleSet(String),
    #[error("Invalid schema: {0}")]
    InvalidSchema(#[from] InvalidSchema),
    #[error(
        "Schema {0} cannot be analysed, so it is only served as the text that it was imported with: {1}"
    )]
    Unanalysable(SchemaId, InvalidSchema),
    #[error("'{0}' is no version: give \"latest\" or a number from 1 to 2147483647.")]
    InvalidVersion(String),
    #[error("Invalid name: {0}.")]
    InvalidSubject(String),
    #[error("{0}")]
    NotPermitted(String),
    #[error("Version {version} of '{subject}' is referenced by schema {referrer}.")]
    Referenced { subject: String, version: VersionNumber, referrer: SchemaId },
}

impl RegistryError {
    pub fn invalid_schema(reason: impl Into<String>) -> Self {
        InvalidSchema(reason.into()).into()
    }
}
