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
    page::{Frame, Html, PageRequest, Section},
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
        let has_status = |event_type: &'a EventType| match self.status {
            Status::Any => true,
            Status::Current => event_type.definition.deprecations.is_empty(),
            Status::Deprecated => !event_type.definition.deprecations.is_empty(),
            Status::Unchecked => revisions(event_type).next().is_none(),
        };
        let is_in_group = |event_type: &EventType| {
            self.group.is_empty()
                || event_type.definition.group.iter().any(|group| is_same_name(group, &self.group))
        };
        let types = state.catalog.types().map(|event_type| &**event_type);
        let types = types.filter(|event_type| {
            has_services(event_type) && is_in_group(event_type) && has_status(event_type)
        });
        let hits = types.filter_map(|event_type| {
            let sources =
                revisions(event_type).map(|revision| state.registry.source(&revision.schema));
            search.find(event_type, event_type.texts(), || {
                sources.map(|source| caches.field_names(source)).collect()
            })
        });
        hits.collect()
    }

    fn facets<'a>(&'a self, state: &'a State) -> [Facet<'a>; 3] {
        let chosen =
            [("publisher", &self.publisher), ("consumer", &self.consumer), ("group", &self.group)];
        let mut facets =
            chosen.map(|(name, chosen)| Facet { name, chosen, values: BTreeSet::new() });
        for definition in state.catalog.types().map(|event_type| &event_type.definition) {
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

pub(super) async fn types(
    request: PageRequest,
    Query(filters): Query<Filters>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let (frame, search) = (request.frame(Section::Events), Search::new(&filters.q));
        let list = Paged::of(filters.select(&search, state, request.caches()), request);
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

pub(super) async fn map(
    request: PageRequest,
    Query(filters): Query<Filters>,
) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let hits = filters.select(&Search::new(&filters.q), state, request.caches());
        let mut types: Vec<_> = hits.into_iter().map(|hit| hit.entry).collect();
        Diagram::arrange(&mut types);
        let (frame, list) = (request.frame(Section::Map), &Paged::of(types, request));
        let (filters, facets) = (&filters, filters.facets(state));
        let diagram = Diagram::of(&list.items, &request.links);
        Ok(Html::of(MapPage { frame, filters, facets, list, diagram }))
    });
    page.await
}
