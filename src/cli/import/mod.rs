//! `eventry import`: copying another registry through the two sides' APIs.

mod api;
mod compare;
mod contents;
mod ids;
mod modes;
mod paging;
mod report;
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
    let report = pool.install(|| import(&source, &target, args.keep_import_mode))?;
    report.print(args.output);
    Ok(if report.agree { Outcome::Fine } else { Outcome::Failed })
}

fn import(source: &Remote, target: &Remote, keep_import_mode: bool) -> anyhow::Result<Report> {
    let read = || {
        let wanted = Contents::read(source).context("reading the source")?;
        anyhow::Ok((wanted, Contents::read(target).context("reading the target")?))
    };
    let (wanted, held) = read()?;
    ensure!(held.catalog.is_some(), "{} is not an Eventry: check --url", target.url());
    let mut report =
        Report { conflicts: compare::conflicts(target, &wanted, &held)?, ..Report::default() };
    if !report.conflicts.is_empty() {
        return Ok(report);
    }

    let work = versions::Work::between(&wanted, &held);
    let last_ids = ids::last(source, &wanted)?;
    let modes = Modes::read(target, &wanted.contexts)?;
    if keep_import_mode || !work.is_empty() || !ids::are_reserved(target, &held, &last_ids)? {
        modes.enter_import()?;
    }
    let finish = || {
        ids::remove_placeholders(target, &held)?;
        work.run(target, &mut report)?;
        let held = Contents::read(target)?;
        ids::reserve(target, &held, &last_ids)?;
        settings::copy_config(source, target, &wanted, &held, &mut report)?;
        settings::copy_catalog(target, &wanted, &held, &mut report)?;

        let (wanted, held) = read()?;
        report.versions = wanted.versions.len();
        report.differences = compare::differences(source, target, &wanted, &held)?;
        report.agree = report.differences.is_empty();
        report.notes = compare::only_on_target(&wanted, &held);
        report.notes.extend(modes::not_copied(source, &wanted));
        if wanted.catalog.is_some() {
            report.notes.push("keys, the change log and timestamps are not copied".to_owned());
        }
        report.modes = modes.settle(keep_import_mode, report.agree)?;
        anyhow::Ok(report)
    };
    finish().context("the import stopped, maybe leaving IMPORT mode on; run it again to resume")
}
