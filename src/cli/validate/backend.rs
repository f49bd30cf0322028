//! Getting verdicts, from a catalog folder or from a server's batch route.

use anyhow::ensure;
use eventry_core::{
    Limit,
    events::EventVersion,
    validate::{self, EventError, Options, Validator, read_event},
};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::args::Args;
use crate::cli::{offline::Offline, remote::Remote};

/// The parts of a [`validate::Verdict`] that a folder and a server can both give.
#[skip_serializing_none]
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct EventResult {
    /// The position among the events that were judged together.
    #[serde(skip_serializing)]
    pub index: usize,
    #[serde(skip_serializing)]
    pub valid: bool,
    r#type: Option<String>,
    version: Option<EventVersion>,
    pub errors: Vec<EventError>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing)]
    pub warnings: Vec<EventWarning>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub struct EventWarning {
    pub code: String,
    pub message: String,
}

impl From<validate::Verdict<'_>> for EventResult {
    fn from(verdict: validate::Verdict<'_>) -> Self {
        let warnings = verdict.warnings.into_iter();
        Self {
            index: verdict.index.unwrap_or_default(),
            valid: verdict.valid,
            r#type: verdict.r#type.map(ToString::to_string),
            version: verdict.version,
            errors: verdict.errors,
            truncated: verdict.truncated,
            warnings: warnings
                .map(|warning| EventWarning { code: warning.code.into(), message: warning.message })
                .collect(),
        }
    }
}

pub enum Backend {
    Folder(Box<Offline>),
    Server(Remote),
}

impl Backend {
    pub fn new(args: &Args) -> anyhow::Result<Self> {
        match &args.catalog {
            Some(folder) => Ok(Self::Folder(Offline::load(folder)?.into())),
            None => args.server.connect().map(Self::Server),
        }
    }

    /// The verdicts that have errors or warnings, in the order of the events.
    pub fn verdicts(&self, events: &[&[u8]], args: &Args) -> anyhow::Result<Vec<EventResult>> {
        match self {
            Self::Folder(offline) => in_folder(offline, events, args),
            Self::Server(remote) => on_server(remote, events, args),
        }
    }
}

fn size_limit(args: &Args) -> Limit<usize> {
    Limit::set_by("--max-event-bytes", args.max_event_bytes)
}

fn in_folder(offline: &Offline, events: &[&[u8]], args: &Args) -> anyhow::Result<Vec<EventResult>> {
    let Offline { state, caches } = offline;
    let envelope = args.envelope().map(|name| state.catalog.require_envelope(name)).transpose()?;
    let options = Options {
        envelope: envelope.map(|envelope| &**envelope),
        strict: args.strict,
        normalize: None,
        message: None,
        max_errors: validate::DEFAULT_MAX_ERRORS,
    };
    let batch = Validator::new(state, &**caches, options).batch(events, size_limit(args))?;
    Ok(batch.results.into_iter().map(EventResult::from).collect())
}

fn on_server(remote: &Remote, events: &[&[u8]], args: &Args) -> anyhow::Result<Vec<EventResult>> {
    let (mut verdicts, mut lines) = (Vec::new(), Vec::new());
    for (index, text) in events.iter().copied().enumerate() {
        // What would not survive being sent as one line is refused here, as the server would.
        let is_line = (1..=args.max_event_bytes).contains(&text.len()) && !text.contains(&b'\n');
        let error = if is_line { None } else { read_event(text, size_limit(args)).err() };
        match error {
            Some(error) => {
                verdicts.push(EventResult { index, errors: vec![error], ..EventResult::default() })
            }
            None => lines.push((index, text)),
        }
    }
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair("strict", &args.strict.to_string());
    query.extend_pairs(args.envelope().map(|name| ("envelope", name)));
    post(remote, &format!("/api/v1/validate/batch?{}", query.finish()), &lines, &mut verdicts)?;
    verdicts.sort_by_key(|verdict| verdict.index);
    Ok(verdicts)
}

/// Sends events, each with its index, in halves if the server's limits are too low for them all.
fn post(
    remote: &Remote,
    path: &str,
    events: &[(usize, &[u8])],
    verdicts: &mut Vec<EventResult>,
) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Batch {
        total: usize,
        results: Vec<EventResult>,
    }

    let mut body = Vec::new();
    for (_, text) in events {
        body.extend(text.iter().map(|byte| if *byte == b'\n' { b' ' } else { *byte }));
        body.push(b'\n');
    }
    let answer = remote.send(Method::POST, path, Some(("application/x-ndjson", &body)))?;
    let Batch { total, results } = match answer.status {
        StatusCode::PAYLOAD_TOO_LARGE if events.len() > 1 => {
            let mut halves = events.chunks(events.len().div_ceil(2));
            return halves.try_for_each(|half| post(remote, path, half, verdicts));
        }
        StatusCode::UNPROCESSABLE_ENTITY => answer.json().map_err(|_| answer.error())?,
        _ => answer.success()?,
    };
    let is_whole = total == events.len() && results.iter().all(|verdict| verdict.index < total);
    ensure!(is_whole, "the server's answer is not about the events that were sent");
    verdicts.extend(
        results.into_iter().map(|result| EventResult { index: events[result.index].0, ..result }),
    );
    Ok(())
}
