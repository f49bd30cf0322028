//! What the types that share an exchange need of it.

use std::collections::{BTreeMap, BTreeSet};

use eventry_core::events::{
    EventType,
    routing::{MAX_KEY_BYTES, Routing, dead_letter_days, queues},
};
use indexmap::IndexSet;

use super::{
    definitions::{Definitions, MAX_TTL_SECONDS, TopologyWarning, WarningCode},
    overlap,
    route::Route,
};

/// The limit on one type's distinct retry delays, each of which needs a queue for every consumer.
const MAX_DISTINCT_DELAYS: usize = 32;

#[derive(Default)]
pub struct Exchange<'a> {
    routes: Vec<Route<'a>>,
    consumers: BTreeMap<String, Consumer>,
    routings: Vec<&'a Routing>,
    warnings: Vec<TopologyWarning>,
}

#[derive(Default)]
struct Consumer {
    binding_keys: BTreeSet<String>,
    delays: BTreeSet<u32>,
}

impl<'a> Exchange<'a> {
    pub fn add(&mut self, event_type: &'a EventType, routing: &'a Routing) {
        let name = &event_type.name;
        let mut delays =
            IndexSet::<u32>::from_iter(routing.retry_delays_seconds.iter().flatten().copied());
        if delays.len() > MAX_DISTINCT_DELAYS {
            delays.truncate(MAX_DISTINCT_DELAYS);
            self.warnings.push(WarningCode::LeftOut.with_message(format!(
                "only the first {MAX_DISTINCT_DELAYS} distinct delays of {name} have queues"
            )));
        }
        let retention = routing.dead_letter_days.map(days_in_seconds);
        let mut times = delays.iter().map(|delay| u64::from(*delay)).chain(retention);
        if times.any(|seconds| seconds > MAX_TTL_SECONDS) {
            self.warnings.push(WarningCode::TooLong.with_message(format!(
                "a delay or the retention of {name} is cut to RabbitMQ's limit of ten years"
            )));
        }
        self.routings.push(routing);
        for route in Route::all_of(event_type, routing) {
            self.add_route(route, &delays);
        }
    }

    fn add_route(&mut self, route: Route<'a>, delays: &IndexSet<u32>) {
        let key = route.pattern.binding_key();
        if key.len() > MAX_KEY_BYTES {
            if !route.readers.is_empty() {
                self.warnings.push(WarningCode::LeftOut.with_message(format!(
                    "{route} has no binding, as its routing key has over {MAX_KEY_BYTES} bytes"
                )));
            }
            return;
        }
        for reader in &route.readers {
            let consumer = self.consumers.entry(reader.clone()).or_default();
            consumer.binding_keys.insert(key.clone());
            consumer.delays.extend(delays);
            if route.version > route.event_type.definition.versions.min {
                self.warnings.push(WarningCode::EarlierBinding.with_message(format!(
                    "{reader} reads {route}: an import removes nothing, so unbind its queue from \
                     any earlier version, or it gets each event twice"
                )));
            }
        }
        self.routes.push(route);
    }

    pub fn write(self, name: &str, definitions: &mut Definitions) {
        definitions.warnings.extend(self.warnings);
        definitions.warnings.extend(overlap::warnings(&self.routes));
        definitions.add_exchange(name);

        let retention = dead_letter_days(self.routings).map(days_in_seconds);
        let dead_letters = queues::dead_letter_queue(name);
        definitions.add_dead_letter_queue(&dead_letters, retention);

        for (consumer, Consumer { binding_keys, delays }) in self.consumers {
            let queue = queues::consumer_queue(name, &consumer);
            definitions.add_consumer_queue(&queue, &dead_letters);
            binding_keys.iter().for_each(|key| definitions.add_binding(name, key, &queue));
            for seconds in delays {
                let delay_queue = queues::delay_queue(name, &consumer, seconds);
                definitions.add_delay_queue(&delay_queue, seconds, &queue);
            }
        }
    }
}

fn days_in_seconds(days: u32) -> u64 {
    u64::from(days) * 86_400
}
