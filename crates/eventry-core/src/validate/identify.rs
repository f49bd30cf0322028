//! Finding an event's type and version.

use std::sync::LazyLock;

use eventry_schema::json::{self, Node};
use jsonschema::json::Node as _;

use super::{ErrorCode, EventError, Validator, Verdict};
use crate::{
    Refusal,
    events::{Envelope, EventType, EventVersion, Pointer},
    registry::MAX_NAME_BYTES,
};

/// The search for a near name takes at most about as long as this many steps of checking.
const STEPS_PER_HINT: usize = 60_000;
/// How alike two names must be, from 0 to 1, for one to be suggested for the other.
const MIN_LIKENESS: f64 = 0.4;

static TOP_LEVEL_TYPE: LazyLock<Pointer> = LazyLock::new(|| Pointer::field("type"));

/// What an event's `type` turned out to mean.
#[derive(Clone, Copy)]
pub(super) struct ResolvedType<'a> {
    pub event_type: &'a EventType,
    pub envelope: &'a Envelope,
    /// Where in the event the name was found.
    pub pointer: &'a Pointer,
    /// The alias that the event used in place of the name.
    pub alias: Option<&'a str>,
    /// The version that a final `.v<N>` gave.
    pub suffix: Option<EventVersion>,
}

impl ResolvedType<'_> {
    pub fn version(&self, event: Node<'_>) -> Result<EventVersion, EventError> {
        let Some(pointer) = &self.envelope.layout.version else {
            return Ok(self.suffix.unwrap_or_default());
        };
        let Some(value) = pointer.find(event).filter(|value| !value.is_null()) else {
            return Ok(EventVersion::FIRST);
        };
        json::as_u32(&value).map(EventVersion).ok_or_else(|| {
            let range = self.event_type.definition.versions;
            let message = format!("the version must be an integer in the range {range}");
            EventError::new(ErrorCode::UnsupportedVersion, pointer.as_str(), message)
        })
    }
}

impl<'a> Validator<'a> {
    /// Finds the event's type. If there is none, the reason goes into the verdict.
    pub(super) fn identify(
        &self,
        event: Node<'_>,
        verdict: &mut Verdict<'a>,
    ) -> Result<Option<ResolvedType<'a>>, Refusal> {
        let pointer = self.options.envelope.map_or(&*TOP_LEVEL_TYPE, |asked| &asked.layout.r#type);
        let found = pointer.find(event);
        let Some(name) = found.and_then(|name| name.as_string()) else {
            let (path, keyword, message) = match found {
                _ if event.as_object().is_none() => ("", "type", "an event must be a JSON object"),
                None => (pointer.as_str(), "required", "the event has no type"),
                Some(_) => (pointer.as_str(), "type", "the type must be a string"),
            };
            verdict
                .reject(EventError::new(ErrorCode::Envelope, path, message).with_keyword(keyword));
            return Ok(None);
        };
        let Some(resolved) = self.resolve(&name, pointer)? else {
            let message = self.unknown_type_message(&name);
            verdict.reject(EventError::new(ErrorCode::UnknownType, pointer.as_str(), message));
            return Ok(None);
        };

        verdict.r#type = Some(&resolved.event_type.name);
        if let Some(asked) = self.options.envelope
            && asked.name != resolved.envelope.name
            && asked.layout != resolved.envelope.layout
        {
            let (own, asked) = (&resolved.envelope.name, &asked.name);
            let message = format!("{name} comes in the envelope {own}, not in {asked}");
            verdict.reject(EventError::new(ErrorCode::Envelope, pointer.as_str(), message));
        }
        Ok(Some(resolved))
    }

    /// Looks a type up by its name or an alias, either of which may end in a version.
    fn resolve(
        &self,
        sent: &str,
        pointer: &'a Pointer,
    ) -> Result<Option<ResolvedType<'a>>, Refusal> {
        let catalog = &self.state.catalog;
        // No declared name ends in a version, so one lookup is enough.
        let (name, suffix) = match EventVersion::split_from(sent) {
            Some((stem, version)) => (stem, Some(version)),
            None => (sent, None),
        };
        let Some(event_type) = catalog.type_called(name) else { return Ok(None) };
        let envelope = catalog.require_envelope(&event_type.definition.envelope)?;
        if suffix.is_some() && envelope.layout.version.is_some() {
            return Ok(None);
        }
        let mut aliases = event_type.definition.aliases.iter().map(String::as_str);
        let alias = aliases.find(|alias| *alias == name);
        Ok(Some(ResolvedType { event_type, envelope, pointer, alias, suffix }))
    }

    fn unknown_type_message(&self, name: &str) -> String {
        if name.len() > MAX_NAME_BYTES {
            return format!(
                "the type is longer than the {MAX_NAME_BYTES} bytes that a name may have"
            );
        }
        let mut message = format!("no event type is declared as {name:?}");
        if let Some(left) = self.hints_left.get().checked_sub(1)
            && self.meter.allows(STEPS_PER_HINT)
        {
            self.hints_left.set(left);
            message.extend(self.nearest_name(name).map(|near| format!("; did you mean {near:?}?")));
        }
        message
    }

    fn nearest_name<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        // The distance costs the product of two lengths, so long names get fewer candidates.
        let each_side = 200_000 / name.len().max(32).pow(2) + 1;
        let lowercase = name.to_lowercase();
        let likeness = |declared: &str| match declared.strip_suffix(name) {
            // The sender left out the prefix, as in `order.placed` for `com.example.order.placed`.
            Some(prefix) if prefix.ends_with('.') => 0.99,
            _ => strsim::normalized_damerau_levenshtein(&declared.to_lowercase(), &lowercase),
        };
        let candidates = self.state.catalog.types_around(name, each_side);
        let scored = candidates.map(|declared| (likeness(declared), &**declared));
        let (score, nearest) = scored.max_by(|(one, _), (other, _)| one.total_cmp(other))?;
        (score >= MIN_LIKENESS).then_some(nearest)
    }
}
