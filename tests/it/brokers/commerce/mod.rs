//! `examples/commerce/`, run as processes on a registry, PostgreSQL and Redis.

mod consumer;
mod migration;
mod producer;
mod shop;
