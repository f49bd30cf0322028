//! What happens around every request. It is one function and no stack of layers, because each
//! layer would cost every request an allocation or two.

use std::{convert::Infallible, panic::AssertUnwindSafe, sync::Arc, time::Instant};

use axum::{
    Router,
    extract::Request,
    http::{
        HeaderMap, HeaderName, HeaderValue, Method, Uri,
        header::{ALLOW, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};
use eventry_core::Refusal;
use futures_util::FutureExt;
use tower::ServiceExt;
use uuid::Uuid;

use super::{
    ApiError, App, Area, Code,
    compression::{AcceptEncoding, Compressor, is_list_route},
    confluent,
    metrics::RouteMetrics,
    native::{self, PathInputs},
    router::router,
    ui,
};
use crate::node::NodeError;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const DEGRADED: HeaderName = HeaderName::from_static("eventry-degraded");

pub struct Gate {
    pub app: Arc<App>,
    router: Router,
    routes: matchit::Router<Route>,
    /// Stands for the pages, their assets, the API docs and every unknown path.
    other_routes: Route,
    compressor: Compressor,
}

/// What the gate knows of a path before the router sees it.
struct Route {
    metrics: RouteMetrics,
    /// The inputs that the path takes. Confluent's routes have none here, since they ignore unknown
    /// ones.
    inputs: PathInputs,
    /// Whether the answer to a GET is compressed for a client that accepts it.
    is_compressed: bool,
}

impl Gate {
    pub fn new(app: App) -> Self {
        let (app, mut routes) = (Arc::new(app), matchit::Router::new());
        let (router, document) = router(app.clone());
        for (path, item) in &document.paths.paths {
            let inputs = match Area::of(path) {
                Area::Native => PathInputs::of(item),
                _ => PathInputs::default(),
            };
            let route = Route {
                metrics: RouteMetrics::new(path),
                inputs,
                is_compressed: is_list_route(path),
            };
            routes.insert(path, route).expect("the router has taken the same path");
        }
        let other_routes = Route {
            metrics: RouteMetrics::new("other"),
            inputs: PathInputs::default(),
            is_compressed: true,
        };
        Self { app, router, routes, other_routes, compressor: Compressor::new() }
    }

    pub async fn handle(self: Arc<Self>, mut request: Request) -> Result<Response, Infallible> {
        let (started, method) = (Instant::now(), request.method().clone());
        let area = Area::of(request.uri().path());
        let request_id = request_id(request.headers());
        let media_type = (area == Area::Confluent).then(|| confluent::negotiate(request.headers()));
        let normalized = match area {
            Area::Native | Area::Confluent => normalize_path(request.uri_mut()),
            Area::Pages | Area::Open => Ok(()),
        };
        let uri = request.uri().clone();
        let route = self.routes.at(uri.path()).map_or(&self.other_routes, |found| found.value);

        let malformed = match (normalized, &media_type) {
            (Err(error), _) => Some(error),
            (Ok(()), Some(Err(error))) => Some(error.clone()),
            (Ok(()), _) => None,
        };
        let answer = self.dispatch(request, area, route, malformed).await;
        let mut response = answer.unwrap_or_else(IntoResponse::into_response);
        if let Some(error) = ApiError::take_from(&mut response) {
            let allowed_methods = response.headers_mut().remove(ALLOW);
            response = match area {
                Area::Confluent => confluent::error_response(&error),
                Area::Pages => ui::error_response(&error, uri.path()),
                Area::Native | Area::Open => native::problem_response(&error),
            };
            response.headers_mut().extend(error.headers());
            response.headers_mut().extend(allowed_methods.map(|methods| (ALLOW, methods)));
        }

        let headers = response.headers_mut();
        if let Some(Ok(media_type)) = media_type {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        }
        headers.insert(REQUEST_ID, request_id);
        if self.app.node.is_degraded() {
            headers.insert(DEGRADED, HeaderValue::from_static("true"));
        }
        if let Some(metrics) = &self.app.metrics {
            metrics.count_request(&route.metrics, &method, response.status(), started.elapsed());
        }
        Ok(response)
    }

    /// Authenticates the caller and runs the handler. `malformed` is reported only to a caller who
    /// is let in.
    async fn dispatch(
        &self,
        mut request: Request,
        area: Area,
        route: &Route,
        malformed: Option<ApiError>,
    ) -> Result<Response, ApiError> {
        if let Some(redirect) = ui::redirect(request.uri(), request.headers()) {
            return Ok(redirect);
        }
        let App { access, node, limits, .. } = &*self.app;
        access.refuse_other_sites(&request, node)?;
        let mut reader = None;
        if area != Area::Open {
            node.require_service()?;
            let caller = access.authenticate(request.headers(), node).await?;
            reader = request.method().is_safe().then(|| caller.clone());
            request.extensions_mut().insert(caller);
        }
        if let Some(error) = malformed {
            return Err(error);
        }
        route.inputs.check(&mut request, limits).await?;

        let is_compressed = route.is_compressed && request.method() == Method::GET;
        let accepted = is_compressed.then(|| AcceptEncoding::of(request.headers()));
        let routed = AssertUnwindSafe(self.router.clone().oneshot(request)).catch_unwind().await;
        let Ok(response) = routed.map_err(|_| NodeError::internal("a handler panicked"))?;
        // While it ran, the node may have learnt that it is out of service or that the key is
        // revoked.
        if area != Area::Open {
            node.require_service()?;
        }
        if reader
            .is_some_and(|caller| !node.read_unconfirmed(|state| caller.is_still_admitted(state)))
        {
            return Err(Refusal::Unauthorized.into());
        }
        match accepted {
            // The box keeps the future of every other request small.
            Some(accepted) => Box::pin(self.compressor.compress(response, accepted)).await,
            None => Ok(response),
        }
    }
}

/// Puts the path into the one form that the routes have.
fn normalize_path(uri: &mut Uri) -> Result<(), ApiError> {
    if uri.path().contains("//") {
        return Err(ApiError::new(Code::BadRequest, "The path has an empty segment."));
    }
    if let Some(normalized) = without_trailing_slash(uri) {
        *uri = normalized;
    }
    if let Some(normalized) = confluent::without_context_prefix(uri)? {
        *uri = normalized;
    }
    Ok(())
}

/// Confluent's Java client ends some paths with a slash.
fn without_trailing_slash(uri: &Uri) -> Option<Uri> {
    let path = uri.path().strip_suffix('/').filter(|path| !path.is_empty())?;
    format!("{path}?{}", uri.query().unwrap_or_default()).parse().ok()
}

/// The caller's id if it sent exactly one, and otherwise a fresh one.
fn request_id(headers: &HeaderMap) -> HeaderValue {
    let mut sent = headers.get_all(REQUEST_ID).iter();
    match (sent.next(), sent.next()) {
        (Some(id), None) if !id.is_empty() => id.clone(),
        _ => HeaderValue::from_str(Uuid::new_v4().hyphenated().encode_lower(&mut [0; 36]))
            .expect("a UUID is ASCII"),
    }
}
