//! Building and sending requests.

use std::fmt::{self, Display};
use std::time::Duration;

use ureq::Agent;
use ureq::http::{self, HeaderMap, HeaderValue, Method};

use super::Response;

/// Calls one server. Clones share its connections.
#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: String,
    authorization: Option<String>,
}

impl Client {
    pub fn new(url: &str) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .accept("")
            .max_redirects(0)
            .timeout_global(Some(Duration::from_secs(60)));
        Self {
            agent: config.build().new_agent(),
            url: url.trim_end_matches('/').to_owned(),
            authorization: None,
        }
    }

    /// The same server, called with a key or a token.
    pub fn with_key(&self, secret: &str) -> Self {
        Self { authorization: Some(format!("Bearer {secret}")), ..self.clone() }
    }

    pub fn authorization(&self) -> Option<&str> {
        self.authorization.as_deref()
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn get(&self, path: &str) -> Request {
        self.request(Method::GET, path)
    }

    pub fn delete(&self, path: &str) -> Request {
        self.request(Method::DELETE, path)
    }

    /// The body is a JSON value, or text to send as it is.
    pub fn post(&self, path: &str, body: impl Display) -> Request {
        self.request(Method::POST, path).body(body)
    }

    pub fn post_bytes(&self, path: &str, body: &[u8]) -> Request {
        let request = Request { body: Some(body.to_vec()), ..self.request(Method::POST, path) };
        request.header("content-type", "application/octet-stream")
    }

    pub fn put(&self, path: &str, body: impl Display) -> Request {
        self.request(Method::PUT, path).body(body)
    }

    pub fn request(&self, method: Method, path: &str) -> Request {
        let (agent, url) = (self.agent.clone(), format!("{}{path}", self.url));
        let request = Request { agent, method, url, headers: HeaderMap::new(), body: None };
        self.authorization
            .iter()
            .fold(request, |request, value| request.header("authorization", value))
    }
}

#[must_use = "a request is sent by naming the answer that it should get"]
pub struct Request {
    agent: Agent,
    method: Method,
    url: String,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
}

impl Request {
    pub fn query(mut self, query: &str) -> Self {
        self.url = format!("{}?{query}", self.url);
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, HeaderValue::from_str(value).unwrap());
        self
    }

    pub fn without_header(mut self, name: &str) -> Self {
        self.headers.remove(name);
        self
    }

    pub fn body(mut self, body: impl Display) -> Self {
        self.body = Some(body.to_string().into_bytes());
        self.header("content-type", "application/json")
    }

    /// Expects this status.
    #[track_caller]
    pub fn gives(self, status: u16) -> Response {
        self.send().has_status(status)
    }

    /// Expects a native problem document with this status.
    #[track_caller]
    pub fn problem(self, status: u16) -> Response {
        self.gives(status).has_problem_shape()
    }

    /// Expects a Confluent error with this code, which starts with its status.
    #[track_caller]
    pub fn fails(self, code: u16) -> Response {
        self.gives(if code > 999 { code / 100 } else { code }).has_confluent_error(code)
    }

    /// Expects the verdict "valid".
    #[track_caller]
    pub fn valid(self) -> Response {
        self.gives(200).has_errors(&[])
    }

    /// Expects the verdict "invalid", with one error.
    #[track_caller]
    pub fn invalid(self, code: &str, path: &str) -> Response {
        self.gives(422).has_errors(&[(code, path)])
    }

    /// For races, where more than one status is right.
    #[track_caller]
    pub fn send(self) -> Response {
        match self.try_send() {
            Ok(response) => response,
            Err(error) => panic!("{self}\ngot no answer: {error}"),
        }
    }

    /// For faults, where there may be no answer at all.
    pub fn try_send(&self) -> Result<Response, ureq::Error> {
        let mut request = http::Request::builder().method(&self.method).uri(&self.url).body(())?;
        *request.headers_mut() = self.headers.clone();
        let answer = match &self.body {
            Some(body) => self.agent.run(request.map(|()| body.as_slice())),
            None => self.agent.run(request),
        };
        let (head, mut body) = answer?.into_parts();
        Ok(Response::new(
            self.to_string(),
            head,
            body.with_config().limit(u64::MAX).read_to_string()?,
        ))
    }
}

impl Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let body = String::from_utf8_lossy(self.body.as_deref().unwrap_or_default());
        write!(f, "{} {} {:?}\n{body:.2000}", self.method, self.url, self.headers)
    }
}
