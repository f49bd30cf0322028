//! Calling a registry over HTTP.

use std::{thread::sleep, time::Duration};

use anyhow::{Context, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::{
    Agent,
    http::{Method, Request, StatusCode, Uri, header::RETRY_AFTER},
};

use crate::http::system_trust;

const ATTEMPTS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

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
    /// Without credentials, so that it can be shown.
    url: String,
    authorization: Option<String>,
}

enum Transport {
    Http(Agent),
    InProcess(Box<Handler>),
}

type Handler = dyn Fn(Request<Vec<u8>>) -> anyhow::Result<Answer> + Send + Sync;

pub struct Answer {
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
            .filter(|it| matches!(it.scheme_str(), Some("http" | "https")));
        let uri = uri.context("a registry's URL starts with http:// or https://")?;
        let authority = uri.authority().map_or("", |it| it.as_str());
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

        let agent = Agent::config_builder()
            .tls_config(system_trust())
            .http_status_as_error(false)
            // A redirect would turn a POST into a GET.
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(Duration::from_secs(600)));
        let scheme = uri.scheme_str().unwrap_or_default();
        let url = format!("{scheme}://{host}{}", uri.path().trim_end_matches('/'));
        Ok(Self { transport: Transport::Http(agent.build().new_agent()), url, authorization })
    }

    /// A registry that a function answers for. Messages call it by `name`.
    pub fn in_process(
        name: &str,
        handler: impl Fn(Request<Vec<u8>>) -> anyhow::Result<Answer> + Send + Sync + 'static,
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

    /// Any answer but a success is an error.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> anyhow::Result<T> {
        self.send(Method::GET, path, None)?.success()
    }

    /// The body has a media type. The call must be safe to repeat, since it is while the server is
    /// busy or the connection breaks. A refused key is an error, and any other status an answer.
    pub fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<(&str, &[u8])>,
    ) -> anyhow::Result<Answer> {
        let agent = match &self.transport {
            Transport::Http(agent) => agent,
            Transport::InProcess(handler) => {
                let (media_type, bytes) = body.unwrap_or(("application/json", &[]));
                let request = Request::builder().method(method).uri(path);
                return handler(request.header("content-type", media_type).body(bytes.to_vec())?);
            }
        };
        let mut attempt = 0;
        let answer = loop {
            attempt += 1;
            let outcome = self.send_once(agent, &method, path, body);
            let asked_pause = match &outcome {
                Ok((answer, pause)) if matches!(answer.status.as_u16(), 429 | 502..=504) => {
                    Some(*pause)
                }
                // A server that is not there at all is reported sooner.
                Err(ureq::Error::Io(cause))
                    if cause.kind() == std::io::ErrorKind::ConnectionRefused =>
                {
                    (attempt < 3).then_some(Duration::ZERO)
                }
                Err(ureq::Error::Io(_)) => Some(Duration::ZERO),
                _ => None,
            };
            match asked_pause.filter(|_| attempt < ATTEMPTS) {
                Some(pause) => {
                    sleep(pause.clamp(FIRST_PAUSE * (1 << (attempt - 1)), LONGEST_PAUSE))
                }
                None => {
                    break outcome
                        .map_err(|cause| anyhow!("{} is unreachable: {cause}", self.url))?
                        .0;
                }
            }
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

    /// Also gives the pause that the server asks for.
    fn send_once(
        &self,
        agent: &Agent,
        method: &Method,
        path: &str,
        body: Option<(&str, &[u8])>,
    ) -> Result<(Answer, Duration), ureq::Error> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        if let Some(authorization) = &self.authorization {
            request = request.header("authorization", authorization);
        }
        let mut response = match body {
            Some((media_type, bytes)) => {
                agent.run(request.header("content-type", media_type).body(bytes)?)
            }
            None => agent.run(request.body(())?),
        }?;
        let pause =
            response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let body = response.body_mut().with_config().limit(1 << 30).read_to_vec()?;
        Ok((
            Answer { status: response.status(), body },
            Duration::from_secs(pause.unwrap_or_default()),
        ))
    }
}

impl Answer {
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
