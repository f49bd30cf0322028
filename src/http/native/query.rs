use axum::{extract::FromRequestParts, http::request::Parts};
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::{IntoParams, ToSchema};

use crate::{
    http::{ApiError, Author, extract::Query},
    node::{Decision, Purpose},
};

/// A boolean as clients write it: Python sends `True`, and people leave the value out.
pub(super) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match String::deserialize(deserializer)?.to_ascii_lowercase().as_str() {
        "true" | "1" | "" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(de::Error::custom("give true or false")),
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(super) struct WriteOptions {
    /// Give the same answer and store nothing.
    #[serde(deserialize_with = "flag")]
    pub dry_run: bool,
    /// For admins: override the rules that can be overridden. The change log records it.
    #[serde(deserialize_with = "flag")]
    pub force: bool,
}

/// Describes a write that has no rule for `force` to override. Its handler reads [`WriteOptions`].
#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
#[expect(dead_code, reason = "it is only for the OpenAPI document")]
pub(super) struct DryRunOnly {
    /// Give the same answer and store nothing.
    dry_run: Option<bool>,
}

pub(in crate::http) async fn asks_for_dry_run(parts: &mut Parts) -> bool {
    Query::<WriteOptions>::from_request_parts(parts, &()).await.is_ok_and(|query| query.0.dry_run)
}

impl WriteOptions {
    pub fn purpose(self) -> Purpose {
        if self.dry_run { Purpose::Check } else { Purpose::Write }
    }

    pub async fn run<T: Send + 'static>(
        self,
        author: &Author,
        target: &str,
        decide: impl Decision<T>,
    ) -> Result<T, ApiError> {
        if self.dry_run { author.dry_run(decide).await } else { author.write(target, decide).await }
    }
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub(super) struct Paging {
    pub offset: usize,
    #[param(default = 100)]
    pub limit: usize,
}

impl Default for Paging {
    fn default() -> Self {
        Self { offset: 0, limit: 100 }
    }
}

/// A part of a list.
#[derive(Serialize, ToSchema)]
pub(super) struct Page<T> {
    pub items: Vec<T>,
    /// The length of the whole list.
    pub total: usize,
}

impl Paging {
    /// Only the items on the page are put through `show`.
    pub fn page<T, U>(self, all: impl Iterator<Item = T>, show: impl Fn(T) -> U) -> Page<U> {
        let mut page = Page { items: Vec::new(), total: 0 };
        for item in all {
            if page.total >= self.offset && page.items.len() < self.limit {
                page.items.push(show(item));
            }
            page.total += 1;
        }
        page
    }
}
