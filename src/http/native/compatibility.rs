use axum::extract::Request;
use eventry_core::registry::RegistryError;
use eventry_schema::{CompatibilityVerdict, Finding, Format, Level, Policy, Rule, Source, Warning};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use strum::VariantNames;
use utoipa::ToSchema;

use super::{
    examples,
    request::{json_body, not_json},
};
use crate::{
    http::{ApiError, AppState, Code, Limits, json::Json},
    node::Purpose,
};

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CompareRequest {
    /// The earlier schema. A JSON Schema may be a JSON value, and a schema of any format may be a
    /// string.
    #[schema(value_type = Value)]
    old: Box<RawValue>,
    /// The later schema, given in the same way as `old`.
    #[schema(value_type = Value)]
    new: Box<RawValue>,
    /// The format of both schemas. The default is `JSON`.
    #[schema(value_type = Option<Format>)]
    schema_type: Option<String>,
    /// The compatibility level: one of Confluent's, or `EVENT` for the event rules. The default is
    /// `BACKWARD`.
    level: Option<String>,
    /// Whether producers may send properties that a JSON Schema does not declare. The default is
    /// `LENIENT`, which the event rules always use.
    #[schema(value_type = Option<Policy>)]
    policy: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct CompareResponse {
    verdict: CompatibilityVerdict,
    findings: Vec<Finding>,
    warnings: Vec<Warning>,
}

/// Compare two schemas
///
/// `compatible` rests on a proof, and a `payload-rejected` finding on an example that the validator
/// has confirmed. Nothing is stored.
#[utoipa::path(post, path = "/compatibility", tag = "Revisions",
    request_body(content = CompareRequest, example = json!(examples::comparison())),
    responses((status = 200, description = "The verdict", body = CompareResponse)))]
pub(super) async fn compare(
    app: AppState,
    request: Request,
) -> Result<Json<CompareResponse>, ApiError> {
    let body = json_body(request, app.limits.quoted_schema()).await?;
    let request =
        app.node.decode(body, |body| serde_json::from_slice::<CompareRequest>(body)).await?;
    let request = request.map_err(|error| match error.is_data() {
        true => ApiError::new(Code::Unprocessable, error.to_string()),
        false => not_json(error),
    })?;
    let format =
        request.schema_type.as_deref().map_or(Ok(Format::Json), |name| name.to_uppercase().parse());
    let format = format.map_err(RegistryError::from)?;
    let rule = request.rule(format)?;
    let (old, new) = (text(&request.old, &app.limits)?, text(&request.new, &app.limits)?);

    let compared = app.node.work(Purpose::Check, move |loader| {
        let [old, new] = [&old, &new].map(|text| Source::new(format, text.as_str(), Vec::new()));
        eventry_schema::compare_submitted(("old", &old), ("new", &new), rule, loader)
    });
    let comparison = compared.await?.map_err(RegistryError::from)?;
    Ok(Json(CompareResponse {
        verdict: comparison.verdict(),
        findings: comparison.findings,
        warnings: comparison.warnings,
    }))
}

impl CompareRequest {
    fn rule(&self, format: Format) -> Result<Rule, ApiError> {
        let refuse = |field: &str, names: &[&str]| {
            ApiError::new(
                Code::InvalidLevel,
                format!("Give `{field}` as one of {}.", names.join(", ")),
            )
        };
        let policy = self.policy.as_deref().map_or(Ok(Policy::default()), str::parse);
        let policy = policy.map_err(|_| refuse("policy", Policy::VARIANTS))?;
        let rule = match self.level.as_deref() {
            Some(name) => {
                Rule::named(name, policy).ok_or_else(|| refuse("level", &Rule::names()))?
            }
            None => Rule::Level(Level::default(), policy),
        };
        if policy == Policy::Strict && (rule == Rule::Event || format != Format::Json) {
            let message =
                "The `policy` STRICT is only for JSON Schema, at one of Confluent's levels.";
            return Err(ApiError::new(Code::InvalidLevel, message));
        }
        Ok(rule)
    }
}

fn text(schema: &RawValue, limits: &Limits) -> Result<String, ApiError> {
    let text = serde_json::from_str(schema.get()).unwrap_or_else(|_| schema.get().to_owned());
    if text.len() > limits.max_schema_bytes {
        return Err(ApiError::new(
            Code::TooLarge,
            format!("A schema is over {}.", limits.schema()),
        ));
    }
    Ok(text)
}
