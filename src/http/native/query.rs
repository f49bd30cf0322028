//! The query parameters that several routes share.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

/// Describes a write that has no rule for `force` to override. Its handler reads `WriteOptions`.
#[derive(IntoParams)]
#[into_params(parameter_in = Query, rename_all = "camelCase")]
#[expect(dead_code, reason = "it is only for the OpenAPI document")]
pub(super) struct DryRunOnly {
    /// Return the answer that the write would get, but store nothing.
    dry_run: Option<bool>,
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

/// One page of a list.
#[derive(Serialize, ToSchema)]
pub(super) struct Page<T> {
    pub items: Vec<T>,
    /// The number of items in the whole list, across all pages.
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
