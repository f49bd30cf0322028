//! The events that tell of changes to the registry, and where they are sent.

mod change_event;
mod subscription;

pub use change_event::{Announcement, News, Topic, change_event_catalog};
pub use subscription::{Destination, Subscription, SubscriptionDefinition, WebhookFormat};
