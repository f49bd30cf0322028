//! The one catalogue of errors. Handlers return an [`ApiError`], and the gate words it in the shape
//! of the API that was called.

use std::sync::Arc;

use axum::{
    http::{
        HeaderName, HeaderValue, StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use eventry_core::{Refusal, RequestFault, decide::Cause, registry::RegistryError};
use strum::IntoStaticStr;

use crate::node::NodeError;

/// The name is the native API's `code`. The number is Confluent's `error_code`, and starts with
/// the HTTP status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Code {
    BadRequest = 400,
    InvalidJson = 40001,
    InvalidParameter = 40002,
    Unauthorized = 401,
    Forbidden = 403,
    NoSuchRoute = 404,
    SubjectNotFound = 40401,
    VersionNotFound = 40402,
    SchemaNotFound = 40403,
    SubjectSoftDeleted = 40404,
    SubjectNotSoftDeleted = 40405,
    VersionSoftDeleted = 40406,
    VersionNotSoftDeleted = 40407,
    ConfigNotFound = 40408,
    ModeNotFound = 40409,
    EventTypeNotFound = 40450,
    EnvelopeNotFound = 40451,
    RevisionNotFound = 40452,
    KeyNotFound = 40453,
    ServiceNotFound = 40454,
    SubscriptionNotFound = 40460,
    MethodNotAllowed = 405,
    NotAcceptable = 406,
    TooSlow = 408,
    Incompatible = 40901,
    NameTaken = 40950,
    VersionWithoutSchema = 40951,
    StopsEvents = 40952,
    BuiltInEnvelope = 40953,
    SubjectNotAdoptable = 40954,
    KeyExists = 40955,
    LocksOut = 40970,
    NeedsLaterRelease = 40990,
    TooLarge = 413,
    UnsupportedMediaType = 415,
    Unprocessable = 422,
    InvalidSchema = 42201,
    InvalidVersion = 42202,
    InvalidLevel = 42203,
    InvalidMode = 42204,
    NotPermitted = 42205,
    InUse = 42206,
    InvalidName = 42208,
    SchemaTooLarge = 42209,
    InvalidRuleSet = 42210,
    ContextNotEmpty = 42211,
    InvalidDefinition = 42250,
    UnanalysableSchema = 42260,
    Internal = 500,
    DatabaseUnavailable = 503,
    Overloaded = 50301,
    IssuerUnavailable = 50302,
    OutOfService = 50390,
}

impl Code {
    pub fn number(self) -> u16 {
        self as u16
    }

    pub fn status(self) -> StatusCode {
        let status = if self.number() > 999 { self.number() / 100 } else { self.number() };
        StatusCode::from_u16(status).expect("each number starts with a status")
    }

    fn of_refusal(refusal: &Refusal) -> Self {
        match refusal {
            Refusal::Registry(error) => Self::of_registry_error(error),
            Refusal::Incompatible(_) => Self::Incompatible,
            Refusal::TypeNotFound(_) => Self::EventTypeNotFound,
            Refusal::EnvelopeNotFound(_) => Self::EnvelopeNotFound,
            Refusal::ServiceNotFound(_) => Self::ServiceNotFound,
            Refusal::RevisionNotFound { .. } => Self::RevisionNotFound,
            Refusal::InvalidDefinition(_) => Self::InvalidDefinition,
            Refusal::NameTaken { .. } => Self::NameTaken,
            Refusal::VersionWithoutSchema { .. } => Self::VersionWithoutSchema,
            Refusal::NoRevisionLeft { .. } => Self::VersionWithoutSchema,
            Refusal::StopsEvents { .. } => Self::StopsEvents,
            Refusal::SubjectNotAdoptable { .. } => Self::SubjectNotAdoptable,
            Refusal::NeedsLaterRelease(_) => Self::NeedsLaterRelease,
            Refusal::Unauthorized => Self::Unauthorized,
            Refusal::Forbidden(_) => Self::Forbidden,
            Refusal::KeyNotFound(_) => Self::KeyNotFound,
            Refusal::SubscriptionNotFound(_) => Self::SubscriptionNotFound,
            Refusal::KeyExists(_) => Self::KeyExists,
            Refusal::FirstKeyNotAdmin | Refusal::LastAdminKey(_) => Self::LocksOut,
            Refusal::BuiltInEnvelope => Self::BuiltInEnvelope,
            Refusal::SubjectInUse { .. } => Self::InUse,
            Refusal::Blocked(plan) => match plan.cause() {
                Some(Cause::Forbidden) => Self::Forbidden,
                Some(Cause::Breaking) => Self::Incompatible,
                _ => Self::InvalidDefinition,
            },
        }
    }

    fn of_fault(fault: &RequestFault) -> Self {
        match fault {
            RequestFault::NotJson(_) | RequestFault::NotAnArray(_) => Self::InvalidJson,
            RequestFault::TooManyEvents(_) => Self::TooLarge,
            RequestFault::InvalidParameter(_) => Self::InvalidParameter,
            RequestFault::DocumentTooLarge { .. } => Self::Unprocessable,
        }
    }

    fn of_registry_error(error: &RegistryError) -> Self {
        match error {
            RegistryError::SubjectNotFound(_) => Self::SubjectNotFound,
            RegistryError::VersionNotFound(_) => Self::VersionNotFound,
            RegistryError::IdNotFound(_) | RegistryError::SchemaNotFound => Self::SchemaNotFound,
            RegistryError::SubjectAlreadyDeleted(_) => Self::SubjectSoftDeleted,
            RegistryError::SubjectNotDeleted(_) => Self::SubjectNotSoftDeleted,
            RegistryError::VersionAlreadyDeleted(_) => Self::VersionSoftDeleted,
            RegistryError::VersionNotDeleted(_) => Self::VersionNotSoftDeleted,
            RegistryError::ConfigNotFound(_) => Self::ConfigNotFound,
            RegistryError::ModeNotFound(_) => Self::ModeNotFound,
            RegistryError::ContextNotEmpty(_) => Self::ContextNotEmpty,
            RegistryError::InvalidRuleSet(_) => Self::InvalidRuleSet,
            RegistryError::InvalidSchema(_) => Self::InvalidSchema,
            RegistryError::Unanalysable(..) => Self::UnanalysableSchema,
            RegistryError::InvalidVersion(_) => Self::InvalidVersion,
            RegistryError::InvalidSubject(_) => Self::InvalidName,
            RegistryError::NotPermitted(_) => Self::NotPermitted,
            RegistryError::Referenced { .. } => Self::InUse,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct ApiError {
    pub code: Code,
    pub message: String,
    /// The decision behind it, which may have findings to show.
    pub refusal: Option<Arc<Refusal>>,
}

impl ApiError {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), refusal: None }
    }

    /// The error that a handler answered with, if it did.
    pub fn take_from(response: &mut Response) -> Option<Self> {
        response.extensions_mut().remove()
    }

    pub fn headers(&self) -> Option<(HeaderName, HeaderValue)> {
        let (name, value) = match self.code.status() {
            StatusCode::UNAUTHORIZED => (WWW_AUTHENTICATE, r#"Basic realm="Eventry""#),
            StatusCode::SERVICE_UNAVAILABLE => (RETRY_AFTER, "1"),
            _ => return None,
        };
        Some((name, HeaderValue::from_static(value)))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = self.code.status().into_response();
        response.extensions_mut().insert(self);
        response
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        let (code, message) = (Code::of_refusal(&refusal), refusal.to_string());
        Self { code, message, refusal: Some(Arc::new(refusal)) }
    }
}

impl From<RequestFault> for ApiError {
    fn from(fault: RequestFault) -> Self {
        Self::new(Code::of_fault(&fault), fault.to_string())
    }
}

impl From<RegistryError> for ApiError {
    fn from(error: RegistryError) -> Self {
        Refusal::from(error).into()
    }
}

impl From<NodeError> for ApiError {
    fn from(error: NodeError) -> Self {
        let code = match error {
            NodeError::Refused(refusal) => return refusal.into(),
            NodeError::Fault(fault) => return fault.into(),
            NodeError::Unavailable | NodeError::Unwritable(_) => Code::DatabaseUnavailable,
            NodeError::OutOfService(_) => Code::OutOfService,
            NodeError::Overloaded => Code::Overloaded,
            NodeError::Internal(_) => Code::Internal,
        };
        Self::new(code, error.to_string())
    }
}
