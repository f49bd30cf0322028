//! A plan, as the command line shows it.

use eventry_core::decide::{Cause, Item, Obstacle, Plan, PlannedChange, Status};
use eventry_schema::{Difference, Edit};

use super::Run;
use crate::cli::{
    Outcome,
    output::{BAD, CAUTION, Diagnostic, FAINT, GOOD, Output, Plain, Severity},
};

/// Of a long list, people are shown this many. `--format json` has them all.
const SHOWN: usize = 20;

pub(super) fn show(plan: &Plan, run: Run, output: Output) -> Outcome {
    output.json(plan);
    plan.changes.iter().for_each(|change| show_change(change, output));
    show_absent(&plan.absent, output);
    for of_one_item in plan
        .problems
        .chunk_by(|a, b| a.advice.is_some() && a.advice == b.advice && a.item.name == b.item.name)
    {
        of_one_item.iter().for_each(|problem| show_problem(problem, output));
        if let Some(advice) = &of_one_item[0].advice {
            output.say(format_args!(
                "  {FAINT}next:{FAINT:#} {}",
                Plain(&for_the_command_line(advice))
            ));
        }
    }
    output.say(summary(plan, run));
    match plan.cause() {
        None => Outcome::Fine,
        Some(Cause::Breaking | Cause::InvalidExample) => Outcome::Refused,
        Some(Cause::Invalid | Cause::Forbidden) => Outcome::Failed,
    }
}

fn show_change(change: &PlannedChange, output: Output) {
    let place = match (&change.revision, change.version) {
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
    let (kind, name) = (change.item.kind.to_string(), Plain(&change.item.name));
    output.say(format!("{style}{status:9}{style:#}  {kind:10}  {name}  {place}").trim_end());
    for Difference { path, change } in change.fields.iter().take(SHOWN) {
        let (style, sign) = match change {
            Edit::Added => (GOOD, '+'),
            Edit::Removed => (BAD, '-'),
            Edit::Changed => (CAUTION, '~'),
        };
        output.say(format_args!("{:11}{style}{sign}{style:#} {}", "", Plain(path)));
    }
    show_rest(change.fields.len(), output);

    let older = (change.status == Status::Older).then(|| {
        format!("it equals the older {place}, so the newest stays in force: take the newer ones back, or change the file")
    });
    let file = change.item.to_string();
    for message in change.warnings.iter().chain(&older) {
        output.report(Diagnostic::of_file(Severity::Warning, &file, message));
    }
}

fn show_absent(absent: &[Item], output: Output) {
    for Item { kind, name, .. } in absent.iter().take(SHOWN) {
        let kind = kind.to_string();
        output.say(format_args!(
            "{FAINT}absent     {kind:10}  {}  (not in the folder, and kept){FAINT:#}",
            Plain(name)
        ));
    }
    show_rest(absent.len(), output);
}

fn show_rest(count: usize, output: Output) {
    if count > SHOWN {
        output.say(format_args!("{:11}{FAINT}and {} more{FAINT:#}", "", count - SHOWN));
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

fn summary(plan: &Plan, run: Run) -> String {
    let count = |status| plan.changes.iter().filter(|change| change.status == status).count();
    let [new, changed, unchanged, older] =
        [Status::New, Status::Changed, Status::Unchanged, Status::Older].map(count);
    let older =
        if older > 0 { format!(" {older} older than the registry's.") } else { String::new() };
    let counts = format!("{new} new, {changed} changed, {unchanged} unchanged.{older}");
    match (plan.problems.len(), run) {
        (0, _) if new + changed == 0 => format!("{GOOD}No changes.{GOOD:#}{older}"),
        (0, Run::Dry) => format!("{GOOD}Plan:{GOOD:#} {counts}"),
        (0, Run::Real) => format!("{GOOD}Applied:{GOOD:#} {counts}"),
        (1, _) => format!("{BAD}Refused:{BAD:#} 1 problem. Nothing was applied."),
        (problems, _) => format!("{BAD}Refused:{BAD:#} {problems} problems. Nothing was applied."),
    }
}
