//! An answer, and the assertions on it. Each one that fails shows the whole exchange.

use std::fmt::Display;
use std::ops::Index;

use serde_json::{Value, json};
use ureq::http::HeaderMap;
use ureq::http::response::Parts;

use super::json::contains;

pub struct Response {
    pub status: u16,
    pub text: String,
    /// `null` if the body is not JSON.
    pub json: Value,
    headers: HeaderMap,
    request: String,
}

impl Response {
    pub(super) fn new(request: String, head: Parts, text: String) -> Self {
        let json = serde_json::from_str(&text).unwrap_or_default();
        Self { status: head.status.as_u16(), text, json, headers: head.headers, request }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The field `key` of each element of the list `list`, which may be left out when it is empty.
    pub fn each(&self, list: &str, key: &str) -> Vec<&str> {
        let elements = self[list].as_array().into_iter().flatten();
        elements.map(|element| element[key].as_str().unwrap_or_default()).collect()
    }

    #[track_caller]
    pub fn has_status(self, status: u16) -> Self {
        self.check(self.status == status, format!("status {status}"));
        self
    }

    /// The body is exactly this.
    #[track_caller]
    pub fn is(self, expected: Value) -> Self {
        self.check(self.json == expected, expected);
        self
    }

    /// The body has at least these fields, at every depth. `null` also stands for "absent".
    #[track_caller]
    pub fn has(self, expected: Value) -> Self {
        self.check(contains(&self.json, &expected), format!("at least {expected}"));
        self
    }

    #[track_caller]
    pub fn mentions(self, text: &str) -> Self {
        self.check(self.text.contains(text), format!("a mention of `{text}`"));
        self
    }

    /// The header is there and contains `text`.
    #[track_caller]
    pub fn has_header(self, name: &str, text: &str) -> Self {
        let found = self.header(name).is_some_and(|value| value.contains(text));
        self.check(found, format!("the header `{name}` with `{text}` in it"));
        self
    }

    /// A verdict with exactly these errors, each a code and a path, in any order.
    #[track_caller]
    pub fn has_errors(self, expected: &[(&str, &str)]) -> Self {
        let found = self.pairs("errors", "code");
        let same = found.len() == expected.len() && expected.iter().all(|e| found.contains(e));
        self.check(same, format!("the errors {expected:?}"));
        self.has(json!({"valid": expected.is_empty()}))
    }

    /// Exactly these warning codes.
    #[track_caller]
    pub fn warns(self, codes: &[&str]) -> Self {
        self.check(self.each("warnings", "code") == codes, format!("the warnings {codes:?}"));
        self
    }

    /// This finding, perhaps among others.
    #[track_caller]
    pub fn finds(self, rule: &str, path: &str) -> Self {
        let found = self.pairs("findings", "rule").contains(&(rule, path));
        self.check(found, format!("the finding `{rule}` at `{path}`"));
        self
    }

    #[track_caller]
    pub(super) fn has_problem_shape(self) -> Self {
        let texts = ["type", "title", "detail", "code"].iter().all(|key| self[key].is_string());
        self.check(texts && self["status"] == self.status, "a problem document");
        self.has_header("content-type", "application/problem+json")
    }

    /// Old Java clients fail on any third field.
    #[track_caller]
    pub(super) fn has_confluent_error(self, code: u16) -> Self {
        let message = self["message"].as_str().unwrap_or("<some text>").to_owned();
        self.is(json!({"error_code": code, "message": message}))
    }

    fn pairs(&self, list: &str, key: &str) -> Vec<(&str, &str)> {
        self.each(list, key).into_iter().zip(self.each(list, "path")).collect()
    }

    #[track_caller]
    fn check(&self, holds: bool, expected: impl Display) {
        let Self { request, status, headers, text, .. } = self;
        assert!(holds, "expected {expected}\n\n{request}\n\n{status} {headers:?}\n{text:.4000}\n");
    }
}

impl Index<&str> for Response {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        &self.json[key]
    }
}
