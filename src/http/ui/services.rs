//! The publishers and consumers that the event types name.

use std::collections::BTreeMap;

use askama::Template;
use eventry_core::events::{EventType, EventVersion};

use super::{
    diagram::Diagram,
    page::{Frame, Html, Section, Visit},
    paging::Paged,
    wording,
};
use crate::http::{ApiError, extract::Path};

#[derive(Default)]
struct Tally<'a> {
    /// As the first type to name it spells it.
    name: &'a str,
    publishes: usize,
    consumes: usize,
    /// Of those that it consumes, the ones of which it reads a deprecated version.
    behind: usize,
}

impl<'a> Tally<'a> {
    fn of<'m>(name: &'a str, all: &'m mut BTreeMap<String, Self>) -> &'m mut Self {
        all.entry(name.to_lowercase()).or_insert(Self { name, ..Self::default() })
    }
}

#[derive(Template)]
#[template(path = "services.html")]
struct ServicesPage<'a> {
    frame: Frame<'a>,
    list: Paged<Tally<'a>>,
}

pub(super) async fn list(visit: Visit) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let mut services = BTreeMap::<String, Tally>::new();
        for event_type in state.catalog.types() {
            if let Some(publisher) = &event_type.definition.publisher {
                Tally::of(publisher, &mut services).publishes += 1;
            }
            for consumer in &event_type.definition.consumers {
                let tally = Tally::of(consumer, &mut services);
                tally.consumes += 1;
                tally.behind +=
                    usize::from(event_type.deprecates(event_type.version_read_by(consumer)));
            }
        }
        let list = Paged::of(services.into_values().collect(), visit);
        Ok(Html::of(ServicesPage { frame: visit.frame(Section::Services), list }))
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

pub(super) async fn show(visit: Visit, Path(name): Path<String>) -> Result<Html, ApiError> {
    let page = visit.show(move |visit, state| {
        let name = state.catalog.require_service(&name)?;
        let publishes = |it: &EventType| it.is_published_by(name);
        let types = state.catalog.types().map(|it| &**it);
        let mut types: Vec<_> =
            types.filter(|it| publishes(it) || it.consumer_called(name).is_some()).collect();
        Diagram::arrange(&mut types);
        let list = &Paged::of(types, visit);
        let types = list.items.iter().copied();
        let consumed = types
            .clone()
            .filter_map(|it| Some((it, it.version_read_by(it.consumer_called(name)?))));
        Ok(Html::of(ServicePage {
            frame: visit.frame(Section::Services),
            name,
            list,
            published: types.filter(|it| publishes(it)).collect(),
            consumed: consumed.collect(),
            diagram: Diagram::of(&list.items, &visit.links),
        }))
    });
    page.await
}
