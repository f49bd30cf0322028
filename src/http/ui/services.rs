//! The publishers and consumers that the event types name.

use std::collections::BTreeMap;

use askama::Template;
use eventry_core::events::{EventType, EventVersion};

use super::{
    diagram::Diagram,
    page::{Frame, Html, PageRequest, Section},
    paging::Paged,
    wording,
};
use crate::http::{ApiError, extract::Path};

#[derive(Default)]
struct ServiceSummary<'a> {
    /// The service's name, as the first event type that names it spells it.
    name: &'a str,
    publishes: usize,
    consumes: usize,
    /// The number of consumed types of which it reads a deprecated version.
    behind: usize,
}

impl<'a> ServiceSummary<'a> {
    fn of<'m>(name: &'a str, all: &'m mut BTreeMap<String, Self>) -> &'m mut Self {
        all.entry(name.to_lowercase()).or_insert(Self { name, ..Self::default() })
    }
}

#[derive(Template)]
#[template(path = "services.html")]
struct ServicesPage<'a> {
    frame: Frame<'a>,
    list: Paged<ServiceSummary<'a>>,
}

pub(super) async fn list(request: PageRequest) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let mut services = BTreeMap::<String, ServiceSummary>::new();
        for event_type in state.catalog.types() {
            if let Some(publisher) = &event_type.definition.publisher {
                ServiceSummary::of(publisher, &mut services).publishes += 1;
            }
            for consumer in &event_type.definition.consumers {
                let summary = ServiceSummary::of(consumer, &mut services);
                summary.consumes += 1;
                summary.behind +=
                    usize::from(event_type.deprecates(event_type.version_read_by(consumer)));
            }
        }
        let list = Paged::of(services.into_values().collect(), request);
        Ok(Html::of(ServicesPage { frame: request.frame(Section::Services), list }))
    });
    page.await
}

#[derive(Template)]
#[template(path = "service.html")]
struct ServicePage<'a> {
    frame: Frame<'a>,
    name: &'a str,
    list: &'a Paged<&'a EventType>,
    published: Vec<&'a EventType>,
    consumed: Vec<(&'a EventType, EventVersion)>,
    diagram: Diagram<'a>,
}

pub(super) async fn show(request: PageRequest, Path(name): Path<String>) -> Result<Html, ApiError> {
    let page = request.show(move |request, state| {
        let name = state.catalog.require_service(&name)?;
        let publishes = |event_type: &EventType| event_type.is_published_by(name);
        let types = state.catalog.types().map(|event_type| &**event_type);
        let mut types: Vec<_> = types
            .filter(|event_type| {
                publishes(event_type) || event_type.consumer_called(name).is_some()
            })
            .collect();
        Diagram::arrange(&mut types);
        let list = &Paged::of(types, request);
        let types = list.items.iter().copied();
        let consumed = types.clone().filter_map(|event_type| {
            Some((event_type, event_type.version_read_by(event_type.consumer_called(name)?)))
        });
        Ok(Html::of(ServicePage {
            frame: request.frame(Section::Services),
            name,
            list,
            published: types.filter(|event_type| publishes(event_type)).collect(),
            consumed: consumed.collect(),
            diagram: Diagram::of(&list.items, &request.links),
        }))
    });
    page.await
}
