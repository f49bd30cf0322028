//! The two APIs, Confluent's at the root and our own under `/api/v1`, and what they share.

mod access;
mod confluent;
mod error;
mod extract;
mod gate;
mod health;
mod json;
mod limits;
mod native;
mod openapi;

use std::{io, sync::Arc};

use axum::{Router, ServiceExt, http::Uri, serve::ListenerExt};
use tokio::net::TcpListener;
use utoipa_axum::router::OpenApiRouter;

pub use access::Access;
pub use limits::Limits;

use self::error::{ApiError, Code};
use crate::{
    catalog::{Refusal, Transaction},
    node::Node,
};

/// What the handlers work with.
pub struct App {
    pub node: Node,
    pub limits: Limits,
    pub access: Access,
}

impl App {
    /// Makes a write in the caller's name.
    async fn write<T: Send + 'static>(
        &self,
        target: &str,
        decide: impl Fn(&mut Transaction) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, ApiError> {
        Ok(self.node.write(self.access.actor(), target, decide).await?)
    }
}

type Routes = OpenApiRouter<Arc<App>>;
type AppState = axum::extract::State<Arc<App>>;

/// Serves until `stop` completes, then finishes the requests under way.
pub async fn serve(
    listener: TcpListener,
    app: App,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    let app = Arc::new(app);
    let gate = Arc::new(gate::Gate { router: router(app.clone()), app });
    let service = tower::service_fn(move |request| gate.clone().pass(request));
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    axum::serve(listener, service.into_make_service()).with_graceful_shutdown(stop).await
}

fn router(app: Arc<App>) -> Router {
    let routes = Routes::with_openapi(openapi::preamble())
        .nest(native::PREFIX, native::routes())
        .merge(confluent::routes())
        .merge(health::routes());
    let (router, document) = routes.split_for_parts();
    router
        .merge(openapi::swagger_ui(document))
        .fallback(async |uri: Uri| {
            confluent::unsupported(uri.path())
                .unwrap_or_else(|| ApiError::new(Code::NoSuchRoute, "No such route. See /docs."))
        })
        .method_not_allowed_fallback(async || {
            ApiError::new(Code::MethodNotAllowed, "This route does not take that method.")
        })
        .with_state(app)
}

/// The part of the server that a path belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Area {
    Native,
    Confluent,
    /// The probes and the API docs, which need no key.
    Open,
}

impl Area {
    fn of(path: &str) -> Self {
        match path.split('/').nth(1) {
            Some("api") => Self::Native,
            Some("health" | "docs" | "openapi.json") => Self::Open,
            _ => Self::Confluent,
        }
    }
}
