use eventry_core::registry::{Mode, RegistryError, Subject};
use serde::{Deserialize, Serialize};
use serde_with::rust::double_option;
use strum::VariantNames;
use utoipa::ToSchema;

use super::{docs, params::Params, request::Body};
use crate::http::{ApiError, AppState, Author, Code, extract::Path, json::Json};

const TAG: &str = "Confluent: config";

/// The mode of a subject or a context. A request may give it in any letter case, or as `null` to
/// clear it.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(example = json!({"mode": "READWRITE"}))]
pub(super) struct ModeBody {
    #[serde(default, with = "double_option", skip_serializing_if = "is_unset")]
    #[schema(value_type = Option<Mode>)]
    mode: Option<Option<String>>,
}

fn is_unset(mode: &Option<Option<String>>) -> bool {
    !matches!(mode, Some(Some(_)))
}

type ModeResult = Result<Json<ModeBody>, ApiError>;

fn mode_response(mode: Option<Mode>) -> ModeResult {
    Ok(Json(ModeBody { mode: Some(mode.map(|mode| mode.to_string())) }))
}

/// Get the default context's mode
#[utoipa::path(get, path = "/mode", tag = TAG, params(docs::Inherited),
    responses((status = 200, description = "The mode", body = ModeBody)))]
pub(super) async fn get_global_mode(app: AppState, params: Params) -> ModeResult {
    get_mode(app, Path(Subject::default()), params).await
}

/// Set the default context's mode
#[utoipa::path(put, path = "/mode", tag = TAG, params(docs::ForceImport), request_body = ModeBody,
    responses((status = 200, description = "The mode that was set", body = ModeBody)))]
pub(super) async fn put_global_mode(
    author: Author,
    params: Params,
    body: Body<ModeBody>,
) -> ModeResult {
    put_mode(author, Path(Subject::default()), params, body).await
}

/// Reset the default context's mode
#[utoipa::path(delete, path = "/mode", tag = TAG, params(docs::Recursive),
    responses((status = 200, description = "The mode that was removed", body = ModeBody)))]
pub(super) async fn delete_global_mode(author: Author, params: Params) -> ModeResult {
    delete_mode(author, Path(Subject::default()), params).await
}

/// Get the mode of a subject or a context
#[utoipa::path(get, path = "/mode/{subject}", tag = TAG, params(docs::SubjectPath, docs::Inherited),
    responses((status = 200, description = "The mode", body = ModeBody)))]
pub(super) async fn get_mode(
    app: AppState,
    Path(scope): Path<Subject>,
    params: Params,
) -> ModeResult {
    let mode = app.node.read_confirmed(|state| match state.registry.mode(&scope) {
        Some(own) => Ok(own),
        None if params.flag("defaultToGlobal") => Ok(state.registry.effective_mode(&scope)),
        None if scope.is_empty() || scope == Subject::everywhere() => Ok(Mode::default()),
        None => Err(RegistryError::ModeNotFound(scope.to_string()).into()),
    });
    mode_response(Some(mode.await?))
}

/// Set the mode of a subject or a context
#[utoipa::path(put, path = "/mode/{subject}", tag = TAG,
    params(docs::SubjectPath, docs::ForceImport), request_body = ModeBody,
    responses((status = 200, description = "The mode that was set", body = ModeBody)))]
pub(super) async fn put_mode(
    author: Author,
    Path(scope): Path<Subject>,
    params: Params,
    Body(request): Body<ModeBody>,
) -> ModeResult {
    scope.check_as_scope()?;
    let mode = match &request.mode {
        Some(Some(name)) => name.parse().ok().map(Some),
        Some(None) => Some(None),
        None => None,
    };
    let mode = mode.ok_or_else(|| {
        let message =
            format!("Give a mode: one of {}. FORWARD is not supported.", Mode::VARIANTS.join(", "));
        ApiError::new(Code::InvalidMode, message)
    })?;
    let (target, force) = (scope.clone(), params.force());
    author.write(&target, move |tx| tx.set_mode(&scope, mode, force)).await?;
    Ok(Json(request))
}

/// Delete the mode of a subject or a context
#[utoipa::path(delete, path = "/mode/{subject}", tag = TAG, params(docs::SubjectPath, docs::Recursive),
    responses((status = 200, description = "The mode that was removed", body = ModeBody)))]
pub(super) async fn delete_mode(
    author: Author,
    Path(scope): Path<Subject>,
    params: Params,
) -> ModeResult {
    let (target, recursive) = (scope.clone(), params.flag("recursive"));
    mode_response(author.write(&target, move |tx| tx.delete_mode(&scope, recursive)).await?)
}
