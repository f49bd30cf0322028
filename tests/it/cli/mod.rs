//! The command line.

mod check;
mod ci_jobs;
mod connections;
mod export;
mod folder;
mod import;
mod omissions;
mod options;
mod output;
mod pipeline;
mod snapshots;
mod trees;
mod validate;
