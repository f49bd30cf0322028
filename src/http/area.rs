//! Which part of the server a path belongs to.

/// It decides whether a request needs a key, and in which shape its errors are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Area {
    Native,
    Confluent,
    Pages,
    /// The probes, the metrics, the API docs and the pages' assets. Every other route needs a key.
    Open,
}

impl Area {
    pub fn of(path: &str) -> Self {
        match path.split('/').nth(1) {
            Some("api") => Self::Native,
            Some("ui") if path.starts_with("/ui/assets/") => Self::Open,
            Some("ui") => Self::Pages,
            Some("health" | "metrics" | "docs" | "openapi.json") => Self::Open,
            _ => Self::Confluent,
        }
    }
}
