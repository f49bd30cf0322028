//! The command line.

mod check;
mod export;
mod folder;
mod import;
mod pipeline;
mod validate;
