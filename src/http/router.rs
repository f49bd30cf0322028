//! All the routes, put together.

use std::sync::Arc;

use axum::{Router, http::Uri};
use utoipa::openapi::OpenApi;

use super::{ApiError, App, Code, Routes, confluent, health, native, openapi, ui};

/// The router, and the document that describes its routes.
pub(super) fn router(app: Arc<App>) -> (Router, OpenApi) {
    let routes = Routes::with_openapi(openapi::preamble())
        .nest(native::PREFIX, native::routes())
        .merge(confluent::routes())
        .merge(health::routes());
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
