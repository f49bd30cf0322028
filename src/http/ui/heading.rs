//! The top of the pages of one event type or subject.

use askama::Template;
use eventry_core::{
    State,
    events::{Deprecation, EventType, EventVersion},
};

use super::{
    links::Links,
    page::{PageRequest, Section},
    wording,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tab {
    Overview,
    History,
    TryIt,
}

#[derive(Template)]
#[template(path = "heading.html")]
pub(super) struct Heading<'a> {
    pub name: &'a str,
    pub section: Section,
    description: Option<&'a str>,
    badge: String,
    /// Each deprecation, with a link to its successor.
    deprecations: Vec<(&'a Deprecation, Option<String>)>,
    tabs: Vec<(Tab, &'static str, String)>,
    current: Tab,
}

impl<'a> Heading<'a> {
    pub fn of_type(
        request: &PageRequest,
        state: &State,
        EventType { name, definition }: &'a EventType,
        version: Option<EventVersion>,
        current: Tab,
    ) -> Self {
        let page = request.links.event_type(name);
        let query = version.map(|version| format!("?version={version}")).unwrap_or_default();
        let successor =
            |notice: &Deprecation| request.links.successor(state, notice.successor.as_ref()?);
        Self {
            name,
            section: Section::Events,
            description: definition.description.as_deref(),
            badge: wording::range(definition.versions),
            deprecations: definition
                .deprecations
                .iter()
                .map(|notice| (notice, successor(notice)))
                .collect(),
            tabs: vec![
                (Tab::Overview, "Overview", format!("{page}{query}")),
                (Tab::History, "History", format!("{page}/history")),
                (Tab::TryIt, "Try it", format!("{page}/try{query}")),
            ],
            current,
        }
    }

    pub fn of_subject(links: &Links, state: &State, name: &'a str, current: Tab) -> Self {
        let page = links.subject(name);
        let format = state.registry.latest(name).map(|latest| latest.schema.content.format);
        Self {
            name,
            section: Section::Subjects,
            description: None,
            badge: format.map_or("deleted", wording::format_name).to_owned(),
            deprecations: Vec::new(),
            tabs: vec![
                (Tab::Overview, "Overview", page.clone()),
                (Tab::History, "History", format!("{page}/history")),
            ],
            current,
        }
    }
}
