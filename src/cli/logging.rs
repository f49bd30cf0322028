use std::io::{self, IsTerminal, Write, stderr};

use tracing_subscriber::{
    EnvFilter,
    field::MakeExt,
    fmt::{self, format::debug_fn},
};

use super::escape::Escaped;

/// Logs to standard error: as text on a terminal, and otherwise as one JSON object a line.
pub fn init(filter: &str) -> anyhow::Result<()> {
    // A closed log pipe must not take the server down.
    let logs = fmt::fmt().log_internal_errors(false);
    // The driver would log a malformed line of `.pgpass`, with its password.
    let filter = EnvFilter::try_new(filter)?.add_directive("sqlx_postgres::options=off".parse()?);
    let logs = logs.with_env_filter(filter).with_target(false);
    if stderr().is_terminal() {
        let fields = debug_fn(|line, field, value| match (field.name(), format!("{value:?}")) {
            ("message", text) => write!(line, "{}", Escaped(&text)),
            (name, text) => write!(line, "{name}={}", Escaped(&text)),
        });
        logs.with_writer(stderr).fmt_fields(fields.delimited(" ")).init();
    } else {
        logs.with_writer(|| EscapedStderr).json().flatten_event(true).init();
    }
    Ok(())
}

/// Standard error, for a logger that writes each line whole.
struct EscapedStderr;

impl Write for EscapedStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let escaped = format!("{}\n", Escaped(String::from_utf8_lossy(line).trim_end()));
        stderr().write_all(escaped.as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        stderr().flush()
    }
}
