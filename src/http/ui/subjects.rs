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
    listing::laid_out,
    page::{Frame, Html, Section, Visit},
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
pub(super) struct Filters {
    q: String,
    format: String,
}

#[derive(Template)]
#[template(path = "subjects.html")]
struct SubjectsPage<'a> {
    frame: Frame<'a>,
    filters: &'a Filters,
    search: &'a Search,
    list: Paged<Hit<&'a Arc<Version>>>,
}

/// Those of event types are left out: they have better pages.
pub(super) async fn list(visit: Visit, Query(filters): Query<Filters>) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let (registry, search) = (&state.registry, &Search::new(&filters.q));
        let plain = registry.subjects("").filter(|it| state.catalog.owner(it).is_none());
        let latest = plain.filter_map(|subject| registry.latest(subject));
        let is_in_format = |it: &&Arc<Version>| {
            filters.format.is_empty() || filters.format == it.schema.content.format.name()
        };
        let hits = latest.filter(is_in_format).filter_map(|it| {
            let field_names = || vec![visit.caches().field_names(registry.source(&it.schema))];
            search.find(it, [&*it.subject].into_iter(), field_names)
        });
        let (frame, list) = (visit.frame(Section::Subjects), Paged::of(hits.collect(), visit));
        Ok(Html::of(SubjectsPage { frame, filters: &filters, search, list }))
    });
    page.await
}

#[derive(Deserialize)]
pub(super) struct Wanted {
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
    visit: Visit,
    Path(subject): Path<Subject>,
    Query(wanted): Query<Wanted>,
) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let registry = &state.registry;
        let latest = registry.latest(&subject);
        let newest = latest.or_else(|| registry.versions(&subject).next_back());
        let number = wanted.version.map(VersionNumber).or(newest.map(|it| it.number));
        let selector = number.map_or(VersionSelector::Latest, VersionSelector::Number);
        let version = registry.select(&subject, selector, Visibility::All)?;
        let source = registry.source(&version.schema);
        let referrers = registry.referrers(version).flat_map(|key| registry.holders(key));
        let referrers = referrers.filter(|it| !it.deleted).map(|it| &it.subject);
        Ok(Html::of(SubjectPage {
            frame: visit.frame(Section::Subjects),
            heading: Heading::of_subject(&visit.links, state, &subject, Tab::Overview),
            version,
            is_latest: latest.is_some_and(|latest| latest.number == version.number),
            owner: state.catalog.owner(&subject),
            level: registry.effective_config(&subject).compatibility.unwrap_or_default(),
            mode: registry.effective_mode(&subject),
            referrers: BTreeSet::from_iter(referrers).into_iter().take(MAX_REFERRERS).collect(),
            fields: visit.caches().load(source).map(|schema| schema.fields()),
            text: laid_out(source),
        }))
    });
    page.await
}
