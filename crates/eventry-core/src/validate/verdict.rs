use eventry_schema::{Violation, Warning};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use crate::{
    events::{Deprecation, EventType, EventVersion, Part},
    registry::{SchemaId, Subject},
};

/// Whether an event or a payload is valid, and if not, why.
#[skip_serializing_none]
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Verdict<'a> {
    /// The event's position in a batch, from 0.
    pub index: Option<usize>,
    pub valid: bool,
    /// The declared name of the type, even if the event used an alias.
    pub r#type: Option<&'a Subject>,
    pub version: Option<EventVersion>,
    #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, example = "1.0.0"))]
    pub revision: Option<&'a semver::Version>,
    pub schema_id: Option<SchemaId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<EventError>,
    /// Whether there are more errors than are listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The valid event, with its alias resolved and its defaults filled in. It needs `normalize`.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub event: Option<Box<RawValue>>,
    /// The exchange to publish the event to. It needs `normalize`, and a type with routing.
    pub exchange: Option<&'a str>,
    /// The routing key to publish the event with. It needs `normalize`, and a type with routing.
    pub routing_key: Option<String>,
    /// The deprecation with the nearest sunset, among those that apply to the event.
    #[serde(skip)]
    pub deprecation: Option<&'a Deprecation>,
    #[serde(skip)]
    max_errors: usize,
    #[serde(skip)]
    is_in_range: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventError {
    pub code: ErrorCode,
    /// A JSON Pointer into what was sent. For a missing field it names that field.
    #[cfg_attr(feature = "openapi", schema(example = "/data/items/0/quantity"))]
    pub path: String,
    /// The JSON Schema keyword that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keyword: Option<String>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    UnknownType,
    UnsupportedVersion,
    Envelope,
    Payload,
    /// With `strict`, the payload has a field that its schema does not declare.
    UndeclaredProperty,
    /// With `normalize`, no routing key can be made that would deliver the event.
    Routing,
    /// A line of a batch is not JSON.
    InvalidJson,
    /// An event of a batch is larger than the limit for one event.
    TooLarge,
}

impl EventError {
    pub fn new(code: ErrorCode, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code, path: path.into(), keyword: None, message: message.into() }
    }

    pub(super) fn with_keyword(self, keyword: impl Into<String>) -> Self {
        Self { keyword: Some(keyword.into()), ..self }
    }
}

/// The part of a verdict that metrics count. Its names and versions are all declared in the
/// catalog, so senders cannot make up new labels.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome {
    pub event_type: Option<Subject>,
    pub version: Option<EventVersion>,
    pub valid: bool,
    pub deprecated: bool,
}

impl<'a> Verdict<'a> {
    pub fn outcome(&self) -> Outcome {
        let (event_type, version) =
            (self.r#type.cloned(), self.version.filter(|_| self.is_in_range));
        Outcome { event_type, version, valid: self.valid, deprecated: self.deprecation.is_some() }
    }

    pub(super) fn new(max_errors: usize) -> Self {
        Self { valid: true, max_errors, ..Self::default() }
    }

    /// How many more errors are worth finding: one past the limit shows that the list is cut.
    pub(super) fn room(&self) -> usize {
        self.max_errors + 1 - self.errors.len()
    }

    pub(super) fn reject(&mut self, error: EventError) {
        self.valid = false;
        // An envelope and the one that it extends can object to the same thing.
        if self.errors.contains(&error) {
            return;
        }
        if self.errors.len() < self.max_errors {
            self.errors.push(error);
        } else {
            self.truncated = true;
        }
    }

    pub(super) fn rejecting(mut self, error: EventError) -> Self {
        self.reject(error);
        self
    }

    /// Takes the violations, found with a limit of [`Self::room`], of the value at `base`.
    pub(super) fn reject_all(&mut self, code: ErrorCode, base: &str, violations: Vec<Violation>) {
        self.truncated |= violations.len() >= self.room();
        for Violation { path, keyword, message } in violations {
            let code =
                if keyword == Violation::UNDECLARED { ErrorCode::UndeclaredProperty } else { code };
            self.reject(
                EventError::new(code, format!("{base}{path}"), message).with_keyword(keyword),
            );
        }
    }

    /// Says whether the version is in the type's range, and rejects the event if not.
    pub(super) fn admit_version(
        &mut self,
        of: &EventType,
        version: EventVersion,
        path: &str,
    ) -> bool {
        self.version = Some(version);
        let range = of.definition.versions;
        self.is_in_range = range.contains(version);
        if !self.is_in_range {
            let message = format!("version {version} of {} is outside its range {range}", of.name);
            self.reject(EventError::new(ErrorCode::UnsupportedVersion, path, message));
        }
        self.is_in_range
    }

    pub(super) fn warn_of_deprecations(
        &mut self,
        of: &'a EventType,
        version: EventVersion,
        alias: Option<Part<'_>>,
    ) {
        let applying = of.definition.deprecations.iter().filter(|deprecation| {
            deprecation.covers(Part::Version(version)) || Some(deprecation.part()) == alias
        });
        let notices = applying.clone().map(|deprecation| deprecation.notice(&of.name));
        self.warnings.extend(notices.map(|notice| Warning::new("deprecated", notice)));
        self.deprecation = applying.min_by_key(|found| (found.sunset.is_none(), found.sunset));
    }
}
