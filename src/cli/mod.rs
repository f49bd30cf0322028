//! The command line.

mod folder;
mod logging;
mod serve;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The exit status for anything that is neither fine nor a verdict.
const FAILURE: u8 = 2;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Migrate the database and serve the registry
    Serve(serve::Args),
}

pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_stack_size(crate::schema::STACK_BYTES)
        .enable_all()
        .build();
    // Spawned, so that it runs on a thread with that stack.
    let outcome = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        runtime.block_on(runtime.spawn(match command {
            Command::Serve(args) => serve::serve(args),
        }))?
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(FAILURE)
        }
    }
}
