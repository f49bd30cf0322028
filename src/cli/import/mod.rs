//! `eventry import`: copying another registry through the two sides' APIs.

mod adapt;
mod api;
mod compare;
mod contents;
mod ids;
mod modes;
mod outlook;
mod paging;
mod report;
mod scratch;
mod settings;
mod versions;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;

use self::{contents::Contents, modes::Modes, report::Report};
use super::{
    Outcome,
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

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let source = Remote::new(&args.from, args.from_key.as_deref())?;
    let target = args.server.connect()?;
    ensure!(source.url() != target.url(), "--from and --url name the same registry");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(CALLS_AT_ONCE).build()?;
    let report = pool.install(|| import(&source, &target, &args))?;
    report.print(args.output);
    Ok(if report.agree { Outcome::Fine } else { Outcome::Failed })
}

fn import(source: &Remote, target: &Remote, args: &Args) -> anyhow::Result<Report> {
    let (wanted, _) = read_source(source)?;
    let held = Contents::read(target).context("reading the target")?;
    ensure!(held.catalog.is_some(), "{} is not an Eventry: check --url", target.url());
    let conflicts = compare::conflicts(target, &wanted, &held)?;
    let (dry_run, keep_import_mode) = (args.dry_run, args.keep_import_mode);
    if conflicts.is_empty() && !dry_run {
        return copy(source, target, &wanted, &held, keep_import_mode)
            .context("the import stopped, maybe leaving IMPORT mode on; run it again to resume");
    }

    // With conflicts, what else there is to know comes from an import into an empty registry.
    let scratch = scratch::start(held.max_schema_bytes)?;
    if conflicts.is_empty() {
        let mut seeding = Report::default();
        let empty = Contents::read(&scratch)?;
        write(target, &scratch, &held, &empty, true, &mut seeding)?;
        ensure!(
            seeding.refused.is_empty(),
            "cannot copy the target into memory: {}",
            compare::some_of(&seeding.refused)
        );
        modes::mirror(
            target,
            &scratch,
            wanted.scopes().into_iter().chain(held.scopes()).collect(),
        )?;
    }
    let report = copy(source, &scratch, &wanted, &Contents::read(&scratch)?, keep_import_mode)?;
    if conflicts.is_empty() {
        return Ok(Report { dry_run, ..report });
    }
    let Report { versions, refused, unanalysable, blocked, .. } = report;
    Ok(Report { dry_run, versions, conflicts, refused, unanalysable, blocked, ..Report::default() })
}

/// What the source holds, in the form that an Eventry can, and a note for each thing that that changed.
fn read_source(source: &Remote) -> anyhow::Result<(Contents, Vec<String>)> {
    let mut contents = Contents::read(source).context("reading the source")?;
    let notes = adapt::versions(&mut contents);
    Ok((contents, notes))
}

/// Makes the target like the source, compares the two, and sets the target's modes.
fn copy(
    source: &Remote,
    target: &Remote,
    wanted: &Contents,
    held: &Contents,
    keep_import_mode: bool,
) -> anyhow::Result<Report> {
    let present = wanted.versions.keys().filter(|place| held.versions.contains_key(*place)).count();
    let mut report = Report { present, ..Report::default() };
    let modes = write(source, target, wanted, held, keep_import_mode, &mut report)?;

    let (wanted, adaptations) = read_source(source)?;
    let held = Contents::read_analysed(target).context("reading the target")?;
    report.versions = wanted.versions.len();
    report.differences = compare::differences(source, target, &wanted, &held)?;
    report.agree = report.differences.is_empty();
    report.unanalysable = outlook::unanalysable(&wanted, &held);
    report.blocked = outlook::blocked(target, &wanted, &held)?;
    report.notes.extend(adaptations);
    report.notes.extend(compare::only_on_target(&wanted, &held));
    report.notes.extend(modes::not_copied(source, &wanted));
    if wanted.catalog.is_some() {
        report.notes.push("keys, the change log and timestamps are not copied".to_owned());
    }
    report.modes = modes.settle(keep_import_mode, report.agree)?;
    Ok(report)
}

/// Writes what the target lacks. Gives its modes as they were before.
fn write<'a>(
    source: &Remote,
    target: &'a Remote,
    wanted: &Contents,
    held: &Contents,
    keep_import_mode: bool,
    report: &mut Report,
) -> anyhow::Result<Modes<'a>> {
    let work = versions::Work::between(wanted, held);
    let last_ids = ids::last(source, wanted)?;
    let modes = Modes::read(target, &wanted.contexts)?;
    if keep_import_mode || !work.is_empty() || !ids::are_reserved(target, held, &last_ids)? {
        modes.enter_import()?;
    }
    ids::remove_placeholders(target, held)?;
    work.run(target, report)?;
    let held = Contents::read(target)?;
    ids::reserve(target, &held, &last_ids)?;
    settings::copy_config(source, target, wanted, &held, report)?;
    settings::copy_catalog(target, wanted, &held, report)?;
    Ok(modes)
}
