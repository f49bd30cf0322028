//! What is derived from the catalog for other tools.

pub mod asyncapi;
pub mod rabbitmq;
