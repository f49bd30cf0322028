//! Telling the verdicts as they come, and keeping only what the summary needs.

use std::io::{self, BufWriter, Stdout, Write};

use eventry_core::validate::{ErrorCode, EventError};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;
use serde_with::skip_serializing_none;

use super::{
    judge::{Verdict, Warning},
    split::Place,
};
use crate::cli::{
    Outcome,
    output::{BAD, Diagnostic, GOOD, Output, OutputFormat, Plain, Severity},
};

pub struct Report<'a> {
    output: Output,
    /// For the JSON answer, whose `results` could not be held until the end.
    stdout: BufWriter<Stdout>,
    total: u64,
    invalid: u64,
    /// A warning is about the catalog, so there are few distinct ones, however many events.
    warnings: IndexMap<Warning, Occurrences<'a>>,
    failures: Vec<Failure<'a>>,
}

struct Occurrences<'a> {
    file: &'a str,
    /// Of the first.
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
struct Invalid<'a> {
    file: &'a str,
    line: u64,
    index: Option<u64>,
    #[serde(flatten)]
    verdict: &'a Verdict,
}

impl<'a> Report<'a> {
    pub fn new(output: Output) -> Self {
        let (warnings, failures) = Default::default();
        let stdout = BufWriter::new(io::stdout());
        let mut report = Self { output, stdout, total: 0, invalid: 0, warnings, failures };
        report.write_json(|out| write!(out, "{{\"results\":["));
        report
    }

    pub fn add(&mut self, file: &'a str, places: &[Place], verdicts: Vec<Verdict>) {
        self.total += places.len() as u64;
        for mut verdict in verdicts {
            let mut place = places[verdict.index];
            for warning in verdict.warnings.drain(..) {
                let first = Occurrences { file, line: place.line, events: 0 };
                self.warnings.entry(warning).or_insert(first).events += 1;
            }
            if let [EventError { code: ErrorCode::InvalidJson, message, .. }] =
                &mut verdict.errors[..]
                && let Some((line, reworded)) = locate(message, place)
            {
                (place.line, *message) = (line, reworded);
            }
            if !verdict.valid {
                self.tell(&Invalid {
                    file,
                    line: place.line,
                    index: place.index,
                    verdict: &verdict,
                });
            }
        }
    }

    fn tell(&mut self, invalid: &Invalid<'_>) {
        let separator = if self.invalid == 0 { "\n" } else { ",\n" };
        self.invalid += 1;
        if self.output.format == OutputFormat::Json {
            return self.write_json(|out| {
                write!(out, "{separator}{}", Plain(&serde_json::to_string(invalid)?))
            });
        }
        let Invalid { file, line, index, verdict } = *invalid;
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

    pub fn finish(mut self) -> Outcome {
        let mut warnings = Vec::new();
        for (warning, Occurrences { file, line, events }) in &self.warnings {
            let Warning { code, message } = warning;
            warnings.push(json!({"code": code, "message": message, "file": file, "line": line, "events": events}));
            let all = if *events > 1 { format!(" (in {events} events)") } else { String::new() };
            self.diagnose(Severity::Warning, file, Some(*line), "", &format!("{message}{all}"));
        }
        let Self { total, invalid, .. } = self;
        let (outcome, style, unchecked) = match self.failures.len() {
            0 if invalid == 0 => (Outcome::Fine, GOOD, String::new()),
            0 => (Outcome::Refused, BAD, String::new()),
            1 => (Outcome::Failed, BAD, ", 1 file not checked".to_owned()),
            files => (Outcome::Failed, BAD, format!(", {files} files not checked")),
        };
        let valid = total - invalid;
        self.output
            .say(format_args!("{style}{valid} valid, {invalid} invalid{unchecked}{style:#}"));
        let rest = json!({
            "warnings": warnings, "failures": self.failures,
            "valid": outcome == Outcome::Fine, "total": total, "invalid": invalid,
        });
        self.write_json(|out| {
            writeln!(out, "],\n{}", Plain(&rest.to_string()[1..])).and_then(|()| out.flush())
        });
        outcome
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

    /// A reader that has gone, such as `head`, is no failure.
    fn write_json(&mut self, write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
        if self.output.format == OutputFormat::Json {
            write(&mut self.stdout).ok();
        }
    }
}

/// The parser counts lines from the event's start. This gives the file's line, and a message for it.
fn locate(message: &str, start: Place) -> Option<(u64, String)> {
    let (cause, position) = message.rsplit_once(" at line ")?;
    let (line, column) = position.split_once(" column ")?;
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
