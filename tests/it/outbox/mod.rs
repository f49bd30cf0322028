//! Change events, as webhooks get them. `brokers` has the other targets.

mod delivery;
mod events;
mod subscriptions;

use serde_json::{Value, json};

use crate::support::{Client, Manner, Receiver};

const OK: Manner = Manner::Answer(200);

/// A receiver that is subscribed under this name, with these further fields.
fn subscribed(api: &Client, name: &str, manner: Manner, mut definition: Value) -> Receiver {
    let receiver = Receiver::start(manner);
    definition["url"] = json!(receiver.url);
    api.subscribe(name, definition).gives(201);
    receiver
}
