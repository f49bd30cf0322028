//! Confluent's REST API, as stock serializers and tools rely on it.

mod compatibility;
mod config;
mod deletes;
mod http;
mod references;
mod schemas;
mod subjects;
