//! The harness: real server processes on real databases, and a client whose calls name the answer
//! that they expect. The benchmark uses it too.

mod certificates;
mod client;
mod cluster;
mod command;
mod database;
mod dice;
mod example;
mod json;
mod ledger;
mod pooler;
mod rabbit;
mod receiver;
mod redis;
mod relay;
mod response;
mod routes;
mod samples;
mod server;
mod store;
mod threads;
mod vhost;

pub use certificates::make_certificates;
pub use client::{Client, Request};
pub use cluster::{Cluster, Fsync};
pub use command::Workspace;
pub use database::{Database, announce, skip};
pub use dice::Dice;
pub use example::Example;
pub use json::{Edit, contains};
pub use ledger::Ledger;
pub use pooler::Pooler;
pub use receiver::{Manner, Received, Receiver};
pub use redis::Redis;
pub use relay::Relay;
use response::Response;
pub use routes::{avro_body, protobuf_body, schema_body};
pub use samples::{ORDER, SEED, cloud_event, numbered, order, order_schema, seed_file};
pub use server::{Launch, Server, serve, servers};
pub use store::{Store, serve_at};
pub use threads::{concurrently, eventually};
pub use vhost::Vhost;
