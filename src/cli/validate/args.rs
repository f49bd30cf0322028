//! The options of `eventry validate`.

use std::path::PathBuf;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use eventry_core::validate::DEFAULT_MAX_EVENT_BYTES;

use crate::cli::{output::Output, remote::ServerOptions};

#[derive(clap::Args)]
pub struct Args {
    /// Events as JSON, a JSON array or JSON Lines; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,

    /// Validate against this catalog folder, and call no server
    #[arg(long, env = "EVENTRY_CATALOG", value_name = "DIR")]
    pub(super) catalog: Option<PathBuf>,

    /// Refuse payload fields that the schema does not declare
    #[arg(long, env = "EVENTRY_STRICT", value_parser = BoolishValueParser::new())]
    pub(super) strict: bool,

    /// Find each event's type by this envelope's pointer, and not at /type
    #[arg(long, env = "EVENTRY_ENVELOPE", value_name = "NAME")]
    pub(super) envelope: Option<String>,

    /// The size of one event
    #[arg(long, env = "EVENTRY_MAX_EVENT_BYTES", value_name = "N", default_value_t = DEFAULT_MAX_EVENT_BYTES)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1 << 30))]
    pub(super) max_event_bytes: usize,

    #[command(flatten)]
    pub(super) server: ServerOptions,

    #[command(flatten)]
    pub(super) output: Output,
}

impl Args {
    pub(super) fn envelope(&self) -> Option<&str> {
        self.envelope.as_deref().filter(|name| !name.is_empty())
    }
}
