//! Confluent's subjects, in any format.

use std::{collections::BTreeSet, sync::Arc};

use askama::Template;
use eventry_core::{
    events::{EventType, EventVersion},
    registry::{Mode, Subject, Version, VersionNumber, VersionSelector, Visibility},
};
use eventry_schema::{FieldTable, Format, InvalidSchema, Level, Loader};
use serde::Deserialize;

use super::{
    heading::{Heading, Tab},
    listing::pretty_text,
    page::{Frame, Html, PageRequest, Section},
    paging::Paged,
    search::{Hit, Search},
    wording,
};
use crate::http::{
    ApiError,
    extract::{Path, Query},
};

const MAX_REFERRERS: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SubjectFilters {
    q: String,
    format: String,
}

#[derive(Template)]
#[template(path = "subjects.html")]
struct SubjectsPage<'a> {
    frame: Frame<'a>,
    filters: &'a SubjectFilters,
    search: &'a Search,
    list: Paged<Hit<&'a Arc<Version>>>,
}

/// Lists the subjects, except for those of event types, which have pages of their own.
pub(super) async fn list(
    request: PageRequest,
    Query(filters): Query<SubjectFilters>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let (registry, search) = (&state.registry, &Search::new(&filters.q));
        let plain = registry.subjects("").filter(|subject| state.catalog.owner(subject).is_none());
        let latest = plain.filter_map(|subject| registry.latest(subject));
        let is_in_format = |version: &&Arc<Version>| {
            filters.format.is_empty() || filters.format == version.schema.content.format.name()
        };
        let hits = latest.filter(is_in_format).filter_map(|version| {
            let field_names =
                || vec![request.caches().field_names(registry.source(&version.schema))];
            search.find(version, [&*version.subject].into_iter(), field_names)
        });
        let (frame, list) = (request.frame(Section::Subjects), Paged::of(hits.collect(), request));
        Ok(Html::of(SubjectsPage { frame, filters: &filters, search, list }))
    });
    page.await
}

#[derive(Deserialize)]
pub(super) struct SubjectVersionQuery {
    version: Option<i32>,
}

#[derive(Template)]
#[template(path = "subject.html")]
struct SubjectPage<'a> {
    frame: Frame<'a>,
    heading: Heading<'a>,
    version: &'a Version,
    is_latest: bool,
    owner: Option<(&'a Arc<EventType>, EventVersion)>,
    level: Level,
    mode: Mode,
    referrers: BTreeSet<&'a Subject>,
    fields: Result<FieldTable, InvalidSchema>,
    text: String,
}

pub(super) async fn show(
    request: PageRequest,
    Path(subject): Path<Subject>,
    Query(wanted): Query<SubjectVersionQuery>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let registry = &state.registry;
        let latest = registry.latest(&subject);
        let newest = latest.or_else(|| registry.versions(&subject).next_back());
        let number = wanted.version.map(VersionNumber).or(newest.map(|version| version.number));
        let selector = number.map_or(VersionSelector::Latest, VersionSelector::Number);
        let version = registry.select(&subject, selector, Visibility::All)?;
        let source = registry.source(&version.schema);
        let referrers = registry.referrers(version).flat_map(|key| registry.holders(key));
        let referrers = referrers.filter(|holder| !holder.deleted).map(|holder| &holder.subject);
        Ok(Html::of(SubjectPage {
            frame: request.frame(Section::Subjects),
            heading: Heading::of_subject(&request.links, state, &subject, Tab::Overview),
            version,
            is_latest: latest.is_some_and(|latest| latest.number == version.number),
            owner: state.catalog.owner(&subject),
            level: registry.effective_config(&subject).compatibility.unwrap_or_default(),
            mode: registry.effective_mode(&subject),
            referrers: BTreeSet::from_iter(referrers).into_iter().take(MAX_REFERRERS).collect(),
            fields: request.caches().load(source).map(|schema| schema.fields()),
            text: pretty_text(source),
        }))
    });
    page.await
}
