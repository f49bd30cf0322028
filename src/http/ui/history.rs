//! The revisions of an event type or the versions of a subject, and a diff of any two.

use std::sync::Arc;

use askama::Template;
use eventry_core::{
    Refusal, State,
    registry::{Subject, Version, Visibility},
};
use serde::Deserialize;

use super::{
    diff::Diff,
    heading::{Heading, Tab},
    page::{Frame, Html, PageRequest},
    paging::Paged,
    wording,
};
use crate::http::{
    ApiError,
    extract::{Path, Query},
};

/// The two versions to compare. By default `to` is the newest, and `from` is the one before `to`.
#[derive(Deserialize)]
pub(super) struct DiffQuery {
    from: Option<String>,
    to: Option<String>,
}

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    frame: Frame<'a>,
    heading: Heading<'a>,
    noun: &'static str,
    /// Newest first.
    labels: Vec<String>,
    list: Paged<(String, &'a Arc<Version>)>,
    compared: Option<Compared>,
}

struct Compared {
    from: String,
    to: String,
    diff: Diff,
}

pub(super) async fn of_type(
    request: PageRequest,
    Path(name): Path<String>,
    Query(query): Query<DiffQuery>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let event_type = state.catalog.require_type_called(&name)?;
        let subjects = state.known_versions(event_type).into_iter().map(|n| event_type.subject(n));
        let revisions = subjects.flat_map(|subject| state.registry.versions(&subject));
        let labelled = revisions
            .rev()
            .filter_map(|stored| Some((stored.revision.as_ref()?.to_string(), stored)));
        let heading = Heading::of_type(request, state, event_type, None, Tab::History);
        history(request, state, heading, "revision", labelled.collect(), &query)
    });
    page.await
}

pub(super) async fn of_subject(
    request: PageRequest,
    Path(subject): Path<Subject>,
    Query(query): Query<DiffQuery>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        state.registry.require_subject(&subject, Visibility::All)?;
        let labelled = state
            .registry
            .versions(&subject)
            .rev()
            .map(|stored| (stored.number.to_string(), stored));
        let heading = Heading::of_subject(&request.links, state, &subject, Tab::History);
        history(request, state, heading, "version", labelled.collect(), &query)
    });
    page.await
}

fn history(
    request: &PageRequest,
    state: &State,
    heading: Heading<'_>,
    noun: &'static str,
    all: Vec<(String, &Arc<Version>)>,
    query: &DiffQuery,
) -> Result<Html, Refusal> {
    let find = |wanted: &Option<String>, default_start: usize| match wanted {
        None => Ok((default_start..all.len()).find(|at| !all[*at].1.deleted)),
        Some(wanted) => {
            all.iter().position(|(label, _)| label == wanted).map(Some).ok_or_else(|| {
                Refusal::RevisionNotFound { name: heading.name.to_owned(), wanted: wanted.clone() }
            })
        }
    };
    let to = find(&query.to, 0)?;
    let from = find(&query.from, to.map_or(all.len(), |to| to + 1))?;
    let compared = from.zip(to).map(|(from, to)| {
        let [(from, old), (to, new)] = [from, to].map(|at| all[at].clone());
        Compared { from, to, diff: Diff::of(state, [old, new], request.caches()) }
    });
    Ok(Html::of(HistoryPage {
        frame: request.frame(heading.section),
        heading,
        noun,
        labels: all.iter().map(|(label, _)| label.clone()).collect(),
        list: Paged::of(all, request),
        compared,
    }))
}
