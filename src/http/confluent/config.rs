use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::{rust::double_option, skip_serializing_none};
use strum::VariantNames;
use utoipa::ToSchema;

use super::{docs, params::Params, request::Body};
use crate::{
    http::{ApiError, App, AppState, Code, extract::Path, json::Json},
    registry::{Config, ConfigPatch, RegistryError, Scope},
    schema::{Level, Policy},
};

const TAG: &str = "Confluent: config";

/// Confluent's other settings. Ignoring one would let its author think that it is in force.
const UNSUPPORTED: [&str; 10] = [
    "alias",
    "aliasForDeks",
    "compatibilityGroup",
    "defaultMetadata",
    "defaultRuleSet",
    "overrideMetadata",
    "overrideRuleSet",
    "validateFields",
    "validateNewSchemas",
    "validateRules",
];

/// A patch: a field that is absent is kept, and one that is `null` is cleared.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(example = json!({"compatibility": "BACKWARD_TRANSITIVE"}))]
pub(super) struct ConfigRequest {
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<Level>)]
    compatibility: Option<Option<String>>,
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<Policy>)]
    compatibility_policy: Option<Option<String>>,
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<bool>)]
    normalize: Option<Option<bool>>,
    #[serde(flatten)]
    #[schema(ignore)]
    others: Map<String, Value>,
}

impl ConfigRequest {
    fn into_patch(self) -> Result<ConfigPatch, ApiError> {
        let is_set = |field: &&str| self.others.get(*field).is_some_and(|value| !value.is_null());
        if let Some(field) = UNSUPPORTED.into_iter().find(is_set) {
            let message = format!("This server does not support the setting {field}.");
            return Err(ApiError::new(Code::NotPermitted, message));
        }
        Ok(ConfigPatch {
            level: choice("compatibility level", self.compatibility)?,
            policy: choice("compatibilityPolicy", self.compatibility_policy)?,
            normalize: self.normalize,
        })
    }
}

fn choice<T: FromStr + VariantNames>(
    what: &str,
    patch: Option<Option<String>>,
) -> Result<Option<Option<T>>, ApiError> {
    let Some(Some(word)) = patch else { return Ok(patch.map(|_| None)) };
    let message = || format!("Invalid {what} {word:?}. Give one of {}.", T::VARIANTS.join(", "));
    let chosen = word.parse().map_err(|_| ApiError::new(Code::InvalidLevel, message()))?;
    Ok(Some(Some(chosen)))
}

/// The answer to a PUT calls the level `compatibility`, and the others `compatibilityLevel`.
#[skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ConfigResponse {
    compatibility: Option<Level>,
    compatibility_level: Option<Level>,
    compatibility_policy: Option<Policy>,
    normalize: Option<bool>,
}

type Answer = Result<Json<ConfigResponse>, ApiError>;

impl ConfigResponse {
    fn stored(Config { level, policy, normalize }: Config) -> Self {
        Self {
            compatibility: level,
            compatibility_level: None,
            compatibility_policy: policy,
            normalize,
        }
    }

    fn in_force(config: Config) -> Self {
        let compatibility_level = Some(config.level.unwrap_or_default());
        Self { compatibility: None, compatibility_level, ..Self::stored(config) }
    }
}

/// Get the global config
#[utoipa::path(get, path = "/config", tag = TAG,
    responses((status = 200, description = "The settings", body = ConfigResponse)))]
pub(super) async fn get_global(app: AppState) -> Answer {
    let config = app.node.read(|state| Ok(state.registry.effective_config(&Scope::Global))).await?;
    Ok(Json(ConfigResponse::in_force(config)))
}

/// Change the global config
#[utoipa::path(put, path = "/config", tag = TAG, request_body = ConfigRequest,
    responses((status = 200, description = "The whole stored record", body = ConfigResponse)))]
pub(super) async fn put_global(app: AppState, Body(request): Body<ConfigRequest>) -> Answer {
    put(&app, Scope::Global, request.into_patch()?).await
}

/// Reset the global config
#[utoipa::path(delete, path = "/config", tag = TAG,
    responses((status = 200, description = "The settings before", body = ConfigResponse)))]
pub(super) async fn delete_global(app: AppState) -> Answer {
    delete(&app, Scope::Global).await
}

/// Get a subject's config
#[utoipa::path(get, path = "/config/{subject}", tag = TAG,
    params(
        docs::SubjectPath,
        ("defaultToGlobal" = Option<bool>, Query, description = "Give the settings after inheritance."),
    ),
    responses((status = 200, description = "The settings", body = ConfigResponse)))]
pub(super) async fn get_config(
    app: AppState,
    Path(subject): Path<String>,
    params: Params,
) -> Answer {
    let (scope, inherits) = (Scope::named(&subject), params.flag("defaultToGlobal"));
    let config = app.node.read(|state| {
        let effective = state.registry.effective_config(&scope);
        match state.registry.config(&scope) {
            _ if inherits || scope == Scope::Global => Ok(effective),
            Some(own) => Ok(Config { level: effective.level, ..own.clone() }),
            None => Err(RegistryError::ConfigNotFound(subject).into()),
        }
    });
    Ok(Json(ConfigResponse::in_force(config.await?)))
}

/// Change a subject's config
#[utoipa::path(put, path = "/config/{subject}", tag = TAG,
    params(docs::SubjectPath), request_body = ConfigRequest,
    responses((status = 200, description = "The whole stored record", body = ConfigResponse)))]
pub(super) async fn put_config(
    app: AppState,
    Path(subject): Path<String>,
    Body(request): Body<ConfigRequest>,
) -> Answer {
    let patch = request.into_patch()?;
    let scope = match Scope::named(&subject) {
        Scope::Global => Scope::Global,
        Scope::Subject(_) => Scope::Subject(subject.parse()?),
    };
    put(&app, scope, patch).await
}

/// Delete a subject's config
#[utoipa::path(delete, path = "/config/{subject}", tag = TAG,
    params(docs::SubjectPath),
    responses((status = 200, description = "The settings before", body = ConfigResponse)))]
pub(super) async fn delete_config(app: AppState, Path(subject): Path<String>) -> Answer {
    delete(&app, Scope::named(&subject)).await
}

async fn put(app: &App, scope: Scope, patch: ConfigPatch) -> Answer {
    let config = app.write(&scope.to_string(), move |tx| tx.patch_config(&scope, &patch)).await?;
    Ok(Json(ConfigResponse::stored(config)))
}

async fn delete(app: &App, scope: Scope) -> Answer {
    let config = app.write(&scope.to_string(), move |tx| tx.delete_config(&scope)).await?;
    Ok(Json(ConfigResponse::in_force(config)))
}
