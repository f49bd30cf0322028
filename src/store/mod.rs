//! All the SQL: load, commit, read changes. Each query is written once for PostgreSQL and SQLite;
//! only locking and the migrations differ.

mod audit;
mod bulk;
mod commit;
mod connection;
mod database;
mod deliveries;
mod delivery_status;
mod engine;
mod error;
mod file;
mod lenient;
mod load;
mod migrate;
mod outbox;
mod probe;
mod row_types;
mod rows;
mod schema_text;
mod shared_connection;
mod snapshot;
mod url;
mod value;

pub use audit::{AuditEntry, AuditTrail};
pub use connection::Connection;
pub use database::Database;
pub use deliveries::Delivery;
pub use delivery_status::DeliveryStatus;
pub use error::StoreError;
pub use file::SqliteFile;
pub use outbox::{DeliveryOutcome, Message, Outbox};
pub use snapshot::{Head, Snapshot};
