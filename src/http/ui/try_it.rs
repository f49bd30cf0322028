//! "Try it": the verdict on an edited event, and on an edited schema. Nothing is stored.

use askama::Template;
use axum::body::Body;
use eventry_core::{
    Refusal, State,
    decide::{Force, Judgement, Registered},
    events::{EventType, EventVersion},
    registry::{Requested, Submission, SubmittedReference, VersionSelector},
    validate::{Generators, Options, Validator, Verdict, read_event},
};
use eventry_schema::{Finding, Format, bom::BOM};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::{
    event_type::EventVersionQuery,
    heading::{Heading, Tab},
    listing::{Listing, indented, pretty_text},
    page::{Frame, Html, PageRequest, Section},
    wording,
};
use crate::{
    http::{
        ApiError, Code,
        extract::{Path, Query, read_body},
    },
    node::NodeError,
};

const FIRST_SCHEMA: &str = "{\n  \"type\": \"object\",\n  \"properties\": {}\n}";

/// The fields of either form.
#[derive(Default, Deserialize)]
struct Form {
    event: Option<String>,
    strict: Option<String>,
    schema: Option<String>,
}

enum EventOutcome<'a> {
    Unreadable(String),
    Judged(Box<Verdict<'a>>, Listing),
}

enum SchemaOutcome {
    Unusable(String),
    Accepted(Registered),
    Refused(Box<Judgement>),
}

#[derive(Template)]
#[template(path = "try_it.html")]
struct TryItPage<'a> {
    frame: Frame<'a>,
    heading: Heading<'a>,
    version: EventVersion,
    event: String,
    is_strict: bool,
    event_outcome: EventOutcome<'a>,
    schema: String,
    schema_outcome: Option<SchemaOutcome>,
}

impl TryItPage<'_> {
    fn counterexample(finding: &Finding) -> Option<Listing> {
        let example = finding.example.as_ref()?.to_value()?;
        Some(Listing::of(&example, [(&*finding.path, &*finding.message)]))
    }
}

pub(super) async fn show(
    request: PageRequest,
    Path(name): Path<String>,
    Query(wanted): Query<EventVersionQuery>,
) -> Result<Html, ApiError> {
    page(request, name, wanted, Form::default(), None).await
}

pub(super) async fn submit(
    request: PageRequest,
    Path(name): Path<String>,
    Query(wanted): Query<EventVersionQuery>,
    body: Body,
) -> Result<Html, ApiError> {
    let body = read_body(body, request.app.limits.quoted_schema()).await?;
    let mut form: Form = serde_urlencoded::from_bytes(&body)
        .map_err(|fault| ApiError::new(Code::BadRequest, format!("Invalid form: {fault}.")))?;
    for text in [&mut form.event, &mut form.schema].into_iter().flatten() {
        *text = text.trim_start_matches(BOM).to_owned();
    }
    let outcome = match &form.schema {
        Some(schema) => Some(try_schema(&request, &name, wanted, schema).await?),
        None => None,
    };
    page(request, name, wanted, form, outcome).await
}

async fn page(
    request: PageRequest,
    name: String,
    wanted: EventVersionQuery,
    form: Form,
    schema_outcome: Option<SchemaOutcome>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let (event_type, version) = wanted.find(state, &name)?;
        let example =
            || indented(&state.example_event(event_type, version, request.caches()).event);
        let (event, is_strict) = (form.event.unwrap_or_else(example), form.strict.is_some());
        let newest = || match state.newest_revision(event_type, version) {
            Some(newest) => pretty_text(state.registry.source(&newest.schema)),
            None => FIRST_SCHEMA.to_owned(),
        };
        Ok(Html::of(TryItPage {
            frame: request.frame(Section::Events),
            heading: Heading::of_type(request, state, event_type, wanted.version, Tab::TryIt),
            version,
            event_outcome: try_event(request, state, event_type, &event, is_strict)?,
            event,
            is_strict,
            schema: form.schema.unwrap_or_else(newest),
            schema_outcome,
        }))
    });
    page.await
}

fn try_event<'a>(
    request: &'a PageRequest,
    state: &'a State,
    event_type: &EventType,
    text: &str,
    strict: bool,
) -> Result<EventOutcome<'a>, Refusal> {
    let limits = &request.app.limits;
    let document = match read_event(text.as_bytes(), limits.event().into()) {
        Ok(document) => document,
        Err(fault) => return Ok(EventOutcome::Unreadable(fault.message)),
    };
    let options = Options {
        envelope: Some(state.catalog.require_envelope(&event_type.definition.envelope)?),
        strict,
        normalize: Some(Generators { now: Timestamp::now(), uuid: Uuid::new_v4 }),
        message: None,
        max_errors: limits.max_errors,
    };
    let verdict = Validator::new(state, request.caches(), options).event(document.root())?;
    let remarks = verdict.errors.iter().map(|error| (&*error.path, &*error.message));
    let listing = Listing::of(&serde_json::from_str::<Value>(text).unwrap_or_default(), remarks);
    Ok(EventOutcome::Judged(Box::new(verdict), listing))
}

/// A dry run of its registration, with the references of the newest revision.
async fn try_schema(
    request: &PageRequest,
    name: &str,
    wanted: EventVersionQuery,
    text: &str,
) -> Result<SchemaOutcome, ApiError> {
    let (node, limit) = (&request.app.node, request.app.limits.schema());
    if text.len() > limit.bytes {
        return Ok(SchemaOutcome::Unusable(format!("It is over {limit}.")));
    }
    if text.trim().is_empty() {
        return Ok(SchemaOutcome::Unusable("It is empty.".to_owned()));
    }
    let target = node.read_confirmed(|state| {
        let (event_type, version) = wanted.find(state, name)?;
        let newest = state.newest_revision(event_type, version);
        let references = newest.iter().flat_map(|revision| &revision.schema.content.references);
        let references = references.map(|reference| SubmittedReference {
            name: reference.name.clone(),
            subject: reference.subject.clone(),
            version: VersionSelector::Number(reference.version),
        });
        Ok((Requested::named(&event_type.subject(version)), references.collect()))
    });
    let (subject, references) = target.await?;
    let registration = Submission { references, ..Submission::plain(Format::Json, text) }.into();
    match node.dry_run(move |tx| tx.register(&subject, &registration, Force::No)).await {
        Ok(registered) => Ok(SchemaOutcome::Accepted(registered)),
        Err(NodeError::Refused(Refusal::Incompatible(why))) => Ok(SchemaOutcome::Refused(why)),
        Err(NodeError::Refused(refusal)) => Ok(SchemaOutcome::Unusable(refusal.to_string())),
        Err(error) => Err(error.into()),
    }
}
