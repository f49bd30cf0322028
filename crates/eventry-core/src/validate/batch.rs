//! Many events in one request.

use std::collections::BTreeMap;

use eventry_schema::json::Document;
use serde::{Serialize, de::IgnoredAny};
use serde_json::{Deserializer, value::RawValue};

use super::{ErrorCode, EventError, Outcome, Validator, Verdict};
use crate::{Limit, Refusal, RequestFault};

/// Past this many errors in a batch, each event gets only its first. Otherwise small events with
/// many errors would make the answer a hundred times the size of the request.
const DETAILED_ERRORS: usize = 20_000;
/// Reading an event and writing its verdict take as long as this many steps of checking it.
const STEPS_PER_EVENT: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchFormat {
    Array,
    /// One event a line. Blank lines are skipped.
    Lines,
}

impl BatchFormat {
    /// Cuts a body into the texts of its events.
    pub fn split(self, body: &[u8], max_events: Limit<usize>) -> Result<Vec<&[u8]>, RequestFault> {
        let events: Vec<&[u8]> = match self {
            Self::Lines => {
                let lines = body.split(|byte| *byte == b'\n');
                lines
                    .filter(|line| !line.trim_ascii().is_empty())
                    .take(max_events.value + 1)
                    .collect()
            }
            Self::Array => {
                let events = simdutf8::basic::from_utf8(body)
                    .ok()
                    .and_then(|array| elements(array, max_events.value + 1));
                events.ok_or_else(|| RequestFault::NotAnArray(fault_of(body)))?
            }
        };
        if events.len() > max_events.value {
            return Err(RequestFault::TooManyEvents(max_events));
        }
        Ok(events)
    }
}

/// The texts of an array's first elements. Reading them as `RawValue`s would scan each twice.
fn elements(array: &str, limit: usize) -> Option<Vec<&[u8]>> {
    const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];
    let mut rest = array.trim_matches(SPACE).strip_prefix('[')?.trim_start_matches(SPACE);
    let mut texts = Vec::new();
    while rest != "]" && texts.len() < limit {
        if !texts.is_empty() {
            rest = rest.strip_prefix(',')?.trim_start_matches(SPACE);
        }
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (text, after) = rest.split_at(values.byte_offset());
        texts.push(text.as_bytes());
        rest = after.trim_start_matches(SPACE);
    }
    Some(texts)
}

/// Why a body is no array. The parser's own message about a wrong type would quote the payload.
fn fault_of(body: &[u8]) -> String {
    let parsed = serde_json::from_slice::<&RawValue>(body);
    parsed.map_or_else(|error| error.to_string(), |_| "it is another kind of value".to_owned())
}

/// The verdict on many events.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BatchVerdict<'a> {
    /// Whether every event is valid.
    pub valid: bool,
    pub total: usize,
    pub invalid: usize,
    /// The verdicts that have errors or warnings. With `normalize`, every verdict is listed.
    pub results: Vec<Verdict<'a>>,
    #[serde(skip)]
    pub outcomes: BTreeMap<Outcome, u64>,
}

impl<'a> Validator<'a> {
    pub fn batch(
        mut self,
        events: &[&[u8]],
        max_event_bytes: Limit<usize>,
    ) -> Result<BatchVerdict<'a>, Refusal> {
        let (mut results, mut errors, mut outcomes) = (Vec::new(), 0, BTreeMap::new());
        self.meter.start_batch(events.iter().map(|text| text.len()).sum());
        for (index, text) in events.iter().enumerate() {
            if !self.meter.allows(STEPS_PER_EVENT) {
                break;
            }
            let mut verdict = self.event_text(text, max_event_bytes)?;
            *outcomes.entry(verdict.outcome()).or_default() += 1;
            errors += verdict.errors.len();
            if errors >= DETAILED_ERRORS {
                self.options.max_errors = 1;
            }
            if !verdict.valid || !verdict.warnings.is_empty() || self.options.normalize.is_some() {
                verdict.index = Some(index);
                results.push(verdict);
            }
        }
        let invalid = results.iter().filter(|verdict| !verdict.valid).count();
        Ok(BatchVerdict { valid: invalid == 0, total: events.len(), invalid, results, outcomes })
    }

    /// An event that cannot be read is one invalid event, and its neighbours are still checked.
    fn event_text(&self, text: &[u8], max_bytes: Limit<usize>) -> Result<Verdict<'a>, Refusal> {
        match read_event(text, max_bytes) {
            Ok(document) => self.event(document.root()),
            Err(error) => Ok(Verdict::new(self.options.max_errors).rejecting(error)),
        }
    }
}

/// Parses one event of a batch.
pub fn read_event(text: &[u8], max_bytes: Limit<usize>) -> Result<Document<'_>, EventError> {
    if text.len() > max_bytes.value {
        let message = format!("the event is over {} bytes{}", max_bytes.value, max_bytes.hint());
        return Err(EventError::new(ErrorCode::TooLarge, "", message));
    }
    Document::parse(text)
        .map_err(|fault| EventError::new(ErrorCode::InvalidJson, "", fault.to_string()))
}
