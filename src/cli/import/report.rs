//! An import's progress bars and its final report.

use std::{collections::BTreeMap, time::Duration};

use eventry_core::registry::{Context, Mode, Subject};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::cli::output::{BAD, Escaped, GOOD, Output, Severity};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// In a dry run nothing is written, and the other fields say what an import would do.
    pub dry_run: bool,
    pub agree: bool,
    /// The number of versions that the source has.
    pub versions: usize,
    /// The number of the source's versions that the target had before the import.
    pub present: usize,
    pub copied: Copied,
    /// The ids and versions that mean something else on the target. If there are any, nothing is
    /// written.
    pub conflicts: Vec<String>,
    pub refused: Vec<String>,
    pub differences: Vec<String>,
    /// Versions that are stored and served, but not validated against or compared with.
    pub unanalysable: Vec<String>,
    /// Subjects whose next version needs a setting, or force.
    pub blocked: Vec<String>,
    pub notes: Vec<String>,
    /// The mode of each of the target's contexts after the import.
    pub modes: BTreeMap<Context, Mode>,
}

#[derive(Default, Serialize)]
pub struct Copied {
    pub versions: usize,
    /// The versions that an earlier run copied, and that the source has deleted since.
    pub deletes: usize,
    pub configs: usize,
    /// Envelopes and event types.
    pub definitions: usize,
}

impl Report {
    /// Records the refused writes, each given by its name and reason, and returns how many
    /// succeeded.
    pub fn count(&mut self, outcomes: Vec<(String, Option<String>)>) -> usize {
        let made = outcomes.iter().filter(|(_, refusal)| refusal.is_none()).count();
        let refused =
            outcomes.into_iter().filter_map(|(name, why)| Some(format!("{name}: {}", why?)));
        self.refused.extend(refused);
        made
    }

    pub fn print(&self, output: Output) {
        output.json(self);
        for (severity, label, lines) in [
            (Severity::Error, "conflict", &self.conflicts),
            (Severity::Error, "refused", &self.refused),
            (Severity::Error, "differs", &self.differences),
            (Severity::Warning, "unanalysable", &self.unanalysable),
            (Severity::Warning, "blocked", &self.blocked),
            (Severity::Warning, "note", &self.notes),
        ] {
            lines.iter().for_each(|line| output.print_notice(severity, label, line));
        }
        if !self.conflicts.is_empty() {
            return output
                .print_line("Nothing was copied. Import into an empty registry, or erase these.");
        }
        let Copied { versions, deletes, configs, definitions } = self.copied;
        let [copied, stays] =
            if self.dry_run { ["Would copy", "would stay"] } else { ["Copied", "stays"] };
        output.print_line(format!(
            "{copied}: versions {versions}, later deletes {deletes}, configs {configs}, \
             envelopes and event types {definitions}. Versions there already: {}.",
            self.present
        ));
        for (context, mode) in self.modes.iter().filter(|(_, mode)| **mode != Mode::Readwrite) {
            let context = Escaped(context.as_str());
            output.print_line(format!("The target's context '{context}' {stays} in {mode} mode."));
        }
        output.print_line(match (self.dry_run, self.agree) {
            (true, true) => format!("{GOOD}Both sides would agree{GOOD:#}. Nothing was written."),
            (true, false) => format!("{BAD}The sides would differ{BAD:#}. Nothing was written."),
            (false, true) => {
                format!("{GOOD}Both sides agree{GOOD:#}. Versions compared: {}.", self.versions)
            }
            (false, false) => {
                format!("{BAD}The sides differ{BAD:#}. If the source has moved on, run again.")
            }
        });
    }
}

pub fn scope_name(scope: &Subject) -> &str {
    if scope.is_empty() { "the default context" } else { scope }
}

/// A progress bar. Like a spinner, it is drawn only on a terminal and cleared when it is dropped.
pub fn progress_bar(message: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(steps as u64)
        .with_message(message)
        .with_style(style.expect("a valid template"))
}

pub fn spinner(message: String) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
