use eventry_core::{
    decide::{Against, Judgement},
    registry::{Requested, VersionSelector},
};
use eventry_schema::Rule;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    docs,
    params::Params,
    request::{Body, SchemaRequest},
};
use crate::http::{ApiError, App, AppState, Code, extract::Path, json::Json};

const TAG: &str = "Confluent: compatibility";
const OLD_SCHEMA_CHARS: usize = 10_240;

#[derive(Serialize, ToSchema)]
pub(super) struct CheckResponse {
    is_compatible: bool,
    /// Each breaking change, followed by advice on what to do. It is present with `verbose=true`,
    /// and when the schemas cannot be compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    messages: Option<Vec<String>>,
}

/// Check a schema as a registration would
#[utoipa::path(post, path = "/compatibility/subjects/{subject}/versions", tag = TAG,
    params(docs::SubjectPath, docs::Normalize, ("verbose" = Option<bool>, Query, example = true)),
    request_body = SchemaRequest,
    responses((status = 200, description = "The verdict. Nothing is stored.", body = CheckResponse)))]
pub(super) async fn check_against_history(
    app: AppState,
    Path(subject): Path<Requested>,
    params: Params,
    Body(request): Body<SchemaRequest>,
) -> Result<Json<CheckResponse>, ApiError> {
    check(&app, subject, Against::History, &params, request).await
}

/// Check a schema against one version
#[utoipa::path(post, path = "/compatibility/subjects/{subject}/versions/{version}", tag = TAG,
    params(docs::VersionPath, docs::Normalize, ("verbose" = Option<bool>, Query, example = true)),
    request_body = SchemaRequest,
    responses((status = 200, description = "The verdict. Nothing is stored.", body = CheckResponse)))]
pub(super) async fn check_against_version(
    app: AppState,
    Path((subject, version)): Path<(Requested, String)>,
    params: Params,
    Body(request): Body<SchemaRequest>,
) -> Result<Json<CheckResponse>, ApiError> {
    check(&app, subject, version.parse::<VersionSelector>()?.into(), &params, request).await
}

async fn check(
    app: &App,
    subject: Requested,
    against: Against,
    params: &Params,
    request: SchemaRequest,
) -> Result<Json<CheckResponse>, ApiError> {
    let verbose = params.flag("verbose");
    let judged = async {
        let submission = request.into_submission(params, &app.limits)?;
        let judgement =
            app.node.dry_run(move |tx| tx.check_compatibility(&subject, &submission, against));
        Ok::<_, ApiError>(judgement.await?)
    };
    let judged = judged.await;
    // A bare `false` would blame the new schema.
    let verbose = verbose || judged.as_ref().is_ok_and(Judgement::is_uncomparable);
    let messages = match judged {
        Ok(judgement) => messages(&judgement),
        Err(error) if verbose && error.code == Code::InvalidSchema => vec![error.message],
        Err(error) => return Err(error),
    };
    Ok(Json(CheckResponse {
        is_compatible: messages.is_empty(),
        messages: verbose.then_some(messages),
    }))
}

/// The findings, the advice, and the entries with which Confluent ends its list. A compatible
/// schema has no messages.
pub(super) fn messages(judgement: &Judgement) -> Vec<String> {
    if judgement.findings().is_empty() {
        return Vec::new();
    }
    let old = judgement.conflicting_version().into_iter().flat_map(|old| {
        let text: String = old.schema.content.text.chars().take(OLD_SCHEMA_CHARS).collect();
        [format!("{{oldSchemaVersion: {}}}", old.number), format!("{{oldSchema: '{text}'}}")]
    });
    let rules = judgement.rules.iter().map(|rule| match rule {
        Rule::Event => "{compatibility: 'EVENT'}".to_owned(),
        Rule::Level(level, policy) => {
            format!("{{compatibility: '{level}', compatibilityPolicy: '{policy}'}}")
        }
    });
    let findings = judgement.findings().iter().map(ToString::to_string);
    findings.chain([judgement.advice()]).chain(old).chain(rules).collect()
}
