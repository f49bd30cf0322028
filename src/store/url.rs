//! Reading a database's URL. No error quotes it, since it may hold a password.

use std::time::Duration;

use sqlx::{
    ConnectOptions,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous},
};
use url::Url;

#[derive(Debug, thiserror::Error)]
pub enum InvalidUrl {
    #[error("it must start with postgres:// or sqlite://")]
    Scheme,
    #[error("it is malformed, or has an option with a wrong value")]
    Malformed,
    #[error("a password's /, ?, #, & and @ must be percent-encoded")]
    UnencodedPassword,
    #[error("Eventry cannot honour its option {0}: take it out")]
    Unsupported(String),
    #[error("an encrypted sslkey cannot be read: decrypt it, and take sslpassword out")]
    EncryptedKey,
    #[error("an in-memory database would lose every schema: name a file")]
    InMemory,
}

pub(super) enum DriverOptions {
    Postgres { options: PgConnectOptions, connect_timeout: Option<Duration> },
    Sqlite(SqliteConnectOptions),
}

/// The options that the driver reads. It would ignore any other, and log its value.
const DRIVER_OPTIONS: [&str; 18] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "ssl-ca",
    "ssl-cert",
    "ssl-key",
    "ssl-mode",
    "ssl-root-cert",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "statement-cache-capacity",
    "user",
];

pub(super) fn parse(url: &str) -> Result<DriverOptions, InvalidUrl> {
    match url.split_once(':') {
        Some(("postgres" | "postgresql", _)) => postgres(url),
        Some(("sqlite", path))
            if path.contains(":memory:")
                || path.contains("mode=memory")
                || path.trim_matches('/').is_empty() =>
        {
            Err(InvalidUrl::InMemory)
        }
        Some(("sqlite", _)) => sqlite(url),
        _ => Err(InvalidUrl::Scheme),
    }
}

fn postgres(url: &str) -> Result<DriverOptions, InvalidUrl> {
    let mut url = Url::parse(url).map_err(|_| InvalidUrl::Malformed)?;
    // The rest of the password would pass for the database's name, which is logged.
    if url.path().contains('@') || url.fragment().is_some() {
        return Err(InvalidUrl::UnencodedPassword);
    }
    let (for_driver, others): (Vec<_>, Vec<_>) = (url.query_pairs().into_owned())
        .partition(|(name, _)| DRIVER_OPTIONS.contains(&&**name) || name.starts_with("options["));
    let has_key = for_driver.iter().any(|(name, _)| matches!(&**name, "sslkey" | "ssl-key"));
    let mut connect_timeout = None;
    for (name, value) in others {
        match (&*name, &*value) {
            ("connect_timeout", seconds) => {
                let seconds = seconds.parse().map_err(|_| InvalidUrl::Malformed)?;
                connect_timeout = (seconds > 0).then(|| Duration::from_secs(seconds));
            }
            ("sslpassword", _) if has_key => return Err(InvalidUrl::EncryptedKey),
            // These ask for what a node does anyway.
            ("sslpassword", _)
            | ("target_session_attrs", "any" | "primary" | "read-write")
            | ("channel_binding" | "gssencmode", "disable" | "prefer")
            | ("client_encoding", "UTF8" | "utf8")
            | ("pgbouncer", "true") => {}
            _ if value.is_empty() || name.contains('@') => {
                return Err(InvalidUrl::UnencodedPassword);
            }
            _ => return Err(InvalidUrl::Unsupported(name)),
        }
    }
    url.query_pairs_mut().clear().extend_pairs(for_driver);
    // Nothing that outlasts a transaction, such as a named statement, works behind a pooler.
    let options = (PgConnectOptions::from_url(&url).map_err(|_| InvalidUrl::Malformed)?)
        .statement_cache_capacity(0)
        .extra_float_digits(None)
        .disable_statement_logging();
    Ok(DriverOptions::Postgres { options, connect_timeout })
}

fn sqlite(url: &str) -> Result<DriverOptions, InvalidUrl> {
    let options: SqliteConnectOptions = url.parse().map_err(|_| InvalidUrl::Malformed)?;
    // The file is made once, at the start. A later connection must not make an empty one.
    let options = options
        .create_if_missing(false)
        .busy_timeout(Duration::from_secs(4))
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .pragma("secure_delete", "ON")
        .disable_statement_logging();
    Ok(DriverOptions::Sqlite(options))
}
