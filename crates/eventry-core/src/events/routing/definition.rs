use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::queues::{self, MAX_KEY_BYTES};

/// Where events of a type are published, and what happens when a consumer fails.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Routing {
    pub exchange: String,
    /// `{name}` stands for a top-level field of the payload. The default is the type's name.
    pub routing_key: Option<String>,
    /// The wait before each retry.
    pub retry_delays_seconds: Option<Vec<u32>>,
    /// How long the dead-letter queue keeps a message.
    pub dead_letter_days: Option<u32>,
}

/// A piece of a routing key.
#[derive(Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    Text(&'a str),
    Field(&'a str),
}

/// The part of a routing that producers and bindings depend on.
#[derive(PartialEq, Eq)]
pub(crate) struct Address<'a> {
    exchange: &'a str,
    key: Vec<Segment<'a>>,
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key.iter().try_for_each(|segment| match segment {
            Segment::Text(text) => f.write_str(text),
            Segment::Field(field) => write!(f, "{{{field}}}"),
        })?;
        write!(f, " on the exchange {}", self.exchange)
    }
}

impl Routing {
    pub(crate) fn address<'a>(&'a self, type_name: &'a str) -> Address<'a> {
        Address { exchange: &self.exchange, key: self.segments(type_name) }
    }

    pub fn template<'a>(&'a self, type_name: &'a str) -> &'a str {
        self.routing_key.as_deref().unwrap_or(type_name)
    }

    pub fn dead_letter_queue(&self) -> String {
        queues::dead_letter_queue(&self.exchange)
    }

    /// The pieces of the routing key, for a routing that has passed its check.
    pub fn segments<'a>(&'a self, type_name: &'a str) -> Vec<Segment<'a>> {
        let template = self.routing_key.as_deref().and_then(parse_template);
        template.unwrap_or_else(|| vec![Segment::Text(type_name)])
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let fields =
            [("exchange", Some(&self.exchange)), ("routingKey", self.routing_key.as_ref())];
        for (field, value) in fields {
            if value.is_some_and(|value| !(1..=MAX_KEY_BYTES).contains(&value.len())) {
                return Err(format!("routing.{field} must have 1 to {MAX_KEY_BYTES} bytes"));
            }
        }
        match &self.routing_key {
            Some(key) if parse_template(key).is_none() => Err(format!(
                "routing.routingKey {key:?} has a brace that is not part of a {{field}}"
            )),
            _ => Ok(()),
        }
    }
}

/// How long an exchange with these routings keeps dead letters, where `None` is for ever. It is the
/// longest that any asks for, so that no type's dead letters go before their time.
pub fn dead_letter_days<'a>(routings: impl IntoIterator<Item = &'a Routing>) -> Option<u32> {
    let mut routings = routings.into_iter();
    routings.try_fold(0, |longest, routing| Some(routing.dead_letter_days?.max(longest)))
}

fn parse_template(template: &str) -> Option<Vec<Segment<'_>>> {
    let mut pieces = template.split('{');
    let mut segments = vec![Segment::Text(pieces.next()?)];
    for piece in pieces {
        let (field, text) = piece.split_once('}').filter(|(field, _)| !field.is_empty())?;
        segments.extend([Segment::Field(field), Segment::Text(text)]);
    }
    let has_stray_brace =
        |segment: &Segment| matches!(segment, Segment::Text(text) if text.contains('}'));
    (!segments.iter().any(has_stray_brace)).then_some(segments)
}
