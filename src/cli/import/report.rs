//! What an import says, while it runs and at its end.

use std::{collections::BTreeMap, time::Duration};

use eventry_core::registry::{Context, Mode, Subject};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::cli::output::{BAD, GOOD, Output, Plain, Severity};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Then nothing was written, and the rest says what would have come of it.
    pub dry_run: bool,
    pub agree: bool,
    /// How many the source has.
    pub versions: usize,
    /// How many of those the target had before.
    pub present: usize,
    pub copied: Copied,
    /// With any of these, nothing is written.
    pub conflicts: Vec<String>,
    pub refused: Vec<String>,
    pub differences: Vec<String>,
    /// Versions that are stored and served, but not validated against or compared with.
    pub unanalysable: Vec<String>,
    /// Subjects whose next version needs a setting, or force.
    pub blocked: Vec<String>,
    pub notes: Vec<String>,
    /// The target's, at the end.
    pub modes: BTreeMap<Context, Mode>,
}

#[derive(Default, Serialize)]
pub struct Copied {
    pub versions: usize,
    /// Of versions that an earlier run copied.
    pub deletes: usize,
    pub configs: usize,
    /// Envelopes and event types.
    pub definitions: usize,
}

impl Report {
    /// Takes the name of each write and why it was refused, and counts those that were not.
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
            lines.iter().for_each(|line| output.remark(severity, label, line));
        }
        if !self.conflicts.is_empty() {
            return output
                .say("Nothing was copied. Import into an empty registry, or erase these.");
        }
        let Copied { versions, deletes, configs, definitions } = self.copied;
        let [copied, stays] =
            if self.dry_run { ["Would copy", "would stay"] } else { ["Copied", "stays"] };
        output.say(format!(
            "{copied}: versions {versions}, later deletes {deletes}, configs {configs}, \
             envelopes and event types {definitions}. Versions there already: {}.",
            self.present
        ));
        for (context, mode) in self.modes.iter().filter(|(_, mode)| **mode != Mode::Readwrite) {
            let context = Plain(context.as_str());
            output.say(format!("The target's context '{context}' {stays} in {mode} mode."));
        }
        output.say(match (self.dry_run, self.agree) {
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

/// Both kinds are drawn only on a terminal, and cleared when they are dropped.
pub fn bar(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(steps as u64).with_message(doing).with_style(style.expect("a valid template"))
}

pub fn spinner(doing: String) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(doing);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
