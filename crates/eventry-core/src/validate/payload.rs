//! Finds the payload in an event, and checks it against its schema.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use eventry_schema::{
    Encoding, Payload, Violation,
    json::{Document, Node},
};
use jsonschema::json::Node as _;

use super::{ErrorCode, EventError, Options, Validator, Verdict};
use crate::{
    Refusal,
    events::{Envelope, Pointer},
    registry::{RegistryError, StoredSchema},
};

static DATA_BASE64: LazyLock<Pointer> = LazyLock::new(|| Pointer::field("data_base64"));

/// Where an event's payload turned out to be.
pub(super) enum PayloadLocation<'n> {
    Inline(Node<'n>),
    /// The decoded bytes of CloudEvents' `data_base64`, or the reason why it does not decode.
    Encoded(Result<Vec<u8>, String>),
    Absent,
}

impl<'n> PayloadLocation<'n> {
    pub fn of(event: Node<'n>, envelope: &Envelope) -> Self {
        if let Some(payload) = envelope.layout.payload.find(event) {
            return Self::Inline(payload);
        }
        let encoded = DATA_BASE64.find(event).filter(|_| envelope.is_cloudevents());
        match encoded.and_then(|encoded| encoded.as_string()) {
            Some(text) => Self::Encoded(
                BASE64_STANDARD.decode(&*text).map_err(|_| "it is not base64".to_owned()),
            ),
            None => Self::Absent,
        }
    }
}

impl Validator<'_> {
    pub(super) fn check_enveloped_payload(
        &self,
        event: Node<'_>,
        envelope: &Envelope,
        schema: &StoredSchema,
        verdict: &mut Verdict<'_>,
    ) -> Result<(), Refusal> {
        let path = envelope.layout.payload.as_str();
        match PayloadLocation::of(event, envelope) {
            PayloadLocation::Inline(payload) => {
                self.check_payload(payload, path, schema, verdict)?
            }
            PayloadLocation::Encoded(bytes) => {
                self.check_encoded_payload(bytes, schema, verdict)?
            }
            PayloadLocation::Absent => {
                let error = EventError::new(ErrorCode::Payload, path, "the payload is missing");
                verdict.reject(error.with_keyword("required"));
            }
        }
        Ok(())
    }

    fn check_encoded_payload(
        &self,
        bytes: Result<Vec<u8>, String>,
        schema: &StoredSchema,
        verdict: &mut Verdict<'_>,
    ) -> Result<(), Refusal> {
        let document = bytes.as_ref().map_err(String::clone);
        match document.and_then(|bytes| Document::parse(bytes).map_err(|fault| fault.to_string())) {
            Ok(document) => {
                let first = verdict.errors.len();
                self.check_payload(document.root(), "", schema, verdict)?;
                // No pointer leads into a string, so the place goes into the message.
                for error in &mut verdict.errors[first..] {
                    error.message = format!("at {:?} once decoded: {}", error.path, error.message);
                    error.path = DATA_BASE64.to_string();
                }
            }
            Err(fault) => {
                let message = format!("the encoded payload cannot be read: {fault}");
                verdict.reject(EventError::new(ErrorCode::Payload, DATA_BASE64.as_str(), message));
            }
        }
        Ok(())
    }

    /// Checks the payload that stands at `base` in what was sent.
    pub(super) fn check_payload(
        &self,
        payload: Node<'_>,
        base: &str,
        schema: &StoredSchema,
        verdict: &mut Verdict<'_>,
    ) -> Result<(), Refusal> {
        let violations = self.violations(Encoding::Json(payload), schema, verdict.room())?;
        verdict.reject_all(ErrorCode::Payload, base, violations);
        Ok(())
    }

    pub(super) fn violations(
        &self,
        encoding: Encoding<'_>,
        schema: &StoredSchema,
        limit: usize,
    ) -> Result<Vec<Violation>, Refusal> {
        let Options { strict, message, .. } = self.options;
        let source = self.state.registry.source(schema);
        let payload = Payload { encoding, strict, message };
        let found =
            self.payload_schema.violations(self.loader, source, payload, limit, &self.meter);
        found.map_err(|fault| RegistryError::Unanalysable(schema.id(), fault).into())
    }
}
