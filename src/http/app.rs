//! The state that all handlers share.

use std::sync::Arc;

use utoipa_axum::router::OpenApiRouter;

use super::{access::Access, limits::Limits, metrics::Metrics};
use crate::node::Node;

/// What the handlers work with.
pub struct App {
    pub node: Node,
    pub limits: Limits,
    pub access: Access,
    pub metrics: Option<Metrics>,
}

pub(super) type Routes = OpenApiRouter<Arc<App>>;
pub(super) type AppState = axum::extract::State<Arc<App>>;
