//! gzip for pages, documents and lists.
//!
//! tower-http negotiates and encodes, but is not a layer around the router. A layer would cost every
//! validation and look-up its allocations, and would compress on the async threads.

use std::{convert::Infallible, future::ready, sync::Arc, thread::available_parallelism};

use axum::{
    body::Body,
    http::{
        HeaderMap, Request, StatusCode,
        header::{ACCEPT_ENCODING, CONTENT_ENCODING},
    },
    response::Response,
};
use http_body_util::BodyExt;
use tokio::{runtime::Handle, sync::Semaphore, task::spawn_blocking};
use tower::{ServiceExt, service_fn};
use tower_http::{
    CompressionLevel,
    compression::{
        Compression, Predicate,
        predicate::{NotForContentType, SizeAbove},
    },
};

use super::error::ApiError;
use crate::node::NodeError;

/// A smaller body fits into one packet as it is.
const MIN_BYTES: u64 = 1024;

/// The routes of the two APIs whose answers grow with the registry.
const LIST_ROUTES: [&str; 10] = [
    "/subjects",
    "/schemas",
    "/api/v1/asyncapi",
    "/api/v1/changes",
    "/api/v1/envelopes",
    "/api/v1/event-types",
    "/api/v1/event-types/{type}/versions/{n}/schemas",
    "/api/v1/export",
    "/api/v1/rabbitmq-definitions",
    "/api/v1/subscriptions/{name}/deliveries",
];

pub(super) fn is_list_route(template: &str) -> bool {
    LIST_ROUTES.contains(&template)
}

/// A request's `Accept-Encoding` headers, which are kept while its handler has the request.
pub(super) struct AcceptEncoding(HeaderMap);

impl AcceptEncoding {
    pub fn of(headers: &HeaderMap) -> Self {
        let values = headers.get_all(ACCEPT_ENCODING).iter();
        Self(values.map(|value| (ACCEPT_ENCODING, value.clone())).collect())
    }
}

/// Compresses off the async threads, and at most one body for each core at a time.
pub(super) struct Compressor {
    threads: Arc<Semaphore>,
}

impl Compressor {
    pub fn new() -> Self {
        let cores = available_parallelism().map_or(1, usize::from);
        Self { threads: Arc::new(Semaphore::new(cores)) }
    }

    /// Compresses a successful response if it is large enough and the client accepts gzip.
    pub async fn compress(
        &self,
        response: Response,
        accepted: AcceptEncoding,
    ) -> Result<Response, ApiError> {
        if response.status() != StatusCode::OK {
            return Ok(response);
        }
        let response = negotiate(response, accepted).await;
        if !response.headers().contains_key(CONTENT_ENCODING) {
            return Ok(response);
        }
        // The body is compressed as it is read, so it is read on another thread.
        let (parts, body) = response.into_parts();
        let permit = self.threads.clone().acquire_owned().await.map_err(NodeError::internal)?;
        let reading = spawn_blocking(move || {
            let _permit = permit;
            Handle::current().block_on(body.collect())
        });
        let compressed =
            reading.await.map_err(NodeError::internal)?.map_err(NodeError::internal)?;
        Ok(Response::from_parts(parts, compressed.to_bytes().into()))
    }
}

/// Sets the response's headers for the encoding that the client prefers, and wraps its body.
async fn negotiate(response: Response, AcceptEncoding(headers): AcceptEncoding) -> Response {
    let mut request = Request::new(response);
    *request.headers_mut() = headers;
    let echo =
        service_fn(|request: Request<Response>| ready(Ok::<_, Infallible>(request.into_body())));
    let compression = Compression::new(echo)
        .quality(CompressionLevel::Fastest)
        .compress_when(SizeAbove::new(MIN_BYTES).and(NotForContentType::IMAGES));
    let Ok(mut response) = compression.oneshot(request).await;
    // A client that accepts no encoding of ours gets the plain body, as on every other route.
    *response.status_mut() = StatusCode::OK;
    response.map(Body::new)
}
