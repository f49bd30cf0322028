//! The command line.

mod apply;
mod check;
mod escape;
mod exit_status;
mod export;
mod folder;
mod import;
mod init;
mod logging;
mod offline;
mod options;
mod output;
mod remote;
mod serve;
mod settings;
mod signals;
mod validate;
mod variables;

use std::{
    backtrace::{Backtrace, BacktraceStatus},
    io, panic,
    process::ExitCode,
    thread,
};

use anyhow::anyhow;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ContextKind};
use eventry_core::Refusal;
use eventry_schema::STACK_BYTES;

use self::{escape::Escaped, exit_status::ExitStatus, folder::FileFaults, output::print_error};
use crate::node::NodeError;

#[derive(Parser)]
#[command(version, about)]
#[command(
    after_help = "Exit status: 0 fine, 1 a breaking change or an invalid event, 2 anything else."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Migrate the database and serve the registry
    Serve(Box<serve::Args>),
    /// Write a small catalog folder to start from
    Init(init::Args),
    /// Show the changes that would bring a server in line with a catalog folder
    Plan(apply::PlanArgs),
    /// Make those changes: all of them, or none
    Apply(apply::ApplyArgs),
    /// Compare two schema files, with no server
    Check(check::Args),
    /// Validate events, on a server or against a catalog folder
    Validate(validate::Args),
    /// Write a server's catalog as a folder. It has the newest revisions only, so it is no backup
    Export(export::Args),
    /// Copy a Confluent-compatible registry or another Eventry, keeping every id
    Import(import::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> anyhow::Result<ExitStatus> {
        match self {
            Self::Serve(args) => serve::run(*args).map(|()| ExitStatus::Success),
            Self::Init(args) => init::run(args),
            Self::Plan(args) => apply::plan(args),
            Self::Apply(args) => apply::apply(args),
            Self::Check(args) => check::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Export(args) => export::run(args),
            Self::Import(args) => import::run(args),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "eventry", &mut script);
                io::copy(&mut &script[..], &mut io::stdout()).ok();
                Ok(ExitStatus::Success)
            }
        }
    }
}

pub fn run() -> ExitCode {
    // The webhook and broker clients use the process's default provider of cryptography.
    tokio_rustls::rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    // A library's panic may quote its input.
    panic::set_hook(Box::new(|panic| {
        print_error(panic);
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            backtrace.to_string().lines().for_each(print_error);
        }
    }));
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| parse()?.run());
    let status = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(status))) => status,
        Ok(Ok(Err(error))) => fail(error),
        // The panic hook has printed the message already.
        Ok(Err(_)) => ExitStatus::Failed,
        Err(error) => fail(error.into()),
    };
    ExitCode::from(status as u8)
}

fn parse() -> anyhow::Result<Command> {
    let matches = Cli::command().try_get_matches().map_err(|error| {
        // An argument may be the name of anyone's file, and clap quotes it as it is.
        let is_plain = |text: String| Escaped(&text).to_string() == text;
        let mut quoted = error.context().filter(|(kind, _)| *kind != ContextKind::Usage);
        if quoted.all(|(_, value)| is_plain(value.to_string())) {
            error.exit()
        }
        anyhow!("{}", error.to_string().trim_start_matches("error: ").trim_end())
    })?;
    options::refuse_unused(&matches)?;
    Ok(Cli::from_arg_matches(&matches)?.command)
}

fn fail(error: anyhow::Error) -> ExitStatus {
    let error = match error.downcast_ref() {
        // A refused seed is reported with one line for each problem, like any other folder.
        Some(NodeError::Refused(Refusal::Blocked(plan))) => {
            anyhow!(FileFaults::from(&**plan)).context(error.to_string())
        }
        _ => error,
    };
    if let Some(FileFaults(faults)) = error.downcast_ref() {
        faults.iter().for_each(print_error);
    }
    print_error(format_args!("{error:#}"));
    ExitStatus::Failed
}
