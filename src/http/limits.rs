use std::{
    cmp, fmt,
    sync::{Arc, OnceLock},
    time::Duration,
};

use clap::{Args, builder::RangedU64ValueParser};
use eventry_core::{
    Limit,
    validate::{DEFAULT_MAX_ERRORS, DEFAULT_MAX_EVENT_BYTES},
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{ApiError, Code};

const DEFAULT_BUFFERED_BYTES: usize = 256 << 20;

/// How much a request may ask of the server.
#[derive(Args, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// The size of one schema or definition
    #[arg(long, env = "EVENTRY_MAX_SCHEMA_BYTES", value_name = "N", default_value_t = 2 << 20, value_parser = positive())]
    pub max_schema_bytes: usize,

    /// The size of one event or payload
    #[arg(long, env = "EVENTRY_MAX_EVENT_BYTES", value_name = "N", default_value_t = DEFAULT_MAX_EVENT_BYTES, value_parser = positive())]
    pub max_event_bytes: usize,

    /// The size of a batch
    #[arg(long, env = "EVENTRY_MAX_BATCH_BYTES", value_name = "N", default_value_t = 32 << 20, value_parser = positive())]
    pub max_batch_bytes: usize,

    /// The events in a batch
    #[arg(long, env = "EVENTRY_MAX_BATCH_EVENTS", value_name = "N", default_value_t = 500_000, value_parser = positive())]
    pub max_batch_events: usize,

    /// The errors listed for one event
    #[arg(long, env = "EVENTRY_MAX_ERRORS", value_name = "N", default_value_t = DEFAULT_MAX_ERRORS, value_parser = positive())]
    pub max_errors: usize,

    /// The checks, or the writes, that may wait before the answer is 503
    #[arg(long, env = "EVENTRY_MAX_WAITING", value_name = "N", default_value_t = 1024, value_parser = positive())]
    pub max_waiting: usize,

    /// The large bodies and batch verdicts that are held at once, before the answer is 503
    /// [default: 268435456, or the largest body if that is more]
    #[arg(long, env = "EVENTRY_MAX_BUFFERED_BYTES", value_name = "N", value_parser = positive())]
    max_buffered_bytes: Option<usize>,

    /// The connections that are served at once. Further ones wait
    #[arg(long, env = "EVENTRY_MAX_CONNECTIONS", value_name = "N", default_value_t = 4096, value_parser = positive())]
    pub max_connections: usize,

    /// How long a client may idle, take over a request's head or its body, or leave an answer unread
    #[arg(long, env = "EVENTRY_CLIENT_TIMEOUT_SECONDS", value_name = "N", default_value_t = 30, value_parser = positive())]
    client_timeout_seconds: usize,

    #[arg(skip)]
    buffer_budget: OnceLock<Arc<Semaphore>>,
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=1 << 30)
}

/// A limit on a body, with the option that sets it.
#[derive(Clone, Copy)]
pub(super) struct SizeLimit<'a> {
    pub limits: &'a Limits,
    pub bytes: usize,
    option: &'static str,
}

impl Limits {
    /// Refuses limits that contradict each other.
    pub fn check(&self) -> Result<(), String> {
        let largest = self.largest();
        match self.max_buffered_bytes.is_some_and(|budget| budget < largest.bytes) {
            true => Err(format!("--max-buffered-bytes must hold one body up to {largest}")),
            false => Ok(()),
        }
    }

    fn largest(&self) -> SizeLimit<'_> {
        let others = [self.event(), self.quoted_schema()];
        others.into_iter().fold(self.batch(), |a, b| cmp::max_by_key(a, b, |limit| limit.bytes))
    }

    pub(super) fn client_timeout(&self) -> Duration {
        Duration::from_secs(self.client_timeout_seconds as u64)
    }

    /// Reserves a part of `--max-buffered-bytes`. One body of any size always fits if it is alone.
    pub(super) fn reserve_buffer(&self, bytes: usize) -> Result<OwnedSemaphorePermit, ApiError> {
        let total =
            self.max_buffered_bytes.unwrap_or(DEFAULT_BUFFERED_BYTES.max(self.largest().bytes));
        let budget = self.buffer_budget.get_or_init(|| Semaphore::new(total).into());
        budget.clone().try_acquire_many_owned(bytes.min(total) as u32).map_err(|_| {
            let message =
                "The server holds too many large bodies (--max-buffered-bytes). Try again shortly.";
            ApiError::new(Code::Overloaded, message)
        })
    }

    pub(super) fn schema(&self) -> SizeLimit<'_> {
        SizeLimit { limits: self, bytes: self.max_schema_bytes, option: "--max-schema-bytes" }
    }

    /// The limit on a body that holds a schema as an escaped string, with its references.
    pub(super) fn quoted_schema(&self) -> SizeLimit<'_> {
        SizeLimit {
            limits: self,
            bytes: 3 * self.max_schema_bytes + 4096,
            option: "three times --max-schema-bytes",
        }
    }

    pub(super) fn event(&self) -> SizeLimit<'_> {
        SizeLimit { limits: self, bytes: self.max_event_bytes, option: "--max-event-bytes" }
    }

    pub(super) fn batch(&self) -> SizeLimit<'_> {
        SizeLimit { limits: self, bytes: self.max_batch_bytes, option: "--max-batch-bytes" }
    }

    pub(super) fn events_in_batch(&self) -> Limit<usize> {
        Limit::set_by("--max-batch-events", self.max_batch_events)
    }
}

impl From<SizeLimit<'_>> for Limit<usize> {
    fn from(limit: SizeLimit<'_>) -> Self {
        Self::set_by(limit.option, limit.bytes)
    }
}

impl fmt::Display for SizeLimit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the limit of {} bytes ({})", self.bytes, self.option)
    }
}
