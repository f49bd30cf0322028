//! The publishers and consumers that the event types name.

use std::collections::BTreeMap;

use askama::Template;

use super::{
    diagram::Diagram,
    page::{Frame, Html, Section, Visit},
    paging::Paged,
    wording,
};
use crate::{
    catalog::{EventType, EventVersion, Refusal},
    http::{ApiError, extract::Path},
};

#[derive(Default)]
struct Tally {
    publishes: usize,
    consumes: usize,
    /// Of those that it consumes, the ones of which it reads a deprecated version.
    behind: usize,
}

#[derive(Template)]
#[template(path = "services.html")]
struct ServicesPage<'a> {
    frame: Frame<'a>,
    list: Paged<(&'a str, Tally)>,
}

pub(super) async fn list(visit: Visit) -> Result<Html, ApiError> {
    let page = visit.show(|state| {
        let mut services = BTreeMap::<&str, Tally>::new();
        for event_type in state.catalog.types() {
            if let Some(publisher) = &event_type.definition.publisher {
                services.entry(publisher).or_default().publishes += 1;
            }
            for consumer in &event_type.definition.consumers {
                let tally = services.entry(consumer).or_default();
                tally.consumes += 1;
                tally.behind +=
                    usize::from(event_type.deprecates(event_type.version_read_by(consumer)));
            }
        }
        let list = Paged::of(Vec::from_iter(services), &visit);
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
    let page = visit.show(|state| {
        let publishes = |it: &EventType| it.definition.publisher.as_ref() == Some(&name);
        let consumes = |it: &EventType| it.definition.consumers.contains(&name);
        let types = state.catalog.types().map(|it| &**it);
        let mut types: Vec<_> = types.filter(|it| publishes(it) || consumes(it)).collect();
        if types.is_empty() {
            return Err(Refusal::ServiceNotFound(name.clone()));
        }
        Diagram::arrange(&mut types);
        let list = &Paged::of(types, &visit);
        let types = list.items.iter().copied();
        let consumed = types.clone().filter(|it| consumes(it));
        Ok(Html::of(ServicePage {
            frame: visit.frame(Section::Services),
            name: &name,
            list,
            published: types.filter(|it| publishes(it)).collect(),
            consumed: consumed.map(|it| (it, it.version_read_by(&name))).collect(),
            diagram: Diagram::of(&list.items, &visit.links),
        }))
    });
    page.await
}
