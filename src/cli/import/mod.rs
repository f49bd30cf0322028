//! `eventry import`: copying another registry through the two sides' APIs.
//!
//! Throughout, `desired` is what the source holds and `current` is what the target holds.

mod adapt;
mod api;
mod compare;
mod contents;
mod equivalence;
mod ids;
mod in_memory;
mod modes;
mod paging;
mod readiness;
mod report;
mod settings;
mod versions;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;

use self::{contents::Contents, modes::Modes, report::Report};
use super::{
    exit_status::ExitStatus,
    output::Output,
    remote::{Remote, ServerOptions},
};

/// The target commits writes that arrive together in one transaction.
const CALLS_AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The registry to copy, which is only read
    #[arg(long, env = "EVENTRY_FROM", value_name = "URL", hide_env_values = true)]
    from: String,

    /// Its USER:PASSWORD or token. Prefer the variable: others can see a command line
    #[arg(long, env = "EVENTRY_FROM_KEY", value_name = "KEY", hide_env_values = true)]
    from_key: Option<String>,

    /// Leave the target in IMPORT mode, so that it gives out no id while the source still does
    #[arg(long, env = "EVENTRY_KEEP_IMPORT_MODE", value_parser = BoolishValueParser::new())]
    keep_import_mode: bool,

    /// Write nothing, and report what the import would do
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    server: ServerOptions,

    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<ExitStatus> {
    let source = Remote::new(&args.from, args.from_key.as_deref())?;
    let target = args.server.connect()?;
    ensure!(source.url() != target.url(), "--from and --url name the same registry");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(CALLS_AT_ONCE).build()?;
    let report = pool.install(|| import(&source, &target, &args))?;
    report.print(args.output);
    Ok(if report.agree { ExitStatus::Success } else { ExitStatus::Failed })
}

fn import(source: &Remote, target: &Remote, args: &Args) -> anyhow::Result<Report> {
    let (desired, _) = read_source(source)?;
    let current = Contents::read(target).context("reading the target")?;
    ensure!(current.catalog.is_some(), "{} is not an Eventry: check --url", target.url());
    let conflicts = compare::conflicts(target, &desired, &current)?;
    let keep_import_mode = args.keep_import_mode;
    if !conflicts.is_empty() {
        // An import into an empty registry shows what else would stand in the way.
        let empty = in_memory::start(current.max_schema_bytes)?;
        let Report { versions, refused, unanalysable, blocked, .. } =
            copy(source, &empty, &desired, &Contents::read(&empty)?, keep_import_mode)?;
        let report = Report { dry_run: args.dry_run, conflicts, ..Report::default() };
        return Ok(Report { versions, refused, unanalysable, blocked, ..report });
    }
    if args.dry_run {
        let replica = replicate_in_memory(target, &desired, &current)?;
        let report =
            copy(source, &replica, &desired, &Contents::read(&replica)?, keep_import_mode)?;
        return Ok(Report { dry_run: true, ..report });
    }
    copy(source, target, &desired, &current, keep_import_mode)
        .context("the import stopped, maybe leaving IMPORT mode on; run it again to resume")
}

/// A registry in memory with the target's contents and modes, for a dry run to write to.
fn replicate_in_memory(
    target: &Remote,
    desired: &Contents,
    current: &Contents,
) -> anyhow::Result<Remote> {
    let replica = in_memory::start(current.max_schema_bytes)?;
    let mut report = Report::default();
    write(target, &replica, current, &Contents::read(&replica)?, true, &mut report)?;
    ensure!(
        report.refused.is_empty(),
        "cannot copy the target into memory: {}",
        compare::abbreviate(&report.refused)
    );
    let scopes = desired.scopes().into_iter().chain(current.scopes()).collect();
    modes::mirror(target, &replica, scopes)?;
    Ok(replica)
}

/// Reads the source and adapts it to what an Eventry can hold. Also returns a note for each
/// adaptation.
fn read_source(source: &Remote) -> anyhow::Result<(Contents, Vec<String>)> {
    let mut contents = Contents::read(source).context("reading the source")?;
    let notes = adapt::versions(&mut contents);
    Ok((contents, notes))
}

/// Makes the target like the source, compares the two, and sets the target's modes.
fn copy(
    source: &Remote,
    target: &Remote,
    desired: &Contents,
    current: &Contents,
    keep_import_mode: bool,
) -> anyhow::Result<Report> {
    let present = desired.versions.keys().filter(|key| current.versions.contains_key(*key)).count();
    let mut report = Report { present, ..Report::default() };
    let modes = write(source, target, desired, current, keep_import_mode, &mut report)?;

    let (desired, adaptations) = read_source(source)?;
    let current = Contents::read_analysed(target).context("reading the target")?;
    report.versions = desired.versions.len();
    report.differences = compare::differences(source, target, &desired, &current)?;
    report.agree = report.differences.is_empty();
    report.unanalysable = readiness::unanalysable(&desired, &current);
    report.blocked = readiness::blocked(target, &desired, &current)?;
    report.notes.extend(adaptations);
    report.notes.extend(compare::only_on_target(&desired, &current));
    report.notes.extend(modes::note_on_source(source, &desired));
    if desired.catalog.is_some() {
        report.notes.push("keys, the change log and timestamps are not copied".to_owned());
    }
    report.modes = modes.restore(keep_import_mode, report.agree)?;
    Ok(report)
}

/// Writes what the target lacks, and returns the modes that it had before.
fn write<'a>(
    source: &Remote,
    target: &'a Remote,
    desired: &Contents,
    current: &Contents,
    keep_import_mode: bool,
    report: &mut Report,
) -> anyhow::Result<Modes<'a>> {
    let sync = versions::VersionSync::between(desired, current);
    let highest_ids = ids::highest(source, desired)?;
    let modes = Modes::read(target, &desired.contexts)?;
    if keep_import_mode || !sync.is_empty() || !ids::are_reserved(target, current, &highest_ids)? {
        modes.enter_import()?;
    }
    ids::remove_placeholders(target, current)?;
    sync.run(target, report)?;
    let current = Contents::read(target)?;
    ids::reserve(target, &current, &highest_ids)?;
    settings::copy_config(source, target, desired, &current, report)?;
    settings::copy_catalog(target, desired, &current, report)?;
    Ok(modes)
}
