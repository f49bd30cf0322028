//! The body of a look-up, which each instance of each producer sends again, byte for byte.

use std::sync::{Arc, LazyLock};

use axum::extract::{FromRequest, Request};
use quick_cache::{Weighter, sync::Cache};

use super::request::{SchemaRequest, decode, json_body};
use crate::http::{ApiError, App};

const CACHE_BYTES: u64 = 8 << 20;

/// Unquoting the schema is the largest part of a look-up's work.
static DECODED: LazyLock<Cache<Vec<u8>, SchemaRequest, BySize>> =
    LazyLock::new(|| Cache::with_weighter(1024, CACHE_BYTES, BySize));

pub(super) struct Repeated(pub SchemaRequest);

impl FromRequest<Arc<App>> for Repeated {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        let body = json_body(request, app).await?;
        if let Some(known) = DECODED.get(&*body) {
            return Ok(Self(known));
        }
        let request: SchemaRequest = app.node.decode(body.clone(), decode).await??;
        if request.is_plain() {
            DECODED.insert(body.to_vec(), request.clone());
        }
        Ok(Self(request))
    }
}

#[derive(Clone)]
struct BySize;

impl Weighter<Vec<u8>, SchemaRequest> for BySize {
    fn weight(&self, body: &Vec<u8>, _: &SchemaRequest) -> u64 {
        2 * body.len() as u64 + 1024
    }
}
