use std::sync::Arc;

use axum::{
    extract::Request,
    response::{IntoResponse, Response},
};
use eventry_core::{
    Refusal,
    decide::{Bundle, Plan},
    definition::refuse_repeated_fields,
};

use super::request::{json_body, not_json, refuse_rounded_numbers};
use crate::http::{
    ApiError, Author, Code, Limits, author::WriteOptions, extract::Query, json::Json,
};

/// Apply a whole catalog
///
/// Either every item is stored or none is, and a refusal lists every problem. An item that changes
/// nothing needs no permission to write it. Nothing is ever deleted.
#[utoipa::path(post, path = "/apply", tag = "Event types", params(WriteOptions), request_body = Bundle,
    responses((status = 200, description = "What has changed, or would", body = Plan)))]
pub(super) async fn apply(
    author: Author,
    Query(options): Query<WriteOptions>,
    request: Request,
) -> Result<Response, ApiError> {
    let (node, force) = (&author.node, options.force.into());
    let body = json_body(request, author.limits.batch()).await?;
    let app = author.app.clone();
    let purpose = options.purpose();
    let bundle = Arc::new(node.work(purpose, move |_| parse(&body, &app.limits)).await??);

    let planner = author.caller.for_dry_run();
    let planned = bundle.clone();
    let (mut plan, after) =
        node.dry_run_for(purpose, planner, move |tx| tx.plan(&planned, force)).await?;
    author.require_unrevoked()?;
    let with_examples = bundle.clone();
    let checked = node.work(purpose, move |loader| {
        plan.check_examples(&with_examples, &after, loader);
        (plan, after)
    });
    let (mut plan, mut after) = checked.await?;
    if !options.dry_run && plan.problems.is_empty() {
        let bundle = bundle.clone();
        (plan, after) = author.write("", move |tx| tx.apply(&bundle, force)).await?;
    }
    let described = node.finish(purpose, move |loader| {
        plan.describe(&bundle, &after, loader);
        plan.require_clear().map(|plan| Json(plan).into_response())
    });
    Ok(described.await??)
}

fn parse(body: &[u8], limits: &Limits) -> Result<Bundle, ApiError> {
    let bundle: Bundle = serde_json::from_slice(body).map_err(|error| match error.is_data() {
        true => Refusal::InvalidDefinition(error.to_string()).into(),
        false => not_json(error),
    })?;
    refuse_repeated_fields(body)?;
    refuse_rounded_numbers(body)?;

    let definitions = bundle.envelopes.iter().chain(&bundle.event_types);
    let definitions =
        definitions.map(|item| (&item.name, item.definition.to_string().len(), limits.schema()));
    let schemas =
        bundle.schemas.iter().map(|item| (&item.subject, item.schema.len(), limits.schema()));
    let examples = bundle
        .examples
        .iter()
        .map(|example| (&example.event_type, example.event.len(), limits.event()));
    match definitions.chain(schemas).chain(examples).find(|(_, bytes, limit)| *bytes > limit.bytes)
    {
        Some((name, _, limit)) => {
            Err(ApiError::new(Code::TooLarge, format!("An item of '{name:.200}' is over {limit}.")))
        }
        None => Ok(bundle),
    }
}
