//! The exchanges, queues and bindings that the catalog asks of RabbitMQ.

mod binding;
mod definitions;
mod exchange;
mod key_set;
mod names;
mod overlap;
mod pattern;
mod route;

use std::collections::BTreeMap;

pub use self::{
    definitions::Definitions,
    names::{consumer_queue, dead_letter_queue, delay_queue},
};
use self::{definitions::WarningCode, exchange::Exchange};
pub(super) use self::{exchange::dead_letter_days, key_set::KeySet};
use super::Catalog;

impl Catalog {
    pub fn rabbitmq_definitions(&self, vhost: &str) -> Definitions {
        let mut definitions = Definitions::new(vhost);
        let mut exchanges = BTreeMap::<&str, Exchange>::new();
        for event_type in self.types() {
            let Some(routing) = &event_type.definition.routing else { continue };
            if can_be_topic_exchange(&routing.exchange) {
                exchanges.entry(&routing.exchange).or_default().add(event_type, routing);
            } else {
                definitions.warnings.push(WarningCode::LeftOut.says(format!(
                    "{} is left out, as RabbitMQ can have no topic exchange called {:?}",
                    event_type.name, routing.exchange
                )));
            }
        }
        exchanges.into_iter().for_each(|(name, exchange)| exchange.write(name, &mut definitions));
        definitions
    }
}

fn can_be_topic_exchange(name: &str) -> bool {
    name == "amq.topic"
        || !name.starts_with(names::RESERVED_PREFIX) && !name.contains(char::is_control)
}
