//! How commands speak: to people, to programs, or to GitHub's annotations.

use std::{fmt::Display, io::Write};

use anstyle::{AnsiColor, Style};
use eventry_schema::Counterexample;
use serde::Serialize;

pub use super::plain::Plain;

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

/// Something wrong, at a place.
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
    /// About the file as a whole.
    pub fn of_file(severity: Severity, file: &'a str, message: &'a str) -> Self {
        Self { severity, file, line: None, path: "", message, example: None }
    }
}

impl Output {
    /// A line for people. Users' text in it goes through [`Plain`].
    pub fn say(self, line: impl Display) {
        if self.format != OutputFormat::Json {
            print(line);
        }
    }

    /// The whole answer, for programs.
    pub fn json(self, answer: &impl Serialize) {
        if self.format == OutputFormat::Json {
            let text = serde_json::to_string_pretty(answer).expect("an answer serializes");
            let lines: String = text.split('\n').map(|line| format!("{}\n", Plain(line))).collect();
            std::io::stdout().write_all(lines.as_bytes()).ok();
        }
    }

    /// A line for people about no file, which GitHub also shows among its annotations.
    pub fn remark(self, severity: Severity, label: &str, message: &str) {
        match self.format {
            OutputFormat::Github => {
                print(format_args!("::{severity}::{label} {}", escaped(message)))
            }
            _ => self.say(format_args!("{0}{label}{0:#} {1}", severity.style(), Plain(message))),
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
                    Plain(file),
                    Plain(&message)
                ));
                if let Some(example) = example {
                    print(format_args!(
                        "  {FAINT}example:{FAINT:#} {}",
                        Plain(&example.to_string())
                    ));
                }
            }
            OutputFormat::Github => {
                let file = escaped(file).replace(':', "%3A").replace(',', "%2C");
                let line = line.map(|line| format!(",line={line}")).unwrap_or_default();
                let example =
                    example.map(|json| format!("%0AExample: {}", escaped(&json.to_string())));
                let (message, example) = (escaped(&message), example.unwrap_or_default());
                print(format_args!("::{severity} file={file}{line}::{message}{example}"));
            }
        }
    }
}

/// A reader that has gone, such as `head`, is no failure.
fn print(line: impl Display) {
    writeln!(anstream::stdout().lock(), "{line}").ok();
}

/// A line on standard error, whatever the format.
pub fn print_error(message: impl Display) {
    writeln!(std::io::stderr(), "error: {}", Plain(&message.to_string())).ok();
}

/// Text within a command to GitHub, which decodes percent signs.
fn escaped(text: &str) -> String {
    Plain(text).to_string().replace('%', "%25")
}
