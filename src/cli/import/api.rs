//! The kinds of call that an import makes.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::cli::remote::{Answer, Remote};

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

/// Gives nothing where the registry lacks the thing, or the whole route.
pub fn find<T: DeserializeOwned>(remote: &Remote, path: &str) -> anyhow::Result<Option<T>> {
    let answer = remote.send(Method::GET, path, None)?;
    match answer.status.as_u16() {
        404 | 405 | 422 | 501 => Ok(None),
        _ => answer.success().map(Some),
    }
}

pub fn call(remote: &Remote, method: Method, path: &str, body: &Value) -> anyhow::Result<Answer> {
    remote.send(method, path, Some(("application/json", body.to_string().as_bytes())))
}

/// Why one write was refused, if it was. What would befall every write is an error.
pub fn refusal(answer: &Answer) -> anyhow::Result<Option<String>> {
    match answer.status.as_u16() {
        200..300 => Ok(None),
        400 | 404 | 409 | 413 | 422 => Ok(Some(answer.error().to_string())),
        _ => Err(answer.error()),
    }
}

/// What is gone already counts as deleted, since the call may be a repeat.
pub fn delete(remote: &Remote, path: &str) -> anyhow::Result<Option<String>> {
    let answer = remote.send(Method::DELETE, path, None)?;
    if answer.status == 404 { Ok(None) } else { refusal(&answer) }
}
