use std::str::FromStr;

use eventry_core::registry::{Config, ConfigPatch, RuleSet, Subject};
use eventry_schema::{Level, Policy};
use serde::Serialize;
use serde_json::{Map, Value};
use strum::VariantNames;
use utoipa::ToSchema;

use super::{docs, params::Params, request::Body};
use crate::http::{ApiError, AppState, Author, Code, extract::Path, json::Json};

const TAG: &str = "Confluent: config";

type Fields = Map<String, Value>;

fn patch(mut fields: Fields) -> Result<ConfigPatch, ApiError> {
    normalize_name::<Level>(&mut fields, "compatibility")?;
    normalize_name::<Policy>(&mut fields, "compatibilityPolicy")?;
    let (patch, alone) = ConfigPatch::new(fields)
        .map_err(|error| ApiError::new(Code::BadRequest, format!("Invalid body: {error}.")))?;
    alone.default_rule_set.iter().chain(&alone.override_rule_set).try_for_each(RuleSet::check)?;
    Ok(patch)
}

/// Rewrites a field that holds one of `T`'s names, in any letter case, to its standard spelling.
fn normalize_name<T: FromStr + ToString + VariantNames>(
    fields: &mut Fields,
    name: &str,
) -> Result<(), ApiError> {
    if let Some(Value::String(word)) = fields.get_mut(name) {
        let message = format!("Invalid {name} {word:?}. Give one of {}.", T::VARIANTS.join(", "));
        *word =
            word.parse::<T>().map_err(|_| ApiError::new(Code::InvalidLevel, message))?.to_string();
    }
    Ok(())
}

/// The settings of a subject or a context. The level is always present, as `compatibilityLevel`,
/// although a PUT calls it `compatibility`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ConfigInForce {
    compatibility_level: Level,
    #[serde(flatten)]
    others: Config,
}

type ConfigResult = Result<Json<ConfigInForce>, ApiError>;

fn in_force(mut config: Config) -> ConfigResult {
    let compatibility_level = config.compatibility.take().unwrap_or_default();
    Ok(Json(ConfigInForce { compatibility_level, others: config }))
}

/// Get the default context's config
#[utoipa::path(get, path = "/config", tag = TAG, params(docs::Inherited),
    responses((status = 200, description = "The settings", body = ConfigInForce)))]
pub(super) async fn get_global(app: AppState, params: Params) -> ConfigResult {
    get_config(app, Path(Subject::default()), params).await
}

/// Change the default context's config
#[utoipa::path(put, path = "/config", tag = TAG,
    request_body(content = Config, example = json!({"compatibility": "BACKWARD"})),
    responses((status = 200, description = "All the stored settings, after the change", body = Config)))]
pub(super) async fn put_global(
    author: Author,
    body: Body<Fields>,
) -> Result<Json<Config>, ApiError> {
    put_config(author, Path(Subject::default()), body).await
}

/// Reset the default context's config
#[utoipa::path(delete, path = "/config", tag = TAG,
    responses((status = 200, description = "The settings that were removed", body = ConfigInForce)))]
pub(super) async fn delete_global(author: Author) -> ConfigResult {
    delete_config(author, Path(Subject::default())).await
}

/// Get the config of a subject or a context
#[utoipa::path(get, path = "/config/{subject}", tag = TAG, params(docs::SubjectPath, docs::Inherited),
    responses((status = 200, description = "The settings", body = ConfigInForce)))]
pub(super) async fn get_config(
    app: AppState,
    Path(scope): Path<Subject>,
    params: Params,
) -> ConfigResult {
    let config = app.node.read_confirmed(|state| match params.flag("defaultToGlobal") {
        true => Ok(state.registry.effective_config(&scope)),
        false => Ok(state.registry.own_config(&scope)?),
    });
    in_force(config.await?)
}

/// Change the config of a subject or a context
///
/// A field that is absent is kept, and one that is `null` is cleared.
#[utoipa::path(put, path = "/config/{subject}", tag = TAG, params(docs::SubjectPath),
    request_body(content = Config, example = json!({"compatibility": "BACKWARD_TRANSITIVE"})),
    responses((status = 200, description = "All the stored settings, after the change", body = Config)))]
pub(super) async fn put_config(
    author: Author,
    Path(scope): Path<Subject>,
    Body(fields): Body<Fields>,
) -> Result<Json<Config>, ApiError> {
    let (target, patch) = (scope.clone(), patch(fields)?);
    Ok(Json(author.write(&target, move |tx| tx.patch_config(&scope, &patch)).await?))
}

/// Delete the config of a subject or a context
#[utoipa::path(delete, path = "/config/{subject}", tag = TAG, params(docs::SubjectPath),
    responses((status = 200, description = "The settings that were removed", body = ConfigInForce)))]
pub(super) async fn delete_config(author: Author, Path(scope): Path<Subject>) -> ConfigResult {
    let target = scope.clone();
    in_force(author.write(&target, move |tx| tx.delete_config(&scope)).await?)
}
