//! Addresses relative to the page, so that they hold behind any proxy's prefix.

use std::fmt::Display;

use eventry_core::{State, registry::Subject};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::assets::CONTENT_HASH;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// A name as one path segment or query value.
pub(super) fn encoded(name: &str) -> impl Display {
    utf8_percent_encode(name, RESERVED)
}

pub(super) struct Links {
    /// The way from the page to the server's root.
    pub root: String,
}

impl Links {
    pub fn at(path: &str) -> Self {
        let root = match path.matches('/').count() {
            0 | 1 => "./".to_owned(),
            segments => "../".repeat(segments - 1),
        };
        Self { root }
    }

    pub fn asset(&self, name: &str) -> String {
        format!("{}ui/assets/{name}?{:x}", self.root, *CONTENT_HASH)
    }

    pub fn event_type(&self, name: &str) -> String {
        format!("{}ui/event-types/{}", self.root, encoded(name))
    }

    pub fn service(&self, name: &str) -> String {
        format!("{}ui/services/{}", self.root, encoded(name))
    }

    pub fn subject(&self, name: &str) -> String {
        format!("{}ui/subjects/{}", self.root, encoded(name))
    }

    pub fn asyncapi_of(&self, service: &str) -> String {
        format!("{}api/v1/asyncapi?service={}", self.root, encoded(service))
    }

    /// The page of what a deprecation names as the successor, if the catalog has it.
    pub fn successor(&self, state: &State, name: &str) -> Option<String> {
        let (owner, version) = state.catalog.owner(&Subject::named(name))?;
        let page = self.event_type(&owner.name);
        Some(if *owner.name == *name { page } else { format!("{page}?version={version}") })
    }
}
