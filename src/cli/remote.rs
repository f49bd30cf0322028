//! Calling a registry over HTTP.

use std::{
    io::{self, Read},
    thread::sleep,
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use axum::http::{Method, Request, StatusCode, Uri, header::RETRY_AFTER};
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::blocking::{Client, ClientBuilder};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::http::client_builder;

const MAX_ATTEMPTS: u32 = 6;
/// A server that is not there at all is reported sooner than one that is busy.
const MAX_ATTEMPTS_IF_REFUSED: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_RESPONSE_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct ServerOptions {
    /// The server
    #[arg(
        long,
        env = "EVENTRY_URL",
        default_value = "http://127.0.0.1:8081",
        hide_env_values = true
    )]
    url: String,

    /// Its API key or token. Prefer the variable: others can see a command line
    #[arg(long, env = "EVENTRY_KEY", hide_env_values = true)]
    key: Option<String>,
}

impl ServerOptions {
    pub fn connect(&self) -> anyhow::Result<Remote> {
        Remote::new(&self.url, self.key.as_deref())
    }
}

pub struct Remote {
    transport: Transport,
    /// The base URL, without credentials so that it can be shown.
    url: String,
    authorization: Option<String>,
}

enum Transport {
    Http(Client),
    InProcess(Box<Handler>),
}

type Handler = dyn Fn(Request<Vec<u8>>) -> anyhow::Result<RemoteResponse> + Send + Sync;

