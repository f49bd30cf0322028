//! `eventry validate`: events are read in chunks, judged on all cores, and reported in order.

mod args;
mod backend;
mod report;
mod split;

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
};

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};

pub use self::args::Args;
use self::{
    backend::{Backend, EventResult},
    report::Report,
    split::{Chunk, Position, Splitter},
};
use super::{exit_status::ExitStatus, output::OutputFormat};

/// More calls at once would only queue on a server.
const MAX_CALLS: usize = 8;

/// What is yet to be reported of a file.
enum Pending {
    Chunk(Receiver<anyhow::Result<(Vec<Position>, Vec<EventResult>)>>),
    Unreadable(anyhow::Error),
}

pub fn run(args: Args) -> anyhow::Result<ExitStatus> {
    let (args, backend) = (&args, &Backend::new(&args)?);
    // A wrong URL, key or envelope shows before anything is read or printed.
    backend.verdicts(&[], args)?;
    let threads = match (std::thread::available_parallelism().map_or(1, usize::from), backend) {
        (cores, Backend::Folder(_)) => cores,
        (cores, Backend::Server(_)) => cores.min(MAX_CALLS),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    let names = Vec::from_iter(args.files.iter().map(|file| name(file)));
    let (progress, mut report) = (progress_bar(args), Report::new(args.output));

    // This fails, with the file and the cause, if the verdicts stop coming.
    let reported = pool.in_place_scope(|scope| {
        let mut queue = VecDeque::new();
        for (file, name) in args.files.iter().zip(&names) {
            for chunk in chunks(file, &progress, args.max_event_bytes) {
                let pending = chunk.map_or_else(Pending::Unreadable, |chunk| {
                    let (sender, receiver) = mpsc::channel();
                    scope.spawn(move |_| {
                        let verdicts = backend.verdicts(&chunk.texts(), args);
                        sender.send(verdicts.map(|verdicts| (chunk.positions, verdicts))).ok();
                    });
                    Pending::Chunk(receiver)
                });
                queue.push_back((name.as_str(), pending));
                // This bounds the memory: reading waits for the oldest chunk to be reported.
                let excess = queue.len().saturating_sub(2 * threads);
                queue
                    .drain(..excess)
                    .try_for_each(|entry| report_pending(entry, &mut report, &progress))?;
            }
        }
        queue.into_iter().try_for_each(|entry| report_pending(entry, &mut report, &progress))
    });
    progress.finish_and_clear();
    if let Err((file, error)) = reported {
        report.fail(file, &error.context("validation stopped here"));
    }
    Ok(report.finish())
}

fn report_pending<'a>(
    (file, pending): (&'a str, Pending),
    report: &mut Report<'a>,
    progress: &ProgressBar,
) -> Result<(), (&'a str, anyhow::Error)> {
    match pending {
        Pending::Unreadable(error) => progress.suspend(|| report.fail(file, &error)),
        Pending::Chunk(receiver) => {
            let judged = receiver.recv().unwrap_or_else(|gone| Err(gone.into()));
            let (positions, verdicts) = judged.map_err(|error| (file, error))?;
            match verdicts.iter().all(|verdict| verdict.valid) {
                true => report.add(file, &positions, verdicts),
                false => progress.suspend(|| report.add(file, &positions, verdicts)),
            }
        }
    }
    Ok(())
}

/// A file's chunks, of which there is at least one. An error is the last.
fn chunks(
    file: &Path,
    progress: &ProgressBar,
    max_event_bytes: usize,
) -> impl Iterator<Item = anyhow::Result<Chunk>> {
    let open = || {
        let input: Box<dyn Read> =
            if is_stdin(file) { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
        Splitter::new(progress.wrap_read(input), max_event_bytes)
    };
    let (mut rest, mut is_first) = (Some(open()), true);
    std::iter::from_fn(move || {
        let chunk = rest.take()?.and_then(|mut splitter| {
            let chunk = splitter.next_chunk()?;
            ensure!(chunk.is_some() || !is_first, "there are no events in it");
            (rest, is_first) = (Some(Ok(splitter)), false);
            Ok(chunk)
        });
        chunk.transpose()
    })
}

fn is_stdin(file: &Path) -> bool {
    file == "-"
}

fn name(file: &Path) -> String {
    if is_stdin(file) { "stdin".to_owned() } else { file.display().to_string() }
}

/// The bar is drawn on standard error, and only if that is a terminal.
fn progress_bar(args: &Args) -> ProgressBar {
    if args.output.format == OutputFormat::Json && io::stdout().is_terminal() {
        return ProgressBar::hidden();
    }
    let size =
        |file: &PathBuf| Some(fs::metadata(file).ok().filter(|metadata| metadata.is_file())?.len());
    let (bar, template) = match args.files.iter().map(size).sum() {
        Some(bytes) => (ProgressBar::new(bytes), "{wide_bar} {bytes}/{total_bytes}, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {bytes}, {bytes_per_sec}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
}
