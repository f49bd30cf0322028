//! The events that tell of changes to the registry, and where they are sent.

mod change_event;
mod collection;
mod subscription;

pub use change_event::{Announcement, ChangeEvent, Topic, change_event_catalog};
pub use collection::Subscriptions;
pub use subscription::{Destination, Subscription, SubscriptionDefinition, WebhookFormat};
