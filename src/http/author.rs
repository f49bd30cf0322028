//! The caller of a route that writes, and the options of a write.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use eventry_core::{
    Refusal,
    access::{Caller, Role},
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{
    ApiError, App, Code,
    extract::{Query, flag},
};
use crate::node::{Decision, Purpose};

/// The caller of a route that writes. The write's decision checks what they may change.
pub(super) struct Author {
    pub app: Arc<App>,
    pub caller: Caller,
    asks_for_dry_run: bool,
}

impl FromRequestParts<Arc<App>> for Author {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        let caller: Caller = parts.extensions.remove().ok_or(Refusal::Unauthorized)?;
        let asks_for_dry_run = asks_for_dry_run(parts).await;
        // A reader is told so before any body is read.
        if !parts.method.is_safe() && !asks_for_dry_run {
            caller.require(Role::Writer)?;
        }
        Ok(Self { app: app.clone(), caller, asks_for_dry_run })
    }
}

impl Author {
    pub async fn write<T: Send + 'static>(
        &self,
        target: &str,
        decide: impl Decision<T>,
    ) -> Result<T, ApiError> {
        Ok(self.app.node.write(self.writer()?, target, decide).await?)
    }

    /// Registers a schema as this caller. See [`crate::node::Node::register`].
    pub async fn register<T: Send + 'static>(
        &self,
        subject: &str,
        decide: impl Decision<T>,
    ) -> Result<T, ApiError> {
        Ok(self.app.node.register(self.writer()?, subject, decide).await?)
    }

    /// The caller, for a write that has no dry run. Ignoring `dryRun` there would store what the
    /// caller only meant to try.
    fn writer(&self) -> Result<Caller, ApiError> {
        if self.asks_for_dry_run {
            self.caller.require(Role::Writer)?;
            let message =
                "This route has no dry run, so nothing was stored. Leave out dryRun to write.";
            return Err(ApiError::new(Code::BadRequest, message));
        }
        Ok(self.caller.clone())
    }

    pub async fn dry_run<T: Send + 'static>(
        &self,
        decide: impl Decision<T>,
    ) -> Result<T, ApiError> {
        let outcome = self.app.node.dry_run_as(self.caller.for_dry_run(), decide).await;
        self.require_unrevoked()?;
        Ok(outcome?)
    }

    /// Checks the caller's key again, since a read may have revealed that it is revoked.
    pub fn require_unrevoked(&self) -> Result<(), Refusal> {
        let is_admitted =
            self.app.node.read_unconfirmed(|state| self.caller.is_still_admitted(state));
        if is_admitted { Ok(()) } else { Err(Refusal::Unauthorized) }
    }
}

impl std::ops::Deref for Author {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(default, rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(super) struct WriteOptions {
    /// Return the answer that the write would get, but store nothing.
    #[serde(deserialize_with = "flag")]
    pub dry_run: bool,
    /// For admins: override the rules that can be overridden. The change log records it.
    #[serde(deserialize_with = "flag")]
    pub force: bool,
}

async fn asks_for_dry_run(parts: &mut Parts) -> bool {
    Query::<WriteOptions>::from_request_parts(parts, &()).await.is_ok_and(|query| query.0.dry_run)
}

impl WriteOptions {
    pub fn purpose(self) -> Purpose {
        if self.dry_run { Purpose::Check } else { Purpose::Write }
    }

    pub async fn run<T: Send + 'static>(
        self,
        author: &Author,
        target: &str,
        decide: impl Decision<T>,
    ) -> Result<T, ApiError> {
        if self.dry_run { author.dry_run(decide).await } else { author.write(target, decide).await }
    }
}
