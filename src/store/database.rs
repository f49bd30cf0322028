use std::{fmt, str::FromStr, sync::Arc};

use sqlx::{ConnectOptions, sqlite::SqliteConnectOptions};
use uuid::Uuid;

use super::{
    engine::Engine,
    url::{self, DriverOptions, InvalidUrl},
};

/// Where the registry is stored.
#[derive(Clone)]
pub struct Database {
    pub(super) options: Arc<DriverOptions>,
}

impl Database {
    /// The file `eventry.db` in the working directory.
    pub fn embedded() -> Self {
        "sqlite://eventry.db".parse().expect("a valid URL")
    }

    /// A new and empty database, which is gone when its last connection is closed.
    pub fn in_memory() -> Self {
        // With this file system, the connections of a process share a name that starts with a slash.
        let options = SqliteConnectOptions::new()
            .vfs("memdb")
            .filename(format!("/{}", Uuid::new_v4()))
            .create_if_missing(true)
            .disable_statement_logging();
        Self { options: Arc::new(DriverOptions::Sqlite(options)) }
    }

    pub(super) fn engine(&self) -> Engine {
        match *self.options {
            DriverOptions::Postgres { .. } => Engine::Postgres,
            DriverOptions::Sqlite(_) => Engine::Sqlite,
        }
    }
}

impl FromStr for Database {
    type Err = InvalidUrl;

    fn from_str(url: &str) -> Result<Self, InvalidUrl> {
        Ok(Self { options: Arc::new(url::parse(url.trim())?) })
    }
}

/// The URL without its credentials and options.
impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.options {
            DriverOptions::Postgres { options, .. } => {
                let name = options.get_database().unwrap_or_default();
                write!(f, "postgres://{}:{}/{name}", options.get_host(), options.get_port())
            }
            DriverOptions::Sqlite(options) => {
                write!(f, "sqlite://{}", options.get_filename().display())
            }
        }
    }
}
