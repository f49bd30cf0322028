use std::fmt::Display;

use sqlx::migrate::MigrateError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database did not answer in time")]
    Timeout,
    #[error(transparent)]
    Sql(#[from] sqlx::Error),
    #[error("{}", match .0 {
        MigrateError::VersionMissing(_) => "a newer Eventry has upgraded it: run that one".to_owned(),
        other => format!("the migrations failed: {other}"),
    })]
    Migration(#[from] MigrateError),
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
