//! The event types that meet a search and its filters, as a list and as a map.

use std::collections::BTreeSet;

use askama::Template;
use eventry_core::{
    State,
    events::{EventType, TypeFilter, is_same_name},
};
use serde::Deserialize;

use super::{
    diagram::Diagram,
    page::{Frame, Html, Section, Visit},
    paging::Paged,
    search::{Hit, Search},
    wording,
};
use crate::{
    http::{ApiError, extract::Query},
    node::Caches,
};

/// An empty field narrows nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filters {
    q: String,
    publisher: String,
    consumer: String,
    group: String,
    status: Status,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    #[default]
    #[serde(rename = "")]
    Any,
    Current,
    Deprecated,
    Unchecked,
}

/// A drop-down list of the filter form.
struct Facet<'a> {
    name: &'static str,
    chosen: &'a str,
    values: BTreeSet<&'a str>,
}

impl Filters {
    fn select<'a>(
        &self,
        search: &Search,
        state: &'a State,
        caches: &Caches,
    ) -> Vec<Hit<&'a EventType>> {
        let (publisher, consumer) = (Some(self.publisher.clone()), Some(self.consumer.clone()));
        let has_services = TypeFilter { q: None, publisher, consumer }.predicate();
        let revisions = |of: &'a EventType| {
            of.definition.versions.iter().flat_map(|n| state.newest_revision(of, n))
        };
        let has_status = |it: &'a EventType| match self.status {
            Status::Any => true,
            Status::Current => it.definition.deprecations.is_empty(),
            Status::Deprecated => !it.definition.deprecations.is_empty(),
            Status::Unchecked => revisions(it).next().is_none(),
        };
        let is_in_group = |it: &EventType| {
            self.group.is_empty()
                || it.definition.group.iter().any(|group| is_same_name(group, &self.group))
        };
        let types = state.catalog.types().map(|it| &**it);
        let types = types.filter(|it| has_services(it) && is_in_group(it) && has_status(it));
        let hits = types.filter_map(|it| {
            let sources = revisions(it).map(|revision| state.registry.source(&revision.schema));
            search.find(it, it.texts(), || sources.map(|it| caches.field_names(it)).collect())
        });
        hits.collect()
    }

    fn facets<'a>(&'a self, state: &'a State) -> [Facet<'a>; 3] {
        let chosen =
            [("publisher", &self.publisher), ("consumer", &self.consumer), ("group", &self.group)];
        let mut facets =
            chosen.map(|(name, chosen)| Facet { name, chosen, values: BTreeSet::new() });
        for definition in state.catalog.types().map(|it| &it.definition) {
            let [publishers, consumers, groups] = &mut facets;
            publishers.values.extend(definition.publisher.as_deref());
            consumers.values.extend(definition.consumers.iter().map(String::as_str));
            groups.values.extend(definition.group.as_deref());
        }
        facets
    }

    /// The value, the label, and whether it is chosen.
    fn statuses(&self) -> [(&'static str, &'static str, bool); 4] {
        let statuses = [
            ("", "Any status", Status::Any),
            ("current", "Current", Status::Current),
            ("deprecated", "With a deprecation", Status::Deprecated),
            ("unchecked", "Without a schema", Status::Unchecked),
        ];
        statuses.map(|(value, label, status)| (value, label, status == self.status))
    }
}

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage<'a> {
    frame: Frame<'a>,
    filters: &'a Filters,
    facets: [Facet<'a>; 3],
    search: Search,
    list: Paged<Hit<&'a EventType>>,
}

pub(super) async fn types(visit: Visit, Query(filters): Query<Filters>) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let (frame, search) = (visit.frame(Section::Events), Search::new(&filters.q));
        let list = Paged::of(filters.select(&search, state, visit.caches()), visit);
        let (filters, facets) = (&filters, filters.facets(state));
        Ok(Html::of(IndexPage { frame, filters, facets, search, list }))
    });
    page.await
}

#[derive(Template)]
#[template(path = "map.html")]
struct MapPage<'a> {
    frame: Frame<'a>,
    filters: &'a Filters,
    facets: [Facet<'a>; 3],
    list: &'a Paged<&'a EventType>,
    diagram: Diagram<'a>,
}

pub(super) async fn map(visit: Visit, Query(filters): Query<Filters>) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let hits = filters.select(&Search::new(&filters.q), state, visit.caches());
        let mut types: Vec<_> = hits.into_iter().map(|hit| hit.entry).collect();
        Diagram::arrange(&mut types);
        let (frame, list) = (visit.frame(Section::Map), &Paged::of(types, visit));
        let (filters, facets) = (&filters, filters.facets(state));
        let diagram = Diagram::of(&list.items, &visit.links);
        Ok(Html::of(MapPage { frame, filters, facets, list, diagram }))
    });
    page.await
}
