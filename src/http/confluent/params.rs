//! Query parameters as Confluent reads them: unknown ones are ignored, and a flag is `true` in any
//! letter case or else false.

use std::convert::Infallible;

use axum::{extract::FromRequestParts, http::request::Parts};
use eventry_core::{
    decide::Force,
    registry::{Deletion, Requested, SchemaId, Visibility},
};

use crate::http::{ApiError, Code};

pub(super) struct Params(String);

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(parts.uri.query().unwrap_or_default().into())
    }
}

impl From<&str> for Params {
    fn from(query: &str) -> Self {
        Self(query.to_owned())
    }
}

impl Params {
    /// The first value of a parameter. An empty one counts as none.
    pub fn text(&self, name: &str) -> Option<String> {
        self.each(name).next().filter(|value| !value.is_empty())
    }

    pub fn flag(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn visibility(&self) -> Visibility {
        if self.flag("deleted") { Visibility::All } else { Visibility::Live }
    }

    pub fn deletion(&self) -> Deletion {
        if self.flag("permanent") { Deletion::Permanent } else { Deletion::Soft }
    }

    pub fn force(&self) -> Force {
        self.flag("force").into()
    }

    /// The subject or context in which to look for an id.
    pub fn hint(&self) -> Option<Requested> {
        self.text("subject").map(|subject| Requested::named(&subject))
    }

    /// All the values of a parameter that can be repeated.
    pub fn each(&self, name: &str) -> impl Iterator<Item = String> {
        let pairs = form_urlencoded::parse(self.0.as_bytes());
        pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// Reads `offset` and `limit`. `max` is both the highest limit and the default one.
    pub fn page(&self, max: usize) -> Result<Page, ApiError> {
        let number = |name| self.text(name).map(|text| integer(name, &text)).transpose();
        let offset = usize::try_from(number("offset")?.unwrap_or(0))
            .map_err(|_| ApiError::new(Code::BadRequest, "The offset must not be negative."))?;
        let limit = number("limit")?.and_then(|limit| usize::try_from(limit).ok());
        Ok(Page { offset, limit: limit.filter(|limit| (1..=max).contains(limit)).unwrap_or(max) })
    }
}

pub(super) const UNLIMITED: usize = usize::MAX;
/// The cap on lists of schemas and of referrers.
pub(super) const MAX_LIST_LENGTH: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Page {
    offset: usize,
    limit: usize,
}

impl Page {
    pub fn of<T>(self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        items.into_iter().skip(self.offset).take(self.limit).collect()
    }
}

pub(super) fn schema_id(text: &str) -> Result<SchemaId, ApiError> {
    integer("id", text).map(SchemaId)
}

/// Confluent takes a parameter of the wrong type for a route that does not exist.
fn integer(name: &str, text: &str) -> Result<i32, ApiError> {
    let message = || format!("The {name} must be a 32-bit integer.");
    text.parse().map_err(|_| ApiError::new(Code::NoSuchRoute, message()))
}
