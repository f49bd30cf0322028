use std::fmt::Display;

use sqlx::migrate::MigrateError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database did not answer in time")]
    Timeout,
    #[error(transparent)]
    Sql(#[from] sqlx::Error),
    #[error("the migrations failed: {0}{advice}", advice = advice_on(.0))]
    Migration(#[from] MigrateError),
    #[error(
        "a newer Eventry has upgraded the database, and only a release with its migration \
         {required} can honour what is stored: run that one"
    )]
    TooOld { required: i64 },
    #[error(
        "its encoding is {0}, which cannot hold every schema: use a database that was created \
         with ENCODING 'UTF8'"
    )]
    Encoding(String),
    #[error("the database holds a row that cannot be read: {0}")]
    Corrupt(String),
    #[error("the server is a standby, which may lack the newest writes")]
    Standby,
    /// The commits that a snapshot was built from are gone.
    #[error("the database was restored to an earlier state")]
    Restored,
}

impl StoreError {
    pub(super) fn corrupt(fault: impl Display) -> Self {
        Self::Corrupt(fault.to_string())
    }

    /// Whether the database is down, busy or out of reach, which passes without a change to this
    /// node, its rights or the tables.
    pub fn is_outage(&self) -> bool {
        use sqlx::Error::{ColumnDecode, ColumnNotFound, Database, Decode};
        match self {
            Self::Sql(Database(error)) => error.code().is_none_or(|code| is_outage_code(&code)),
            Self::Sql(ColumnDecode { .. } | ColumnNotFound(_) | Decode(_))
            | Self::TooOld { .. }
            | Self::Corrupt(_) => false,
            _ => true,
        }
    }

    /// The database's message, if it is up but would take no write at all: its disk is full or
    /// failing, it is read-only, or a right is missing.
    pub fn write_refusal(&self) -> Option<&str> {
        let Self::Sql(sqlx::Error::Database(error)) = self else { return None };
        let refuses = match &*error.code()? {
            // The SQLSTATEs: read-only, no privilege, out of resources, disk full, I/O error.
            "25006" | "42501" | "53000" | "53100" | "58030" => true,
            sqlstate if sqlstate.len() == 5 => false,
            // SQLite's primary codes: read-only, I/O error, full.
            code => code.parse::<u16>().is_ok_and(|code| matches!(code & 0xff, 8 | 10 | 13)),
        };
        refuses.then(|| error.message())
    }

    /// Whether the database is up and objects to the data. Nothing was committed then.
    pub fn is_rejection(&self) -> bool {
        let Self::Sql(sqlx::Error::Database(error)) = self else { return false };
        // The SQLSTATE classes: data exception, integrity violation, program limit exceeded.
        let is_about_data =
            |code: &str| code.len() == 5 && matches!(&code[..2], "22" | "23" | "54");
        error.kind() != sqlx::error::ErrorKind::Other
            || error.code().is_some_and(|code| is_about_data(&code))
    }
}

fn is_outage_code(code: &str) -> bool {
    if code.len() == 5 {
        // The SQLSTATE classes: connection, transaction state, login, no such database, rollback,
        // resources, prerequisite state, operator intervention, system error.
        matches!(&code[..2], "08" | "25" | "28" | "3D" | "40" | "53" | "55" | "57" | "58")
    } else {
        // SQLite's primary codes: busy, locked, no memory, read-only, I/O, full, cannot open, protocol.
        code.parse::<u16>().is_ok_and(|code| matches!(code & 0xff, 5..=8 | 10 | 13..=15))
    }
}

/// What an operator can do about the usual causes of a failed migration.
fn advice_on(error: &MigrateError) -> &'static str {
    const DUPLICATE_TABLE: &str = "42P07";
    const INSUFFICIENT_PRIVILEGE: &str = "42501";
    let (MigrateError::Execute(sqlx::Error::Database(cause))
    | MigrateError::ExecuteMigration(sqlx::Error::Database(cause), _)) = error
    else {
        return "";
    };
    let code = cause.code().unwrap_or_default();
    // SQLite has no code of its own for a name that is taken.
    if code == DUPLICATE_TABLE || cause.message().ends_with("already exists") {
        ". Another application seems to have that name: give Eventry its own database or schema"
    } else if code == INSUFFICIENT_PRIVILEGE {
        ". Start one node as a role that owns Eventry's tables and may create more"
    } else {
        ""
    }
}
