//! A plan, as the command line shows it.

use eventry_core::decide::{Cause, Item, Obstacle, Plan, PlannedChange, Status};
use eventry_schema::{Difference, Edit};

use crate::cli::{
    exit_status::ExitStatus,
    output::{BAD, CAUTION, Diagnostic, Escaped, FAINT, GOOD, Output, Severity},
};

/// How many entries of a long list are printed. `--format json` has them all.
const SHOWN: usize = 20;

/// Whether a plan was only made, or applied as well.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RunMode {
    Dry,
    Real,
}

pub(super) fn show(plan: &Plan, run: RunMode, output: Output) -> ExitStatus {
    output.json(plan);
    plan.changes.iter().for_each(|change| show_change(change, output));
    show_absent(&plan.absent, output);
    let share_advice = |one: &Obstacle, next: &Obstacle| {
        one.advice.is_some() && one.advice == next.advice && one.item.name == next.item.name
    };
    for of_one_item in plan.problems.chunk_by(share_advice) {
        of_one_item.iter().for_each(|problem| show_problem(problem, output));
        if let Some(advice) = &of_one_item[0].advice {
            output.print_line(format_args!(
                "  {FAINT}next:{FAINT:#} {}",
                Escaped(&for_the_command_line(advice))
            ));
        }
    }
    output.print_line(summary(plan, run));
    match plan.cause() {
        None => ExitStatus::Success,
        Some(Cause::Breaking | Cause::InvalidExample) => ExitStatus::Refused,
        Some(Cause::Invalid | Cause::Forbidden) => ExitStatus::Failed,
    }
}

fn show_change(change: &PlannedChange, output: Output) {
    let label = match (&change.revision, change.version) {
        (Some(revision), _) => format!("revision {revision}"),
        (None, Some(version)) => format!("version {version}"),
        (None, None) => String::new(),
    };
    let (style, status) = match change.status {
        Status::New => (GOOD, "new"),
        Status::Changed => (CAUTION, "changed"),
        Status::Unchanged => (FAINT, "unchanged"),
        Status::Older => (CAUTION, "older"),
    };
    let (kind, name) = (change.item.kind.to_string(), Escaped(&change.item.name));
    output.print_line(format!("{style}{status:9}{style:#}  {kind:10}  {name}  {label}").trim_end());
    for Difference { path, change } in change.fields.iter().take(SHOWN) {
        let (style, sign) = match change {
            Edit::Added => (GOOD, '+'),
            Edit::Removed => (BAD, '-'),
            Edit::Changed => (CAUTION, '~'),
        };
        output.print_line(format_args!("{:11}{style}{sign}{style:#} {}", "", Escaped(path)));
    }
    show_rest(change.fields.len(), output);

    let older = (change.status == Status::Older).then(|| {
        format!("it equals the older {label}, so the newest stays in force: take the newer ones back, or change the file")
    });
    let file = change.item.to_string();
    for message in change.warnings.iter().chain(&older) {
        output.report(Diagnostic::of_file(Severity::Warning, &file, message));
    }
}

fn show_absent(absent: &[Item], output: Output) {
    for Item { kind, name, .. } in absent.iter().take(SHOWN) {
        let kind = kind.to_string();
        output.print_line(format_args!(
            "{FAINT}absent     {kind:10}  {}  (not in the folder, and kept){FAINT:#}",
            Escaped(name)
        ));
    }
    show_rest(absent.len(), output);
}

fn show_rest(count: usize, output: Output) {
    if count > SHOWN {
        output.print_line(format_args!("{:11}{FAINT}and {} more{FAINT:#}", "", count - SHOWN));
    }
}

fn show_problem(problem: &Obstacle, output: Output) {
    output.report(Diagnostic {
        severity: Severity::Error,
        file: &problem.item.to_string(),
        line: None,
        path: problem.path.as_deref().unwrap_or_default(),
        message: &for_the_command_line(&problem.message),
        example: problem.example.as_ref(),
    });
}

/// The server words its advice for callers of the API.
fn for_the_command_line(advice: &str) -> String {
    advice
        .replace("?force=true under /api/v1/event-types", "--force")
        .replace("?force=true", "--force")
}

fn summary(plan: &Plan, run: RunMode) -> String {
    let count = |status| plan.changes.iter().filter(|change| change.status == status).count();
    let [new, changed, unchanged, older] =
        [Status::New, Status::Changed, Status::Unchanged, Status::Older].map(count);
    let older =
        if older > 0 { format!(" {older} older than the registry's.") } else { String::new() };
    let counts = format!("{new} new, {changed} changed, {unchanged} unchanged.{older}");
    match (plan.problems.len(), run) {
        (0, _) if new + changed == 0 => format!("{GOOD}No changes.{GOOD:#}{older}"),
        (0, RunMode::Dry) => format!("{GOOD}Plan:{GOOD:#} {counts}"),
        (0, RunMode::Real) => format!("{GOOD}Applied:{GOOD:#} {counts}"),
        (1, _) => format!("{BAD}Refused:{BAD:#} 1 problem. Nothing was applied."),
        (problems, _) => format!("{BAD}Refused:{BAD:#} {problems} problems. Nothing was applied."),
    }
}
