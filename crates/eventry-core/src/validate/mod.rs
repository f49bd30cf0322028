//! The verdict on an event or a bare payload.

mod bare;
mod batch;
mod binary;
mod identify;
mod last_used;
mod meter;
mod normalize;
mod payload;
mod schema_cache;
mod verdict;

use std::cell::Cell;

use eventry_schema::{
    Budget, Encoding, Loader, Payload, Warning,
    json::{Node, bytes_of},
};
use jiff::Timestamp;
use uuid::Uuid;

pub use bare::BarePayload;
pub use batch::{BatchFormat, BatchVerdict, read_event};
pub use binary::BinaryEvent;
pub use schema_cache::SchemaCache;
pub use verdict::{ErrorCode, EventError, Outcome, Verdict};

use self::{identify::Identity, last_used::LastUsed, meter::Meter};
use crate::{
    Refusal, State,
    events::{Envelope, EventType, EventVersion, Part},
    registry::Version,
};

pub const DEFAULT_MAX_EVENT_BYTES: usize = 4 << 20;
pub const DEFAULT_MAX_ERRORS: usize = 100;

/// What the caller asks for, beyond the plain verdict.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The envelope whose pointer finds the type, which is otherwise at `/type`.
    pub envelope: Option<&'a Envelope>,
    /// Refuse payload fields that the schema does not declare.
    pub strict: bool,
    /// Give the event back ready to publish, with its defaults made from these.
    pub normalize: Option<Generators>,
    /// For Protobuf: the message that a bare payload is.
    pub message: Option<&'a str>,
    /// How many errors a verdict lists.
    pub max_errors: usize,
}

/// Where generated defaults come from.
#[derive(Clone, Copy)]
pub struct Generators {
    pub now: Timestamp,
    pub uuid: fn() -> Uuid,
}

/// Gives the verdicts of one request, against one state.
pub struct Validator<'a> {
    state: &'a State,
    loader: &'a dyn Loader,
    options: Options<'a>,
    /// The search for a near name is slow, so a batch of unknown types soon goes without.
    hints_left: Cell<usize>,
    meter: Meter<'a>,
    envelope_schema: LastUsed,
    payload_schema: LastUsed,
}

impl<'a> Validator<'a> {
    pub fn new(state: &'a State, loader: &'a dyn Loader, options: Options<'a>) -> Self {
        let (envelope_schema, payload_schema) = Default::default();
        let (hints_left, meter) = (Cell::new(100), Meter::new(None));
        Self { state, loader, options, hints_left, meter, envelope_schema, payload_schema }
    }

    /// Gives up when the allowance is spent. The verdicts of a validator that has emptied its
    /// allowance are void; any others are those that it would give without one.
    pub fn within(self, allowance: Option<&'a Budget>) -> Self {
        Self { meter: Meter::new(allowance), ..self }
    }

    /// Checks a whole event: its type and version, then its envelope, then its payload.
    pub fn event(&self, event: Node<'_>) -> Result<Verdict<'a>, Refusal> {
        self.meter.start_event(bytes_of(event).len());
        self.check_event(event, self.options.normalize)
    }

    fn check_event(
        &self,
        event: Node<'_>,
        normalize: Option<Generators>,
    ) -> Result<Verdict<'a>, Refusal> {
        let mut verdict = Verdict::new(self.options.max_errors);
        let Some(identity) = self.identify(event, &mut verdict)? else { return Ok(verdict) };
        let Identity { event_type, envelope, .. } = identity;

        let whole = Payload::new(Encoding::Json(event));
        let violations = self.envelope_schema.violations(
            self.loader,
            &envelope.source,
            whole,
            verdict.room(),
            &self.meter,
        )?;
        verdict.reject_all(ErrorCode::Envelope, "", violations);

        let version = match identity.version(event) {
            Ok(version) => version,
            Err(error) => return Ok(verdict.rejecting(error)),
        };
        let version_path = envelope.layout.version.as_ref().unwrap_or(&envelope.layout.r#type);
        if !verdict.admit_version(event_type, version, version_path.as_str()) {
            return Ok(verdict);
        }
        if let Some(alias) = identity.alias {
            let message = format!("{alias} is an alias of {}", event_type.name);
            verdict.warnings.push(Warning::new("alias", message));
        }
        verdict.warn_of_deprecations(event_type, version, identity.alias.map(Part::Alias));
        if let Some(revision) = self.revision(event_type, version, &mut verdict) {
            self.check_enveloped_payload(event, envelope, &revision.schema, &mut verdict)?;
        }
        if let Some(generators) = normalize.filter(|_| verdict.valid) {
            self.normalize(event, &identity, version, generators, &mut verdict)?;
        }
        Ok(verdict)
    }

    /// Checks a bare payload of a type: by default of the lowest version in its range.
    pub fn payload_of_type(
        &self,
        payload: Node<'_>,
        type_name: &str,
        version: Option<EventVersion>,
    ) -> Result<Verdict<'a>, Refusal> {
        let event_type = self.state.catalog.require_type_called(type_name)?;
        self.meter.start_event(bytes_of(payload).len());
        let version = version.unwrap_or(event_type.definition.versions.min);
        let mut verdict = Verdict::new(self.options.max_errors);
        verdict.r#type = Some(&event_type.name);
        if verdict.admit_version(event_type, version, "") {
            let alias = (*type_name != *event_type.name).then_some(Part::Alias(type_name));
            verdict.warn_of_deprecations(event_type, version, alias);
            if let Some(revision) = self.revision(event_type, version, &mut verdict) {
                self.check_payload(payload, "", &revision.schema, &mut verdict)?;
            }
        }
        Ok(verdict)
    }

    /// Finds the schema for a version's payloads, and says in the verdict which it is.
    fn revision(
        &self,
        event_type: &EventType,
        version: EventVersion,
        verdict: &mut Verdict<'a>,
    ) -> Option<&'a Version> {
        let Some(newest) = self.state.newest_revision(event_type, version) else {
            let message = format!("version {version} of {} has no schema yet", event_type.name);
            verdict.warnings.push(Warning::new("no_payload_schema", message));
            return None;
        };
        verdict.revision = newest.revision.as_ref();
        verdict.schema_id = Some(newest.schema.id());
        Some(newest)
    }
}
