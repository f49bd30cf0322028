//! What is wrong with a request itself, as opposed to what the registry refuses.

use std::fmt::Display;

use eventry_schema::InvalidSchema;

use crate::{Limit, Refusal, registry::RegistryError};

/// A request that cannot be answered as it was sent. No decision ends in one.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RequestFault {
    #[error("The body cannot be read as JSON: {0}")]
    NotJson(String),
    #[error("The body is not a JSON array ({0}). For one event a line, send application/x-ndjson.")]
    NotAnArray(String),
    #[error("The batch has more than {} events{}.", .0.value, .0.hint())]
    TooManyEvents(Limit<usize>),
    #[error("{0}")]
    InvalidParameter(String),
    #[error("The document would be over {mebibytes} MiB. Ask for less of it with ?service=.")]
    DocumentTooLarge { mebibytes: usize },
}

impl RequestFault {
    pub fn not_json(fault: impl Display) -> Self {
        Self::NotJson(fault.to_string())
    }

    /// Whether the body alone is at fault, so that no newer state can change the answer.
    pub fn is_unreadable_body(&self) -> bool {
        matches!(self, Self::NotJson(_) | Self::NotAnArray(_) | Self::TooManyEvents(_))
    }
}

/// Why a request that writes nothing, such as a validation, gets no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Fault(#[from] RequestFault),
}

impl From<RegistryError> for ReadError {
    fn from(error: RegistryError) -> Self {
        Self::Refused(error.into())
    }
}

impl From<InvalidSchema> for ReadError {
    fn from(error: InvalidSchema) -> Self {
        Self::Refused(error.into())
    }
}
