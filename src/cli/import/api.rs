//! The kinds of call that an import makes.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::cli::remote::{Remote, RemoteResponse};

/// The path of a collection's member, or of the collection itself if the name is empty.
pub fn path(collection: &str, name: &str) -> String {
    match name {
        "" => collection.to_owned(),
        // A URL drops these segments even if they are encoded, so such a subject names its context.
        "." | ".." => format!("{collection}/{}", encoded(&format!(":.:{name}"))),
        _ => format!("{collection}/{}", encoded(name)),
    }
}

pub fn encoded(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

/// Fetches JSON, or returns `None` if the registry lacks the resource or the whole route.
pub fn find<T: DeserializeOwned>(remote: &Remote, path: &str) -> anyhow::Result<Option<T>> {
    let answer = remote.send(Method::GET, path, None)?;
    match answer.status.as_u16() {
        404 | 405 | 422 | 501 => Ok(None),
        _ => answer.success().map(Some),
    }
}

pub fn call(
    remote: &Remote,
    method: Method,
    path: &str,
    body: &Value,
) -> anyhow::Result<RemoteResponse> {
    remote.send(method, path, Some(("application/json", body.to_string().as_bytes())))
}

/// Returns the reason if this one write was refused. A failure that every write would meet is an
/// error.
pub fn refusal(answer: &RemoteResponse) -> anyhow::Result<Option<String>> {
    match answer.status.as_u16() {
        200..300 => Ok(None),
        400 | 404 | 409 | 413 | 422 => Ok(Some(answer.error().to_string())),
        _ => Err(answer.error()),
    }
}

/// Deletes, and returns the reason if that is refused. A 404 counts as deleted, since the call may
/// be a retry.
pub fn delete(remote: &Remote, path: &str) -> anyhow::Result<Option<String>> {
    let answer = remote.send(Method::DELETE, path, None)?;
    if answer.status == 404 { Ok(None) } else { refusal(&answer) }
}
