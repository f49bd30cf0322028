//! A bare payload for any stored schema: JSON, or bytes with or without Confluent's framing.

use eventry_schema::{Encoding, Payload, json::Node};

use super::{ErrorCode, EventError, Validator, Verdict};
use crate::{
    Refusal,
    registry::{SchemaId, Version},
};

#[derive(Clone, Copy)]
pub enum BarePayload<'p> {
    Json(Node<'p>),
    Binary(&'p [u8]),
}

/// Confluent's framing is a zero, and the schema's id in four bytes.
fn unframe(bytes: &[u8]) -> Option<(SchemaId, &[u8])> {
    let (id, rest) = bytes.strip_prefix(&[0])?.split_first_chunk()?;
    Some((SchemaId(i32::from_be_bytes(*id)), rest))
}

impl<'a> Validator<'a> {
    pub fn payload(
        &self,
        payload: BarePayload<'_>,
        version: &'a Version,
    ) -> Result<Verdict<'a>, Refusal> {
        let mut verdict = Verdict::new(self.options.max_errors);
        let (schema, limit) = (&version.schema, verdict.room());
        (verdict.schema_id, verdict.revision) = (Some(schema.id()), version.revision.as_ref());

        let (plain, frame) = match payload {
            BarePayload::Json(node) => (Encoding::Json(node), None),
            BarePayload::Binary(bytes) => (Encoding::Binary(bytes), unframe(bytes)),
        };
        self.meter.start_event(Payload::new(plain).bytes());
        let framed = frame.filter(|(id, _)| *id == schema.id());
        let framed = framed
            .map(|(_, rest)| self.violations(Encoding::Framed(rest), schema, limit))
            .transpose()?;
        if framed.as_ref().is_some_and(Vec::is_empty) {
            return Ok(verdict);
        }
        // Avro without framing can start with a zero too.
        let violations = self.violations(plain, schema, limit)?;
        if violations.is_empty() {
            return Ok(verdict);
        }
        if let Some((id, _)) = frame.filter(|(id, _)| *id != schema.id() && id.0 > 0) {
            let message = format!(
                "if this is Confluent's framing, it names the schema {id} and not {}",
                schema.id()
            );
            verdict
                .reject(EventError::new(ErrorCode::Payload, "", message).with_keyword("framing"));
        }
        verdict.reject_all(ErrorCode::Payload, "", framed.unwrap_or(violations));
        Ok(verdict)
    }
}
