//! The overview of one version of an event type.

use std::sync::Arc;

use askama::Template;
use eventry_core::{
    Refusal, State,
    events::{Envelope, EventType, EventVersion},
    registry::Version,
};
use eventry_schema::{FieldTable, Loader};
use serde::Deserialize;
use serde_json::Value;

use super::{
    diagram::Diagram,
    heading::{Heading, Tab},
    links::encoded,
    listing::Listing,
    page::{Frame, Html, PageRequest, Section},
    wording,
};
use crate::http::{
    ApiError,
    extract::{Path, Query},
};

#[derive(Clone, Copy, Deserialize)]
pub(super) struct EventVersionQuery {
    pub version: Option<EventVersion>,
}

impl EventVersionQuery {
    /// The type that has the name or the alias, and by default the highest version in its range.
    pub fn find<'a>(
        self,
        state: &'a State,
        name: &str,
    ) -> Result<(&'a EventType, EventVersion), Refusal> {
        let found = state.catalog.require_type_called(name)?;
        let version = self.version.unwrap_or(found.definition.versions.max);
        if state.known_versions(found).contains(&version) {
            return Ok((found, version));
        }
        let wanted = format!("of version {version}");
        Err(Refusal::RevisionNotFound { name: name.to_owned(), wanted })
    }
}

struct VersionRow<'a> {
    number: EventVersion,
    standing: &'static str,
    newest: Option<&'a Arc<Version>>,
    readers: Vec<&'a String>,
}

impl<'a> VersionRow<'a> {
    fn of(state: &'a State, event_type: &'a EventType, number: EventVersion) -> Self {
        let range = event_type.definition.versions;
        let standing = match number {
            _ if number < range.min => "retired",
            _ if number > range.max => "upcoming",
            _ if event_type.deprecates(number) => "deprecated",
            _ => "accepted",
        };
        let newest = state.newest_revision(event_type, number);
        Self { number, standing, newest, readers: event_type.readers(number).collect() }
    }
}

#[derive(Template)]
#[template(path = "event_type.html")]
struct EventTypePage<'a> {
    frame: Frame<'a>,
    heading: Heading<'a>,
    event_type: &'a EventType,
    version: EventVersion,
    versions: Vec<VersionRow<'a>>,
    diagram: Diagram<'a>,
    fields: Option<FieldTable>,
    envelope: &'a Envelope,
    envelope_fields: FieldTable,
    example: Listing,
    is_example_valid: bool,
    curl: String,
}

pub(super) async fn show(
    request: PageRequest,
    Path(name): Path<String>,
    Query(wanted): Query<EventVersionQuery>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let ((event_type, version), caches) = (wanted.find(state, &name)?, request.caches());
        let envelope = state.catalog.require_envelope(&event_type.definition.envelope)?;
        let newest = state.newest_revision(event_type, version);
        let schema = newest
            .map(|revision| caches.load(state.registry.source(&revision.schema)))
            .transpose()?;
        let example = state.example_event(event_type, version, caches);
        let versions = state.known_versions(event_type).into_iter();
        Ok(Html::of(EventTypePage {
            frame: request.frame(Section::Events),
            heading: Heading::of_type(request, state, event_type, wanted.version, Tab::Overview),
            event_type,
            version,
            versions: versions.map(|number| VersionRow::of(state, event_type, number)).collect(),
            diagram: Diagram::of(&[event_type], &request.links),
            fields: schema.map(|schema| schema.fields()),
            envelope,
            envelope_fields: caches.load(envelope.source())?.fields(),
            example: Listing::of(&example.event, []),
            is_example_valid: example.is_valid,
            curl: curl(&example.event, envelope, request.has_key),
        }))
    });
    page.await
}

/// The page's script puts the address at which the browser sees the server in the variable's place.
fn curl(event: &Value, envelope: &Envelope, needs_key: bool) -> String {
    let query = match envelope.layout().r#type.as_str() {
        "/type" => String::new(),
        _ => format!("?envelope={}", encoded(&envelope.name)),
    };
    let key = if needs_key { r#" -H "Authorization: Bearer $EVENTRY_KEY""# } else { "" };
    let event = event.to_string().replace('\'', r"'\''");
    format!(r#"curl -s "$EVENTRY_URL/api/v1/validate{query}"{key} -d '{event}'"#)
}
