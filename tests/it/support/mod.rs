//! The harness: real server processes on real databases, and a client whose calls name the answer
//! that they expect. The benchmark uses it too.

mod client;
mod cluster;
mod command;
mod database;
mod dice;
mod json;
mod ledger;
mod pooler;
mod relay;
mod response;
mod routes;
mod samples;
mod server;
mod store;
mod threads;

pub use client::{Client, Request};
pub use cluster::{Cluster, Fsync};
pub use command::Workspace;
pub use database::{Database, announce, skip};
pub use dice::Dice;
pub use json::{Edit, contains};
pub use ledger::Ledger;
pub use pooler::Pooler;
pub use relay::Relay;
use response::Response;
pub use routes::{avro_body, protobuf_body, schema_body};
pub use samples::{ORDER, SEED, cloud_event, numbered, order, order_schema, seed_file};
pub use server::{Launch, Server, serve, servers};
pub use store::{Store, serve_at};
pub use threads::{concurrently, eventually};
