//! Publishers, events and consumers in three columns, with a curve for each relation.

use std::collections::{BTreeMap, HashSet};

use askama::Template;
use eventry_core::events::EventType;

use super::links::Links;

const WIDTH: usize = 1080;
const HEADER: usize = 32;
const ROW: usize = 40;
const BOX_HEIGHT: usize = 30;
/// The width of one character of the monospaced labels.
const CHAR_WIDTH: usize = 8;

#[derive(Clone, Copy)]
struct Column {
    class: &'static str,
    title: &'static str,
    x: usize,
    width: usize,
}

const PUBLISHERS: Column = Column { class: "service", title: "Publishers", x: 1, width: 190 };
const EVENTS: Column = Column { class: "event", title: "Events", x: 330, width: 350 };
const CONSUMERS: Column = Column { class: "service", title: "Consumers", x: 889, width: 190 };

#[derive(Template)]
#[template(path = "diagram.html")]
pub(super) struct Diagram<'a> {
    nodes: Vec<DiagramNode<'a>>,
    /// From a node to one on its right, by their positions in `nodes`.
    edges: Vec<(usize, usize)>,
}

struct DiagramNode<'a> {
    column: Column,
    y: usize,
    name: &'a str,
    link: String,
    is_deprecated: bool,
}

impl DiagramNode<'_> {
    /// Names in one catalog tend to differ at the end, so a long one loses its start.
    fn label(&self) -> String {
        let room = self.column.width / CHAR_WIDTH - 2;
        match self.name.chars().count().checked_sub(room + 1) {
            None | Some(0) => self.name.to_owned(),
            Some(excess) => "…".chars().chain(self.name.chars().skip(excess + 1)).collect(),
        }
    }
}

impl<'a> Diagram<'a> {
    /// Orders types so that the publishers' curves do not cross, and the consumers' stay short.
    pub fn arrange(types: &mut [&EventType]) {
        let consumed =
            types.iter().copied().filter(|event_type| !event_type.definition.consumers.is_empty());
        let consumed_publishers: HashSet<_> =
            consumed.map(|event_type| &event_type.definition.publisher).collect();
        types.sort_by_cached_key(|event_type| {
            let publisher = &event_type.definition.publisher;
            (!consumed_publishers.contains(publisher), publisher.is_none(), publisher)
        });
    }

    pub fn of(types: &[&'a EventType], links: &Links) -> Self {
        let events = types.iter().enumerate().map(|(row, event_type)| DiagramNode {
            column: EVENTS,
            y: HEADER + row * ROW,
            name: &event_type.name,
            link: links.event_type(&event_type.name),
            is_deprecated: event_type.is_deprecated(),
        });
        let mut diagram = Self { nodes: events.collect(), edges: Vec::new() };
        let definitions = types.iter().map(|event_type| &event_type.definition);
        diagram.add(
            PUBLISHERS,
            definitions.clone().map(|definition| definition.publisher.as_slice()),
            links,
        );
        diagram.add(CONSUMERS, definitions.map(|definition| &definition.consumers[..]), links);
        diagram
    }

    /// Spreads a column's services beside the events, each as near the middle of its own as fits.
    fn add(&mut self, column: Column, by_event: impl Iterator<Item = &'a [String]>, links: &Links) {
        let (mut events_of, mut bottom) = (BTreeMap::<&str, Vec<usize>>::new(), HEADER);
        for (event, services) in by_event.enumerate() {
            services.iter().for_each(|name| events_of.entry(name).or_default().push(event));
            bottom += ROW;
        }
        let middle = |events: &[usize]| HEADER + ROW * events.iter().sum::<usize>() / events.len();
        let mut services = Vec::from_iter(events_of);
        services.sort_by_cached_key(|(_, events)| middle(events));

        let (count, mut free) = (services.len(), HEADER);
        for (position, (name, events)) in services.into_iter().enumerate() {
            let y = middle(&events).min(bottom.saturating_sub((count - position) * ROW)).max(free);
            free = y + ROW;
            let own = self.nodes.len();
            self.nodes.push(DiagramNode {
                column,
                y,
                name,
                link: links.service(name),
                is_deprecated: false,
            });
            let edge = |event| if column.x < EVENTS.x { (own, event) } else { (event, own) };
            self.edges.extend(events.into_iter().map(edge));
        }
    }

    fn height(&self) -> usize {
        self.nodes.iter().map(|node| node.y + ROW).max().unwrap_or(HEADER)
    }

    fn curve(&self, (from, to): &(usize, usize)) -> String {
        let (from, to) = (&self.nodes[*from], &self.nodes[*to]);
        let (x1, x2) = (from.column.x + from.column.width, to.column.x);
        let (y1, y2, bend) = (from.y + BOX_HEIGHT / 2, to.y + BOX_HEIGHT / 2, (x1 + x2) / 2);
        format!("M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}")
    }
}
