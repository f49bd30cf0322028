//! CloudEvents' binary mode: the attributes in headers, and the payload as the body.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use percent_encoding::percent_decode;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{ErrorCode, EventError, Validator, Verdict};
use crate::{
    catalog::Refusal,
    schema::{Warning, json::Node, pointer::pointer_to},
};

/// A binary-mode event, rebuilt in the structured form that the rules are written for.
#[derive(Default, Serialize)]
pub struct BinaryEvent<'b> {
    #[serde(flatten)]
    attributes: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<&'b RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data_base64: Option<String>,
    #[serde(skip)]
    errors: Vec<EventError>,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

impl<'b> BinaryEvent<'b> {
    /// Takes a `ce-` header, by the name after that prefix.
    pub fn add_header(&mut self, name: &str, value: &[u8]) {
        let value = unquote(value);
        let is_escape = |rest: &[u8]| matches!(rest, [a, b, ..] if [a, b].iter().all(|d| d.is_ascii_hexdigit()));
        let decoded = if value.split(|byte| *byte == b'%').skip(1).all(is_escape) {
            percent_decode(&value).collect()
        } else {
            // The Go and Java SDKs send values as they are.
            let message = format!("ce-{name} has a % that is no escape, so it is taken as written");
            self.warnings.push(Warning::new("unescaped_header", message));
            value
        };
        let text = String::from_utf8(decoded).unwrap_or_else(|error| {
            self.fault(name, "is not UTF-8 once it is percent-decoded");
            String::from_utf8_lossy(error.as_bytes()).into_owned()
        });
        if matches!(name, "data" | "data_base64") {
            self.fault(name, "is no attribute: the payload is the body");
        } else if self.attributes.insert(name.to_owned(), text).is_some() {
            self.fault(name, "is sent twice");
        }
    }

    pub fn set_content_type(&mut self, content_type: &str) {
        self.attributes.insert("datacontenttype".to_owned(), content_type.to_owned());
    }

    pub fn set_json_body(&mut self, body: &'b [u8]) -> Result<(), serde_json::Error> {
        self.data = Some(serde_json::from_slice(body)?);
        Ok(())
    }

    pub fn set_opaque_body(&mut self, body: &[u8]) {
        self.data_base64 = Some(BASE64_STANDARD.encode(body));
    }

    fn fault(&mut self, name: &str, fault: &str) {
        let path = pointer_to(name);
        self.errors.push(EventError::new(ErrorCode::Envelope, path, format!("ce-{name} {fault}")));
    }
}

/// The HTTP binding allows a value to be a quoted string (RFC 7230, section 3.2.6).
fn unquote(value: &[u8]) -> Vec<u8> {
    let [b'"', inner @ .., b'"'] = value else { return value.to_vec() };
    let mut bytes = inner.iter().copied();
    std::iter::from_fn(|| {
        bytes.next().and_then(|b| if b == b'\\' { bytes.next() } else { Some(b) })
    })
    .collect()
}

impl<'a> Validator<'a> {
    /// `structured` is the parsed serialization of `binary`.
    pub fn binary_event(
        &self,
        binary: &BinaryEvent<'_>,
        structured: Node<'_>,
    ) -> Result<Verdict<'a>, Refusal> {
        let mut verdict = self.event(structured)?;
        verdict.warnings.extend_from_slice(&binary.warnings);
        for error in &binary.errors {
            (verdict.event, verdict.exchange, verdict.routing_key) = (None, None, None);
            verdict.reject(error.clone());
        }
        Ok(verdict)
    }
}
