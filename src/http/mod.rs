//! Confluent's API at the root, our own under `/api/v1`, the pages under `/ui`, and what they share.

mod access;
mod body;
mod client;
mod compression;
mod confluent;
mod error;
mod extract;
mod gate;
mod health;
mod json;
mod limits;
mod loopback;
mod metrics;
mod native;
mod openapi;
mod server;

mod ui;

use std::sync::Arc;

use axum::{Router, http::Uri};
use utoipa::openapi::OpenApi;
use utoipa_axum::{router::OpenApiRouter, routes};

pub use access::{Access, Oidc, OidcOptions};
pub use client::client_builder;
pub use gate::Gate;
pub use limits::Limits;
pub use loopback::is_loopback_host;
pub use server::{Tls, serve};

use self::{
    access::Author,
    error::{ApiError, Code},
    metrics::Metrics,
};
use crate::node::Node;

/// What the handlers work with.
pub struct App {
    pub node: Node,
    pub limits: Limits,
    pub access: Access,
    pub metrics: Option<Metrics>,
}

type Routes = OpenApiRouter<Arc<App>>;
type AppState = axum::extract::State<Arc<App>>;

/// The router, and the document that describes its routes.
fn router(app: Arc<App>) -> (Router, OpenApi) {
    let routes = Routes::with_openapi(openapi::preamble())
        .nest(native::PREFIX, native::routes())
        .merge(confluent::routes())
        .merge(health::routes())
        .routes(routes!(metrics::scrape));
    let (router, document) = routes.split_for_parts();
    let no_route = || ApiError::new(Code::NoSuchRoute, "No such route. See /docs.");
    let router = router
        .merge(ui::routes())
        .merge(openapi::swagger_ui(document.clone()))
        .fallback(async move |uri: Uri| confluent::unsupported(uri.path()).unwrap_or_else(no_route))
        .method_not_allowed_fallback(async || {
            ApiError::new(Code::MethodNotAllowed, "This route does not take that method.")
        });
    (router.with_state(app), document)
}

/// The part of the server that a path belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Area {
    Native,
    Confluent,
    Pages,
    /// The probes, the metrics, the API docs and the pages' assets. Every other route needs a key.
    Open,
}

impl Area {
    fn of(path: &str) -> Self {
        match path.split('/').nth(1) {
            Some("api") => Self::Native,
            Some("ui") if path.starts_with("/ui/assets/") => Self::Open,
            Some("ui") => Self::Pages,
            Some("health" | "metrics" | "docs" | "openapi.json") => Self::Open,
            _ => Self::Confluent,
        }
    }
}
