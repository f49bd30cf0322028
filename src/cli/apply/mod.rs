//! `plan` and `apply`: one decision, which the second also stores.

mod show;

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use eventry_core::decide::Plan;
use reqwest::Method;
use serde_json::json;

use self::show::{RunMode, show};
use super::{
    exit_status::ExitStatus,
    folder::{FileFault, FileFaults, Folder},
    offline::{MAX_FILE_BYTES, Offline},
    output::{Diagnostic, Output, OutputFormat, Severity},
    remote::ServerOptions,
    settings,
};

#[derive(clap::Args)]
pub struct ApplyArgs {
    /// The catalog folder
    #[arg(value_name = "DIR")]
    directory: PathBuf,

    /// For admins: override the rules that can be overridden
    #[arg(long, env = "EVENTRY_FORCE", value_parser = BoolishValueParser::new())]
    force: bool,

    #[command(flatten)]
    server: ServerOptions,

    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct PlanArgs {
    #[command(flatten)]
    apply: ApplyArgs,

    /// Compare with this folder and no server, so with no config and no older revisions
    #[arg(long, env = "EVENTRY_AGAINST", value_name = "OLD_DIR")]
    against: Option<PathBuf>,

    /// With --against: how far away a newly announced sunset must be
    #[arg(long, env = "EVENTRY_DEPRECATION_NOTICE_DAYS", value_name = "N")]
    #[arg(default_value_t = settings::DEFAULT_NOTICE_DAYS)]
    deprecation_notice_days: u16,
}

pub fn plan(
    PlanArgs { apply: args, against, deprecation_notice_days }: PlanArgs,
) -> anyhow::Result<ExitStatus> {
    let folder = args.read()?;
    let plan = match against {
        Some(old) => {
            let base = Offline::load_base(&old)?;
            let bundle = folder.bundle_for(|| Ok(base.subjects()))?;
            base.plan(
                &bundle,
                settings::with_notice_days(deprecation_notice_days),
                args.force.into(),
            )?
        }
        None => args.send(folder, RunMode::Dry)?,
    };
    Ok(show(&plan, RunMode::Dry, args.output))
}

pub fn apply(args: ApplyArgs) -> anyhow::Result<ExitStatus> {
    let plan = args.send(args.read()?, RunMode::Real)?;
    Ok(show(&plan, RunMode::Real, args.output))
}

impl ApplyArgs {
    /// People read a fault on standard error. Programs and GitHub get it in their format as well.
    fn read(&self) -> anyhow::Result<Folder> {
        Folder::read(&self.directory, MAX_FILE_BYTES).inspect_err(|error| {
            let faults = match (error.downcast_ref(), error.downcast_ref::<FileFault>()) {
                (Some(FileFaults(faults)), _) => faults.clone(),
                (_, Some(fault)) => vec![fault.clone()],
                _ => {
                    let file = self.directory.display().to_string();
                    vec![FileFault { file, line: None, message: format!("{error:#}") }]
                }
            };
            self.output.json(&json!({"changes": [], "problems": faults, "absent": []}));
            if self.output.format == OutputFormat::Github {
                for FileFault { file, line, message } in &faults {
                    let whole = Diagnostic::of_file(Severity::Error, file, message);
                    self.output.report(Diagnostic { line: line.map(|line| line as u64), ..whole });
                }
            }
        })
    }

    fn send(&self, folder: Folder, run: RunMode) -> anyhow::Result<Plan> {
        let server = self.server.connect()?;
        let bundle = folder.bundle_for(|| server.get("/subjects"))?;
        let path = format!("/api/v1/apply?dryRun={}&force={}", run == RunMode::Dry, self.force);
        let body = serde_json::to_vec(&bundle)?;
        let answer = server.send(Method::POST, &path, Some(("application/json", &body)))?;
        // A refusal carries its plan too.
        answer.json().or_else(|_| answer.success())
    }
}
