//! An empty store of either kind, which goes away with the last server that uses it.

use std::sync::Arc;
use std::{env, iter};

use tempfile::TempDir;

use super::{Database, Server, serve};

/// Starts a server on a URL that the test has made. The test keeps the database alive.
pub fn serve_at(url: &str) -> Server {
    serve().option("--database-url", url).in_folder(&env::temp_dir())
}

#[derive(Clone)]
pub enum Store {
    Sqlite(Arc<TempDir>),
    Postgres(Arc<Database>),
}

impl Store {
    /// SQLite, then PostgreSQL if the machine has it.
    pub fn each() -> impl Iterator<Item = Self> {
        let sqlite = Self::Sqlite(Arc::new(TempDir::new().unwrap()));
        iter::once(sqlite).chain(iter::once_with(Self::postgres).flatten())
    }

    pub fn postgres() -> Option<Self> {
        Database::create().map(|database| Self::from(&database))
    }

    pub fn url(&self) -> String {
        match self {
            Self::Sqlite(folder) => format!("sqlite://{}/test.db", folder.path().display()),
            Self::Postgres(database) => database.url(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        }
    }
}

impl From<&Arc<Database>> for Store {
    fn from(database: &Arc<Database>) -> Self {
        Self::Postgres(Arc::clone(database))
    }
}
