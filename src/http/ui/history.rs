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
    page::{Frame, Html, Visit},
    paging::Paged,
    wording,
};
use crate::http::{
    ApiError,
    extract::{Path, Query},
};

/// By default `to` is the newest, and `from` the one before `to`.
#[derive(Deserialize)]
pub(super) struct Ends {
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
    visit: Visit,
    Path(name): Path<String>,
    Query(ends): Query<Ends>,
) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let event_type = state.catalog.require_type_called(&name)?;
        let subjects = state.known_versions(event_type).into_iter().map(|n| event_type.subject(n));
        let revisions = subjects.flat_map(|subject| state.registry.versions(&subject));
        let labelled =
            revisions.rev().filter_map(|it| Some((it.revision.as_ref()?.to_string(), it)));
        let heading = Heading::of_type(visit, state, event_type, None, Tab::History);
        history(visit, state, heading, "revision", labelled.collect(), &ends)
    });
    page.await
}

pub(super) async fn of_subject(
    visit: Visit,
    Path(subject): Path<Subject>,
    Query(ends): Query<Ends>,
) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        state.registry.require_subject(&subject, Visibility::All)?;
        let labelled =
            state.registry.versions(&subject).rev().map(|it| (it.number.to_string(), it));
        let heading = Heading::of_subject(&visit.links, state, &subject, Tab::History);
        history(visit, state, heading, "version", labelled.collect(), &ends)
    });
    page.await
}

fn history(
    visit: &Visit,
    state: &State,
    heading: Heading<'_>,
    noun: &'static str,
    all: Vec<(String, &Arc<Version>)>,
    ends: &Ends,
) -> Result<Html, Refusal> {
    let find = |wanted: &Option<String>, default_start: usize| match wanted {
        None => Ok((default_start..all.len()).find(|at| !all[*at].1.deleted)),
        Some(wanted) => {
            all.iter().position(|(label, _)| label == wanted).map(Some).ok_or_else(|| {
                Refusal::RevisionNotFound { name: heading.name.to_owned(), wanted: wanted.clone() }
            })
        }
    };
    let to = find(&ends.to, 0)?;
    let from = find(&ends.from, to.map_or(all.len(), |to| to + 1))?;
    let compared = from.zip(to).map(|(from, to)| {
        let [(from, old), (to, new)] = [from, to].map(|at| all[at].clone());
        Compared { from, to, diff: Diff::of(state, [old, new], visit.caches()) }
    });
    Ok(Html::of(HistoryPage {
        frame: visit.frame(heading.section),
        heading,
        noun,
        labels: all.iter().map(|(label, _)| label.clone()).collect(),
        list: Paged::of(all, visit),
        compared,
    }))
}
