//! The files that every page loads. They are in the binary, and hold nothing of the registry's.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, LazyLock},
};

use axum::{
    Router,
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    routing::get,
};

use crate::http::App;

const FILES: [(&str, &str, &str); 3] = [
    ("catalog.css", "text/css; charset=utf-8", include_str!("assets/catalog.css")),
    ("catalog.js", "text/javascript; charset=utf-8", include_str!("assets/catalog.js")),
    ("icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
];

/// A hash of the files. It is part of their URLs, so that no browser keeps those of an earlier
/// release.
pub(super) static CONTENT_HASH: LazyLock<u64> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    FILES.hash(&mut hasher);
    hasher.finish()
});

pub(super) fn routes() -> Router<Arc<App>> {
    FILES.into_iter().fold(Router::new(), |router, (name, media_type, text)| {
        let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "max-age=3600")];
        router.route(&format!("/ui/assets/{name}"), get(async move || (headers, text)))
    })
}
