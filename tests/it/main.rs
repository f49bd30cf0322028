//! The contract, tested from outside: each test starts the real binary and talks HTTP to it.
//!
//! Tests run on SQLite and on PostgreSQL, which is `TEST_DATABASE_URL` or else a throwaway cluster.
//! They are one binary so that they are linked once.

mod support;

mod access;
mod asyncapi;
mod backups;
mod brokers;
mod cli;
mod comparisons;
mod compression;
mod confluent;
mod consumers;
mod database_url;
mod deprecations;
mod envelopes;
mod event_rules;
mod event_types;
mod faults;
mod field_pages;
mod fuzz;
mod inputs;
mod layers;
mod lifecycle;
mod limits;
mod manual;
mod metrics;
mod mistakes;
mod model;
mod nodes;
mod openapi;
mod outbox;
mod overload;
mod pages;
mod released;
mod revision_numbers;
mod revisions;
mod seed;
mod shared_exchanges;
mod upgrades;
mod validation;
