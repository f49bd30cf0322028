//! The output of commands, in the format for people, for programs or for GitHub's annotations.

use std::{fmt::Display, io::Write};

use anstyle::{AnsiColor, Style};
use eventry_schema::Counterexample;
use serde::Serialize;

pub use super::escape::Escaped;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

#[derive(clap::Args, Clone, Copy)]
pub struct Output {
    /// Who reads the output
    #[arg(long, env = "EVENTRY_FORMAT", value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
pub enum OutputFormat {
    /// People, in colour on a terminal
    #[default]
    Text,
    /// Programs
    Json,
    /// GitHub Actions, which shows each problem at its file
    Github,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    fn style(self) -> Style {
        match self {
            Self::Error => BAD,
            Self::Warning => CAUTION,
        }
    }
}

/// An error or a warning, with its location.
pub struct Diagnostic<'a> {
    pub severity: Severity,
    pub file: &'a str,
    pub line: Option<u64>,
    /// A pointer into the payload, or empty.
    pub path: &'a str,
    pub message: &'a str,
    pub example: Option<&'a Counterexample>,
}

impl<'a> Diagnostic<'a> {
    /// A diagnostic about a file as a whole.
    pub fn of_file(severity: Severity, file: &'a str, message: &'a str) -> Self {
        Self { severity, file, line: None, path: "", message, example: None }
    }
}

impl Output {
    /// Prints a line, unless the format is JSON. The caller wraps users' text in [`Escaped`].
    pub fn print_line(self, line: impl Display) {
        if self.format != OutputFormat::Json {
            print(line);
        }
    }

    /// Prints the command's whole result, if the format is JSON.
    pub fn json(self, answer: &impl Serialize) {
        if self.format == OutputFormat::Json {
            let text = serde_json::to_string_pretty(answer).expect("an answer serializes");
            let lines: String =
                text.split('\n').map(|line| format!("{}\n", Escaped(line))).collect();
            std::io::stdout().write_all(lines.as_bytes()).ok();
        }
    }

    /// Prints an error or a warning that concerns no file. GitHub shows it among its annotations.
    pub fn print_notice(self, severity: Severity, label: &str, message: &str) {
        match self.format {
            OutputFormat::Github => {
                print(format_args!("::{severity}::{label} {}", escape_for_github(message)))
            }
            _ => self.print_line(format_args!(
                "{0}{label}{0:#} {1}",
                severity.style(),
                Escaped(message)
            )),
        }
    }

    pub fn report(
        self,
        Diagnostic { severity, file, line, path, message, example }: Diagnostic<'_>,
    ) {
        let message =
            if path.is_empty() { message.to_owned() } else { format!("{path}: {message}") };
        match self.format {
            OutputFormat::Json => {}
            OutputFormat::Text => {
                let style = severity.style();
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                print(format_args!(
                    "{style}{severity}{style:#} {}{line}: {}",
                    Escaped(file),
                    Escaped(&message)
                ));
                if let Some(example) = example {
                    print(format_args!(
                        "  {FAINT}example:{FAINT:#} {}",
                        Escaped(&example.to_string())
                    ));
                }
            }
            OutputFormat::Github => {
                let file = escape_for_github(file).replace(':', "%3A").replace(',', "%2C");
                let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
                let example = example
                    .map(|json| format!("%0AExample: {}", escape_for_github(&json.to_string())));
                let (message, example) = (escape_for_github(&message), example.unwrap_or_default());
                print(format_args!("::{severity} file={file}{line}::{message}{example}"));
            }
        }
    }
}

/// Ignores a closed pipe, since a reader such as `head` may stop early.
fn print(line: impl Display) {
    writeln!(anstream::stdout().lock(), "{line}").ok();
}

/// A line on standard error, whatever the format.
pub fn print_error(message: impl Display) {
    writeln!(std::io::stderr(), "error: {}", Escaped(&message.to_string())).ok();
}

/// Escapes text for a GitHub workflow command, in which percent signs are decoded.
fn escape_for_github(text: &str) -> String {
    Escaped(text).to_string().replace('%', "%25")
}