pub struct RemoteResponse {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

impl Remote {
    /// A key with a colon is `USER:PASSWORD`, which may also stand in the URL.
    pub fn new(url: &str, key: Option<&str>) -> anyhow::Result<Self> {
        let uri = url
            .trim()
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.context("a registry's URL starts with http:// or https://")?;
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let (in_url, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let in_url = percent_encoding::percent_decode_str(in_url).decode_utf8_lossy();
        let keys = [key.unwrap_or_default().trim(), &in_url];
        ensure!(keys.contains(&""), "{host} is given a key twice: take it out of the URL");
        ensure!(uri.query().is_none(), "a registry's URL has no query: leave out the `?…`");
        let key = keys.into_iter().find(|key| !key.is_empty());
        let authorization = key.map(|key| match key.contains(':') {
            true => format!("Basic {}", BASE64_STANDARD.encode(key)),
            false => format!("Bearer {key}"),
        });

        let builder = client_builder().connect_timeout(CONNECT_TIMEOUT);
        let client = ClientBuilder::from(builder).build()?;
        let scheme = uri.scheme_str().unwrap_or_default();
        let url = format!("{scheme}://{host}{}", uri.path().trim_end_matches('/'));
        Ok(Self { transport: Transport::Http(client), url, authorization })
    }

    /// A registry that a function answers for. Messages call it by `name`.
    pub fn in_process(
        name: &str,
        handler: impl Fn(Request<Vec<u8>>) -> anyhow::Result<RemoteResponse> + Send + Sync + 'static,
    ) -> Self {
        Self {
            transport: Transport::InProcess(Box::new(handler)),
            url: name.to_owned(),
            authorization: None,
        }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Fetches JSON. Any status but a success is an error.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<T> {
        self.send(Method::GET, path, None)?.success()
    }

    /// Sends a request, whose body is given with its media type. It is retried while the server is
    /// busy or the connection breaks, so it must be safe to repeat. A 401 is an error, and any
    /// other status is returned.
    pub fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<(&str, &[u8])>,
    ) -> anyhow::Result<RemoteResponse> {
        let client = match &self.transport {
            Transport::Http(client) => client,
            Transport::InProcess(handler) => {
                let (media_type, bytes) = body.unwrap_or(("application/json", &[]));
                let request = Request::builder().method(method).uri(path);
                return handler(request.header("content-type", media_type).body(bytes.to_vec())?);
            }
        };
        let mut attempt = 1;
        let answer = loop {
            let outcome = self.send_once(client, &method, path, body);
            let (max_attempts, retry_after) = match &outcome {
                Ok((answer, pause)) if matches!(answer.status.as_u16(), 429 | 502..=504) => {
                    (MAX_ATTEMPTS, *pause)
                }
                Ok(_) => (1, Duration::ZERO),
                Err(error) => (max_attempts_after(error), Duration::ZERO),
            };
            if attempt >= max_attempts {
                match outcome {
                    Ok((answer, _)) => break answer,
                    Err(error) => bail!("{} is unreachable: {}", self.url, error.root_cause()),
                }
            }
            sleep(retry_after.clamp(FIRST_PAUSE * (1 << (attempt - 1)), LONGEST_PAUSE));
            attempt += 1;
        };
        match (answer.status, &self.authorization) {
            (StatusCode::UNAUTHORIZED, None) => {
                bail!("{} refused the call: it needs a key", self.url)
            }
            (StatusCode::UNAUTHORIZED, Some(_)) => {
                bail!("{} refused the key: {}", self.url, answer.message())
            }
            _ => Ok(answer),
        }
    }

    /// Returns the response, and the pause that its `Retry-After` asks for.
    fn send_once(
        &self,
        client: &Client,
        method: &Method,
        path: &str,
        body: Option<(&str, &[u8])>,
    ) -> anyhow::Result<(RemoteResponse, Duration)> {
        // A request's timeout covers the whole exchange, whereas a client's restarts at each read.
        let url = format!("{}{path}", self.url);
        let mut request = client.request(method.clone(), url).timeout(REQUEST_TIMEOUT);
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        if let Some((media_type, bytes)) = body {
            request = request.header("content-type", media_type).body(bytes.to_vec());
        }
        let response = request.send()?;
        let status = response.status();
        let retry_after = response.headers().get(RETRY_AFTER);
        let seconds = retry_after.and_then(|value| value.to_str().ok()?.parse().ok());

        let mut body = Vec::new();
        response.take(MAX_RESPONSE_BYTES + 1).read_to_end(&mut body).map_err(|error| {
            error.downcast::<reqwest::Error>().map_or_else(anyhow::Error::new, anyhow::Error::new)
        })?;
        ensure!(
            body.len() as u64 <= MAX_RESPONSE_BYTES,
            "its answer is over {MAX_RESPONSE_BYTES} bytes"
        );
        Ok((RemoteResponse { status, body }, Duration::from_secs(seconds.unwrap_or_default())))
    }
}

/// A broken connection is worth another try. A timeout, a request that cannot be made and an answer
/// that is too large or is not HTTP would only happen again.
fn max_attempts_after(error: &anyhow::Error) -> u32 {
    let Some(failure) = error.downcast_ref::<reqwest::Error>() else { return 1 };
    let cause = error.root_cause();
    let is_not_http = cause.downcast_ref().is_some_and(hyper::Error::is_parse);
    if failure.is_timeout() || failure.is_builder() || is_not_http {
        return 1;
    }
    match cause.downcast_ref().map(io::Error::kind) {
        Some(io::ErrorKind::ConnectionRefused) => MAX_ATTEMPTS_IF_REFUSED,
        _ => MAX_ATTEMPTS,
    }
}

impl RemoteResponse {
    pub fn json<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        serde_json::from_slice(&self.body).context("the answer is not a registry's: check the URL")
    }

    pub fn success<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        if self.status.is_success() { self.json() } else { Err(self.error()) }
    }

    pub fn error(&self) -> anyhow::Error {
        anyhow!("the server answered {}: {}", self.status, self.message())
    }

    /// What an error says, in either API's shape.
    fn message(&self) -> String {
        let error: Value = self.json().unwrap_or_default();
        let message = error["detail"].as_str().or(error["message"].as_str());
        message.unwrap_or("check the URL").to_owned()
    }
}
