//! Confluent's REST API, as stock serializers and tools rely on it.

mod aliases;
mod avro;
mod compatibility;
mod config;
mod contexts;
mod deletes;
mod formats;
mod http;
mod imported;
mod json_schema;
mod matching;
mod metadata;
mod modes;
mod protobuf;
mod references;
mod schemas;
mod scope;
mod subjects;
mod tags;
