//! The verdict on an event or a payload.

mod batches;
mod budget;
mod cloudevents;
mod events;
mod formats;
mod normalize;
mod payloads;
mod values;
