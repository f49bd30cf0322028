use std::io::{IsTerminal, stderr};

use tracing_subscriber::{EnvFilter, fmt};

/// Logs to standard error: as text on a terminal, and otherwise as one JSON object a line.
pub fn init(filter: &str) -> anyhow::Result<()> {
    // A closed log pipe must not take the server down.
    let logs = fmt().with_writer(stderr).log_internal_errors(false);
    // The driver would log a malformed line of `.pgpass`, with its password.
    let filter = EnvFilter::try_new(filter)?.add_directive("sqlx_postgres::options=off".parse()?);
    let logs = logs.with_env_filter(filter).with_target(false);
    if stderr().is_terminal() {
        logs.init();
    } else {
        logs.json().flatten_event(true).init();
    }
    Ok(())
}
