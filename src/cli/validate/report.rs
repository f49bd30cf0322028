//! Printing the verdicts as they arrive, and keeping only what the summary needs.

use std::io::{self, BufWriter, Stdout, Write};

use eventry_core::validate::{ErrorCode, EventError};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;
use serde_with::skip_serializing_none;

use super::{
    backend::{EventResult, EventWarning},
    split::Position,
};
use crate::cli::{
    exit_status::ExitStatus,
    output::{BAD, Diagnostic, Escaped, GOOD, Output, OutputFormat, Severity},
};

pub struct Report<'a> {
    output: Output,
    /// The JSON result is streamed to this, since its `results` may be too many to hold.
    stdout: BufWriter<Stdout>,
    total: u64,
    invalid: u64,
    /// A warning is about the catalog, so there are few distinct ones, however many events.
    warnings: IndexMap<EventWarning, Occurrences<'a>>,
    failures: Vec<Failure<'a>>,
}

struct Occurrences<'a> {
    file: &'a str,
    /// The line of the first event that has the warning.
    line: u64,
    events: u64,
}

/// A file that was not checked to its end.
#[derive(Serialize)]
struct Failure<'a> {
    file: &'a str,
    message: String,
}

#[skip_serializing_none]
#[derive(Serialize)]
struct InvalidEvent<'a> {
    file: &'a str,
    line: u64,
    index: Option<u64>,
    #[serde(flatten)]
    verdict: &'a EventResult,
}

impl<'a> Report<'a> {
    pub fn new(output: Output) -> Self {
        let (warnings, failures) = Default::default();
        let stdout = BufWriter::new(io::stdout());
        let mut report = Self { output, stdout, total: 0, invalid: 0, warnings, failures };
        report.write_json(|out| write!(out, "{{\"results\":["));
        report
    }

    pub fn add(&mut self, file: &'a str, positions: &[Position], verdicts: Vec<EventResult>) {
        self.total += positions.len() as u64;
        for mut verdict in verdicts {
            let mut position = positions[verdict.index];
            for warning in verdict.warnings.drain(..) {
                let first = Occurrences { file, line: position.line, events: 0 };
                self.warnings.entry(warning).or_insert(first).events += 1;
            }
            if let [EventError { code: ErrorCode::InvalidJson, message, .. }] =
                &mut verdict.errors[..]
                && let Some((line, reworded)) = locate(message, position)
            {
                (position.line, *message) = (line, reworded);
            }
            if !verdict.valid {
                self.print_invalid(&InvalidEvent {
                    file,
                    line: position.line,
                    index: position.index,
                    verdict: &verdict,
                });
            }
        }
    }

    fn print_invalid(&mut self, invalid: &InvalidEvent<'_>) {
        let separator = if self.invalid == 0 { "\n" } else { ",\n" };
        self.invalid += 1;
        if self.output.format == OutputFormat::Json {
            return self.write_json(|out| {
                write!(out, "{separator}{}", Escaped(&serde_json::to_string(invalid)?))
            });
        }
        let InvalidEvent { file, line, index, verdict } = *invalid;
        // An array may be all on one line, so its paths start with the event's position.
        let base = index.map(|index| format!("/{index}")).unwrap_or_default();
        let errors = verdict.errors.iter().map(|error| (&*error.path, &*error.message));
        for (path, message) in
            errors.chain(verdict.truncated.then_some(("", "the event has more errors")))
        {
            self.diagnose(Severity::Error, file, Some(line), &format!("{base}{path}"), message);
        }
    }

    pub fn fail(&mut self, file: &'a str, error: &anyhow::Error) {
        let message = format!("{error:#}");
        self.diagnose(Severity::Error, file, None, "", &message);
        self.failures.push(Failure { file, message });
    }

    pub fn finish(mut self) -> ExitStatus {
        let mut warnings = Vec::new();
        for (warning, Occurrences { file, line, events }) in &self.warnings {
            let EventWarning { code, message } = warning;
            warnings.push(json!({"code": code, "message": message, "file": file, "line": line, "events": events}));
            let all = if *events > 1 { format!(" (in {events} events)") } else { String::new() };
            self.diagnose(Severity::Warning, file, Some(*line), "", &format!("{message}{all}"));
        }
        let Self { total, invalid, .. } = self;
        let (status, style, unchecked) = match self.failures.len() {
            0 if invalid == 0 => (ExitStatus::Success, GOOD, String::new()),
            0 => (ExitStatus::Refused, BAD, String::new()),
            1 => (ExitStatus::Failed, BAD, ", 1 file not checked".to_owned()),
            files => (ExitStatus::Failed, BAD, format!(", {files} files not checked")),
        };
        let valid = total - invalid;
        self.output.print_line(format_args!(
            "{style}{valid} valid, {invalid} invalid{unchecked}{style:#}"
        ));
        let rest = json!({
            "warnings": warnings, "failures": self.failures,
            "valid": status == ExitStatus::Success, "total": total, "invalid": invalid,
        });
        self.write_json(|out| {
            writeln!(out, "],\n{}", Escaped(&rest.to_string()[1..])).and_then(|()| out.flush())
        });
        status
    }

    fn diagnose(
        &self,
        severity: Severity,
        file: &str,
        line: Option<u64>,
        path: &str,
        message: &str,
    ) {
        self.output.report(Diagnostic { severity, file, line, path, message, example: None });
    }

    /// Ignores a closed pipe, since a reader such as `head` may stop early.
    fn write_json(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.output.format == OutputFormat::Json {
            write(&mut self.stdout).ok();
        }
    }
}

/// The parser counts lines from the event's start. This gives the file's line, and a message for it.
fn locate(message: &str, start: Position) -> Option<(u64, String)> {
    let (cause, location) = message.rsplit_once(" at line ")?;
    let (line, column) = location.split_once(" column ")?;
    let lines_down = line.parse::<u64>().ok()?.checked_sub(1)?;
    let message = match (start.index, lines_down, column) {
        (Some(_), 0, "0") => "not JSON: the array has a stray comma, or is not closed".to_owned(),
        // Column 0 is the break that ends the line before.
        (_, 1.., "0") => {
            return Some((start.line + lines_down - 1, format!("not JSON: {cause}")));
        }
        // The column at which an element starts is not known.
        (Some(_), 0, _) => format!("not JSON: {cause}"),
        _ => format!("not JSON: {cause} at column {column}"),
    };
    Some((start.line + lines_down, message))
}
