//! Contexts, and the URL prefix that puts a whole request into one.

use axum::http::{StatusCode, Uri};
use eventry_core::registry::Context;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{
    docs,
    params::{Params, UNLIMITED},
};
use crate::http::{ApiError, AppState, Area, Author, Code, extract::Path, json::Json};

const TAG: &str = "Confluent: subjects";

/// List the contexts
#[utoipa::path(get, path = "/contexts", tag = TAG,
    params(("contextPrefix" = Option<String>, Query), docs::Paging),
    responses((status = 200, description = "The default context `.`, then the others by name", body = Vec<String>)))]
pub(super) async fn list_contexts(
    app: AppState,
    params: Params,
) -> Result<Json<Vec<Context>>, ApiError> {
    let (prefix, page) =
        (params.text("contextPrefix").map(|name| Context::named(&name)), params.page(UNLIMITED)?);
    let contexts = app.node.read_confirmed(|state| {
        let named = state
            .registry
            .contexts()
            .filter(|(context, record)| record.listed && !context.is_default());
        let all = [Context::default()].into_iter().chain(named.map(|(context, _)| context.clone()));
        Ok(page.of(all.filter(|context| {
            prefix.as_ref().is_none_or(|start| context.as_str().starts_with(start.as_str()))
        })))
    });
    Ok(Json(contexts.await?))
}

/// Delete an empty context
#[utoipa::path(delete, path = "/contexts/{context}", tag = TAG,
    params(("context" = String, Path, example = ".staging")),
    responses((status = 204, description = "The context is deleted")))]
pub(super) async fn delete_context(
    author: Author,
    Path(name): Path<String>,
) -> Result<StatusCode, ApiError> {
    let context = Context::named(&name);
    author.write(&name, move |tx| tx.delete_context(&context)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// `/contexts/{context}/rest` as the same request with qualified names and no prefix.
pub fn without_context_prefix(uri: &Uri) -> Result<Option<Uri>, ApiError> {
    let Some((name, rest)) =
        uri.path().strip_prefix("/contexts/").and_then(|path| path.split_once('/'))
    else {
        return Ok(None);
    };
    let context = Context::named(&percent_decode_str(name).decode_utf8_lossy());
    if context.as_str().contains(':') {
        return Err(ApiError::new(Code::BadRequest, "A context's name has no colon in it."));
    }
    let prefix = format!(":{}:", context.as_str());
    let is_qualified = |name: &str| name.starts_with(":.") || name.starts_with(":*:");
    let encoded_prefix = utf8_percent_encode(&prefix, NON_ALPHANUMERIC).to_string();

    let mut segments: Vec<_> = rest.split('/').map(str::to_owned).collect();
    let (subject_at, parameter) = match Vec::from_iter(rest.split('/'))[..] {
        ["schemas" | "subjects"] => (None, Some("subjectPrefix")),
        ["schemas", "ids", ..] => (None, Some("subject")),
        ["subjects" | "config" | "mode", ..] => (Some(1), None),
        ["compatibility", "subjects", _, ..] => (Some(2), None),
        _ => (None, None),
    };
    if let Some(at) = subject_at {
        segments.resize(segments.len().max(at + 1), String::new());
        if !is_qualified(&percent_decode_str(&segments[at]).decode_utf8_lossy()) {
            segments[at].insert_str(0, &encoded_prefix);
        }
    }
    let sent = uri.query().unwrap_or_default();
    let mut query = form_urlencoded::Serializer::new(String::new());
    // The first value of a parameter is the one that counts.
    if let Some(parameter) = parameter {
        let value = Params::from(sent).text(parameter).unwrap_or_default();
        query.append_pair(parameter, &if is_qualified(&value) { value } else { prefix + &value });
    }
    let uri = format!("/{}?{}&{sent}", segments.join("/"), query.finish()).parse::<Uri>().ok();
    let uri = uri.filter(|uri| Area::of(uri.path()) == Area::Confluent);
    uri.map(Some).ok_or_else(|| ApiError::new(Code::NoSuchRoute, "No such route in a context."))
}
