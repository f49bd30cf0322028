//! The registry and the examples, on real brokers.

mod acme;
mod commerce;
mod exchange_subscription;
mod redis_subscriptions;
mod topology;
