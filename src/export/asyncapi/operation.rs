//! Who sends and who receives each version of an event type.

use std::collections::BTreeMap;

use eventry_core::events::{EventType, EventVersion};
use serde_json::{Value, json};
use strum::IntoStaticStr;

use super::{Channel, Key, Section};

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    service: &'a str,
    action: Action,
}

#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Action {
    Send,
    Receive,
}

/// Each version in the range, with the operations of the services that are wanted.
pub fn by_version(
    event_type: &EventType,
    is_wanted: impl Fn(&str) -> bool,
) -> BTreeMap<EventVersion, Vec<Operation<'_>>> {
    let definition = &event_type.definition;
    let publisher = definition.publisher.as_deref().filter(|service| is_wanted(service));
    let send = publisher.map(|service| Operation { service, action: Action::Send });
    let mut versions: BTreeMap<_, _> =
        definition.versions.iter().map(|version| (version, Vec::from_iter(send))).collect();
    for reading in event_type.readings().filter(|reading| is_wanted(reading.consumer)) {
        if let Some(operations) = versions.get_mut(&reading.version) {
            operations.push(Operation { service: reading.consumer, action: Action::Receive });
        }
    }
    versions
}

impl Operation<'_> {
    pub fn key(self, channel: &Channel) -> Key {
        channel.key.operation(self.service, self.action.into())
    }

    pub fn to_json(self, channel: &Channel) -> Value {
        let (key, action) = (&*channel.key, <&str>::from(self.action));
        let definition = &channel.event_type.definition;
        let mut out = json!({
            "action": action,
            "title": format!("{} {action}s {}", self.service, channel.title()),
            "channel": Section::Channels.reference(key),
            "messages": [Section::Channels.reference(&format!("{key}/messages/{key}"))],
            "x-service": self.service,
        });
        if let Some(group) = &definition.group {
            out["tags"] = json!([{ "name": group }]);
        }
        if let Some(routing) = &definition.routing
            && self.action == Action::Receive
        {
            if let Some(delays) = &routing.retry_delays_seconds {
                out["x-retry-delays-seconds"] = json!(delays);
            }
            if let Some(days) = routing.dead_letter_days {
                out["x-dead-letter-days"] = days.into();
            }
        }
        out
    }
}
