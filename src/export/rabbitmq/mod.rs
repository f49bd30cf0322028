//! The exchanges, queues and bindings that the catalog asks of RabbitMQ.

mod definitions;
mod exchange;
mod overlap;
mod route;

use std::collections::BTreeMap;

use eventry_core::events::{Catalog, routing::queues};

pub use self::definitions::Definitions;
use self::{definitions::WarningCode, exchange::Exchange};

pub fn definitions(catalog: &Catalog, vhost: &str) -> Definitions {
    let mut definitions = Definitions::new(vhost);
    let mut exchanges = BTreeMap::<&str, Exchange>::new();
    for event_type in catalog.types() {
        let Some(routing) = &event_type.definition.routing else { continue };
        if can_be_topic_exchange(&routing.exchange) {
            exchanges.entry(&routing.exchange).or_default().add(event_type, routing);
        } else {
            definitions.warnings.push(WarningCode::LeftOut.with_message(format!(
                "{} is left out, as RabbitMQ can have no topic exchange called {:?}",
                event_type.name, routing.exchange
            )));
        }
    }
    exchanges.into_iter().for_each(|(name, exchange)| exchange.write(name, &mut definitions));
    definitions
}

fn can_be_topic_exchange(name: &str) -> bool {
    name == "amq.topic"
        || !name.starts_with(queues::RESERVED_PREFIX) && !name.contains(char::is_control)
}
