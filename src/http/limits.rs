use std::fmt;

use clap::{Args, builder::RangedU64ValueParser};

/// How much a request may ask of the server.
#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The size of one schema or definition
    #[arg(long, env = "EVENTRY_MAX_SCHEMA_BYTES", value_name = "N", default_value_t = 2 << 20, value_parser = positive())]
    pub max_schema_bytes: usize,

    /// The size of one event or payload
    #[arg(long, env = "EVENTRY_MAX_EVENT_BYTES", value_name = "N", default_value_t = 4 << 20, value_parser = positive())]
    pub max_event_bytes: usize,

    /// The size of a batch
    #[arg(long, env = "EVENTRY_MAX_BATCH_BYTES", value_name = "N", default_value_t = 32 << 20, value_parser = positive())]
    pub max_batch_bytes: usize,

    /// The events in a batch
    #[arg(long, env = "EVENTRY_MAX_BATCH_EVENTS", value_name = "N", default_value_t = 500_000, value_parser = positive())]
    pub max_batch_events: usize,

    /// The errors listed for one event
    #[arg(long, env = "EVENTRY_MAX_ERRORS", value_name = "N", default_value_t = 100, value_parser = positive())]
    pub max_errors: usize,

    /// The checks, or the writes, that may wait before the answer is 503
    #[arg(long, env = "EVENTRY_MAX_WAITING", value_name = "N", default_value_t = 1024, value_parser = positive())]
    pub max_waiting: usize,
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 30)
}

/// A limit on a body, with the option that sets it.
#[derive(Clone, Copy)]
pub(super) struct SizeLimit {
    pub bytes: usize,
    option: &'static str,
}

impl Limits {
    pub(super) fn schema(&self) -> SizeLimit {
        SizeLimit { bytes: self.max_schema_bytes, option: "--max-schema-bytes" }
    }

    /// For a body that holds a schema as an escaped string, with its references.
    pub(super) fn quoted_schema(&self) -> SizeLimit {
        SizeLimit {
            bytes: 3 * self.max_schema_bytes + 4096,
            option: "three times --max-schema-bytes",
        }
    }

    pub(super) fn event(&self) -> SizeLimit {
        SizeLimit { bytes: self.max_event_bytes, option: "--max-event-bytes" }
    }

    pub(super) fn batch(&self) -> SizeLimit {
        SizeLimit { bytes: self.max_batch_bytes, option: "--max-batch-bytes" }
    }
}

impl fmt::Display for SizeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the limit of {} bytes ({})", self.bytes, self.option)
    }
}
