//! An SQLite database as its users see it: one private file, which they copy for a backup.
//!
//! SQLite commits to a write-ahead log beside the file, so that no reader waits for a writer. A
//! checkpoint moves the log's pages into the file.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use sqlx::{ConnectOptions, Connection as _, sqlite::SqliteConnectOptions};
use tokio::time::sleep;

use super::{Connection, Database, StoreError, url::DriverOptions};

const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(250);
/// This many checkpoints in a row may fail before the log says so.
const FAILURES_BEFORE_WARNING: u32 = 8;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "{0} does not belong to it. If the database is a restored backup, delete that file and \
         the -shm beside it"
    )]
    ForeignLog(PathBuf),
    #[error("it was deleted or replaced while the server ran, so further writes would be lost")]
    Replaced,
}

pub struct SqliteFile {
    database: Database,
    path: PathBuf,
    identity: Identity,
}

impl SqliteFile {
    /// Makes the file ready for a node's connections, of which there must be none yet: closing a
    /// file drops all of a process's locks on it. Returns `None` for PostgreSQL.
    pub async fn open(database: &Database) -> Result<Option<Self>, FileError> {
        let DriverOptions::Sqlite(options) = &*database.options else { return Ok(None) };
        create_private(options.get_filename())?;
        // SQLite keeps its side files beside the target of a symbolic link.
        let path = fs::canonicalize(options.get_filename())?;
        let file = Self { database: database.clone(), identity: identity(&path)?, path };
        for path in [file.path.clone(), file.side_file("-wal"), file.side_file("-shm")] {
            if let Err(cause) = hide_from_others(&path) {
                tracing::warn!(?path, %cause, "every user of this machine can read this file");
            }
        }
        if file.has_log() && !passes_integrity_check(&file.path).await {
            return Err(FileError::ForeignLog(file.side_file("-wal")));
        }
        Ok(Some(file))
    }

    /// Checkpoints soon after each write, so that the one file is whole however the server ends.
    /// It returns only if the file is gone.
    pub async fn run_checkpoints(&self) -> FileError {
        let (mut connection, mut failures) = (None, 0);
        loop {
            sleep(CHECKPOINT_INTERVAL).await;
            match identity(&self.path) {
                Ok(identity) if identity != self.identity => return FileError::Replaced,
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                    return FileError::Replaced;
                }
                _ if !self.has_log() => continue,
                _ => {}
            }
            match self.checkpoint(connection.take()).await {
                Ok(kept) => (connection, failures) = (Some(kept), 0),
                Err(cause) => {
                    failures += 1;
                    if failures == FAILURES_BEFORE_WARNING {
                        warn_of_failed_checkpoint(&cause);
                    }
                }
            }
        }
    }

    /// Makes the last checkpoint, after the node has stopped.
    pub async fn close(self) {
        let closed = async { self.checkpoint(None).await?.close().await };
        closed.await.unwrap_or_else(|cause| warn_of_failed_checkpoint(&cause));
    }

    async fn checkpoint(&self, kept: Option<Connection>) -> Result<Connection, StoreError> {
        let mut connection = match kept {
            Some(connection) => connection,
            None => Connection::open(&self.database).await?,
        };
        // Emptying the log keeps writers out while it waits for readers, so it waits only briefly,
        // and after a passive pass has done the copying.
        connection.execute("PRAGMA busy_timeout = 20; PRAGMA wal_checkpoint(PASSIVE)").await?;
        let outcome: Vec<(bool,)> =
            connection.fetch_all("PRAGMA wal_checkpoint(TRUNCATE)", &[]).await?;
        if outcome == [(false,)] { Ok(connection) } else { Err(StoreError::Timeout) }
    }

    fn has_log(&self) -> bool {
        fs::metadata(self.side_file("-wal")).is_ok_and(|log| log.len() > 0)
    }

    fn side_file(&self, suffix: &str) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(suffix);
        name.into()
    }
}

fn warn_of_failed_checkpoint(cause: &StoreError) {
    tracing::warn!(%cause, "the newest changes are still in the database's -wal file");
}

/// Whether the file and its log make one database. SQLite lays any log over any file, and would
/// ruin a restored backup at the next checkpoint. A read-only connection makes none.
async fn passes_integrity_check(path: &Path) -> bool {
    let check = async {
        let options = SqliteConnectOptions::new().filename(path).read_only(true);
        let mut connection = options.disable_statement_logging().connect().await?;
        let query = sqlx::query_scalar::<_, String>("PRAGMA integrity_check(1)");
        let report = query.fetch_one(&mut connection).await;
        connection.close().await.and(report)
    };
    match check.await {
        Ok(report) => report == "ok",
        // Any other failure shows again, with its own message, when the node connects.
        Err(cause) => !cause.to_string().contains("malformed"),
    }
}

#[cfg(unix)]
use unix::{Identity, create_private, hide_from_others, identity};

#[cfg(unix)]
mod unix {
    use std::{
        fs::{self, OpenOptions, Permissions},
        io,
        os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
        path::Path,
    };

    /// The file holds the secrets of subscriptions. SQLite gives its side files the same mode.
    const PRIVATE: u32 = 0o600;

    /// The device and the inode.
    pub type Identity = (u64, u64);

    pub fn identity(path: &Path) -> io::Result<Identity> {
        fs::metadata(path).map(|file| (file.dev(), file.ino()))
    }

    pub fn create_private(path: &Path) -> io::Result<()> {
        OpenOptions::new().append(true).create(true).mode(PRIVATE).open(path).map(drop)
    }

    /// A mode that admits only a group was chosen by someone, and stays.
    pub fn hide_from_others(path: &Path) -> io::Result<()> {
        if fs::metadata(path).is_ok_and(|file| file.mode() & 0o007 != 0) {
            fs::set_permissions(path, Permissions::from_mode(PRIVATE))?;
            tracing::info!(?path, "made this file private to its owner");
        }
        Ok(())
    }
}

#[cfg(not(unix))]
use windows::{Identity, create_private, hide_from_others, identity};

/// On Windows, files take their folder's rights, and one that is open cannot be replaced.
#[cfg(not(unix))]
mod windows {
    use std::{fs, io, path::Path};

    pub type Identity = ();

    pub fn identity(path: &Path) -> io::Result<Identity> {
        fs::metadata(path).map(drop)
    }

    pub fn create_private(path: &Path) -> io::Result<()> {
        fs::OpenOptions::new().append(true).create(true).open(path).map(drop)
    }

    pub fn hide_from_others(_: &Path) -> io::Result<()> {
        Ok(())
    }
}
