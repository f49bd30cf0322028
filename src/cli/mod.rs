//! The command line.

mod apply;
mod check;
mod export;
mod folder;
mod import;
mod init;
mod logging;
mod offline;
mod output;
mod paging;
mod remote;
mod serve;
mod signals;
mod validate;
mod variables;

use std::{io, process::ExitCode, thread};

use clap::{CommandFactory, Parser, Subcommand};

use crate::schema::STACK_BYTES;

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

/// How a command ended. The number is the exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Fine = 0,
    /// A breaking change or an invalid event.
    Refused = 1,
    /// Anything else, which the command has reported.
    Failed = 2,
}

impl Command {
    fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Serve(args) => serve::run(*args).map(|()| Outcome::Fine),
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
                Ok(Outcome::Fine)
            }
        }
    }
}

pub fn run() -> ExitCode {
    // For the clients, which take the provider of the process.
    tokio_rustls::rustls::crypto::aws_lc_rs::default_provider().install_default().ok();
    let command = Cli::parse().command;
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| command.run());
    let outcome = match worker.map(|worker| worker.join()) {
        Ok(Ok(Ok(outcome))) => outcome,
        Ok(Ok(Err(error))) => fail(error),
        // A panic has had its say.
        Ok(Err(_)) => Outcome::Failed,
        Err(error) => fail(error.into()),
    };
    ExitCode::from(outcome as u8)
}

fn fail(error: anyhow::Error) -> Outcome {
    format!("error: {error:#}").lines().for_each(|line| eprintln!("{}", output::Plain(line)));
    Outcome::Failed
}
