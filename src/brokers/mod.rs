//! The clients for RabbitMQ and Redis. They know nothing of the registry or its outbox.

mod event;
pub mod rabbitmq;
pub mod redis;

pub use event::OutgoingEvent;
