//! The checks of an event in their order, and of the payload of a type by itself.

use eventry_schema::{
    Encoding, Payload, Warning,
    json::{Node, bytes_of},
};

use super::{ErrorCode, Generators, Validator, Verdict, identify::ResolvedType};
use crate::{
    Refusal,
    events::{EventType, EventVersion, Part},
    registry::Version,
};

impl<'a> Validator<'a> {
    /// Checks a whole event: its type and version, then its envelope, then its payload.
    pub fn event(&self, event: Node<'_>) -> Result<Verdict<'a>, Refusal> {
        self.meter.start_event(bytes_of(event).len());
        self.check_event(event, self.options.normalize)
    }

    pub(super) fn check_event(
        &self,
        event: Node<'_>,
        normalize: Option<Generators>,
    ) -> Result<Verdict<'a>, Refusal> {
        let mut verdict = Verdict::new(self.options.max_errors);
        let Some(resolved) = self.identify(event, &mut verdict)? else { return Ok(verdict) };
        let ResolvedType { event_type, envelope, .. } = resolved;

        let whole = Payload::new(Encoding::Json(event));
        let violations = self.envelope_schema.violations(
            self.loader,
            &envelope.source,
            whole,
            verdict.room(),
            &self.meter,
        )?;
        verdict.reject_all(ErrorCode::Envelope, "", violations);

        let version = match resolved.version(event) {
            Ok(version) => version,
            Err(error) => return Ok(verdict.rejecting(error)),
        };
        let version_path = envelope.layout.version.as_ref().unwrap_or(&envelope.layout.r#type);
        if !verdict.admit_version(event_type, version, version_path.as_str()) {
            return Ok(verdict);
        }
        if let Some(alias) = resolved.alias {
            let message = format!("{alias} is an alias of {}", event_type.name);
            verdict.warnings.push(Warning::new("alias", message));
        }
        verdict.warn_of_deprecations(event_type, version, resolved.alias.map(Part::Alias));
        if let Some(revision) = self.revision(event_type, version, &mut verdict) {
            self.check_enveloped_payload(event, envelope, &revision.schema, &mut verdict)?;
        }
        if let Some(generators) = normalize.filter(|_| verdict.valid) {
            self.normalize(event, &resolved, version, generators, &mut verdict)?;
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
