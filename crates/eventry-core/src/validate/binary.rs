//! CloudEvents' binary mode: the attributes in headers, and the payload as the body.

use base64::prelude::{BASE64_STANDARD, Engine};
use eventry_schema::{
    Encoding, Payload, Schema, Warning,
    json::{Document, Node, Typing, bytes_of, is_literal},
    pointer::pointer_to,
};
use indexmap::IndexMap;
use percent_encoding::percent_decode;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_with::skip_serializing_none;

use super::{ErrorCode, EventError, Validator, Verdict, identify::ResolvedType};
use crate::{ReadError, Refusal, RequestFault, events::Envelope};

/// An envelope may accept a header both as a string and as a number or boolean. At most this many
/// combinations of such choices are tried.
const MAX_COMBINATIONS: usize = 32;

/// A binary-mode event, to be rebuilt in the structured form that the rules are written for.
#[derive(Default)]
pub struct BinaryEvent<'b> {
    attributes: IndexMap<String, String>,
    data: Option<&'b RawValue>,
    data_base64: Option<String>,
    errors: Vec<EventError>,
    warnings: Vec<Warning>,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Structured<'e> {
    #[serde(flatten)]
    attributes: IndexMap<&'e str, Box<RawValue>>,
    data: Option<&'e RawValue>,
    data_base64: Option<&'e str>,
}

impl<'b> BinaryEvent<'b> {
    /// Takes a `ce-` header, by the name after that prefix.
    pub fn add_header(&mut self, name: &str, value: &[u8]) {
        let value = unquote(value);
        let is_escape =
            |rest: &[u8]| rest.get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit));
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
        let essence = |text: &str| text.split(';').next().map(|name| name.trim().to_lowercase());
        let header = self.attributes.insert("datacontenttype".to_owned(), content_type.to_owned());
        if header.is_some_and(|header| essence(&header) != essence(content_type)) {
            self.fault("datacontenttype", "differs from Content-Type, which takes its place");
        }
    }

    pub fn set_json_body(&mut self, body: &'b [u8]) -> Result<(), serde_json::Error> {
        self.data = Some(serde_json::from_slice(body)?);
        Ok(())
    }

    pub fn set_opaque_body(&mut self, body: &[u8]) {
        self.data_base64 = Some(BASE64_STANDARD.encode(body));
    }

    /// The structured form, in which only the `typed` attributes are not strings.
    pub fn structured(&self, typed: &[&str]) -> Result<Vec<u8>, RequestFault> {
        let attributes = self.attributes.iter().map(|(name, text)| {
            let is_typed = typed.contains(&name.as_str());
            let value =
                if is_typed { RawValue::from_string(text.clone()) } else { to_raw_value(text) };
            Ok((name.as_str(), value?))
        });
        let structured = Structured {
            attributes: attributes
                .collect::<serde_json::Result<_>>()
                .map_err(RequestFault::not_json)?,
            data: self.data,
            data_base64: self.data_base64.as_deref(),
        };
        serde_json::to_vec(&structured).map_err(RequestFault::not_json)
    }

    fn fault(&mut self, name: &str, fault: &str) {
        let path = pointer_to(name);
        self.errors.push(EventError::new(ErrorCode::Envelope, path, format!("ce-{name} {fault}")));
    }
}

/// Undoes the quoting that the HTTP binding allows in a value (RFC 7230, section 3.2.6).
fn unquote(value: &[u8]) -> Vec<u8> {
    let [b'"', inner @ .., b'"'] = value else { return value.to_vec() };
    let mut bytes = inner.iter().copied();
    std::iter::from_fn(|| {
        bytes.next().and_then(|byte| if byte == b'\\' { bytes.next() } else { Some(byte) })
    })
    .collect()
}

impl<'a> Validator<'a> {
    /// Checks a binary-mode event. `untyped` is the structured form of `binary`, with each
    /// attribute as a string.
    pub fn binary_event(
        &self,
        binary: &BinaryEvent<'_>,
        untyped: Node<'_>,
    ) -> Result<Verdict<'a>, ReadError> {
        self.meter.start_event(bytes_of(untyped).len());
        let typed = match self.identify(untyped, &mut Verdict::new(0))? {
            Some(ResolvedType { envelope, .. }) => self.typed_attributes(binary, envelope)?,
            None => Vec::new(),
        };
        let mut verdict = if typed.is_empty() {
            self.event(untyped)?
        } else {
            let text = binary.structured(&typed)?;
            self.event(Document::parse(&text).map_err(RequestFault::not_json)?.root())?
        };
        verdict.warnings.extend_from_slice(&binary.warnings);
        for error in &binary.errors {
            (verdict.event, verdict.exchange, verdict.routing_key) = (None, None, None);
            verdict.reject(error.clone());
        }
        Ok(verdict)
    }

    /// The attributes whose headers stand for a number or a boolean. Where the envelope leaves a
    /// choice, the first combination with the fewest violations is taken. Strings come first.
    fn typed_attributes<'e>(
        &self,
        binary: &'e BinaryEvent<'_>,
        envelope: &Envelope,
    ) -> Result<Vec<&'e str>, ReadError> {
        let (mut typed, mut open) = (Vec::new(), Vec::new());
        for (name, text) in binary.attributes.iter().filter(|(_, text)| is_literal(text)) {
            match self.typing(name, text, envelope)? {
                Typing::Text => {}
                Typing::Literal => typed.push(name.as_str()),
                Typing::Either => open.push(name.as_str()),
            }
        }
        if open.is_empty() {
            return Ok(typed);
        }
        let mut combinations = vec![typed.clone()];
        for name in &open {
            let room = MAX_COMBINATIONS - combinations.len();
            let with_name = combinations
                .iter()
                .take(room)
                .map(|combination| [combination, &[*name][..]].concat());
            combinations.extend(Vec::from_iter(with_name));
        }
        if combinations.len() == MAX_COMBINATIONS {
            combinations.push([typed, open].concat());
        }
        let mut best = (usize::MAX, Vec::new());
        for combination in combinations {
            let event = binary.structured(&combination)?;
            if !self.meter.allows(event.len()) {
                break;
            }
            let faults = self.count_violations(&event, envelope)?;
            if faults < best.0 {
                best = (faults, combination);
            }
            if faults == 0 {
                break;
            }
        }
        Ok(best.1)
    }

    fn typing(&self, name: &str, literal: &str, envelope: &Envelope) -> Result<Typing, Refusal> {
        let is_version = envelope.layout.version.as_ref().is_some_and(|at| at.keys() == [name]);
        if is_version && literal.parse::<i64>().is_ok() {
            return Ok(Typing::Literal);
        }
        // The rules of CloudEvents let any extension have any type, which types none of them.
        Ok(match &*self.loader.load(&envelope.own_source)? {
            Schema::Json(schema) if self.meter.allows(schema.typing_steps(name)) => {
                schema.typing(name, literal)
            }
            _ => Typing::Text,
        })
    }

    fn count_violations(&self, event: &[u8], envelope: &Envelope) -> Result<usize, ReadError> {
        let event = Document::parse(event).map_err(RequestFault::not_json)?;
        let (whole, limit) = (Payload::new(Encoding::Json(event.root())), self.options.max_errors);
        Ok(self
            .envelope_schema
            .violations(self.loader, &envelope.source, whole, limit, &self.meter)?
            .len())
    }
}
