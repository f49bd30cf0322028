//! What all pages share: how one is asked for, and how it is answered.

use std::sync::Arc;

use askama::Template;
use axum::{
    extract::FromRequestParts,
    http::{
        HeaderMap, StatusCode, Uri,
        header::{
            ACCEPT, AUTHORIZATION, CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, LOCATION,
            X_CONTENT_TYPE_OPTIONS,
        },
        request::Parts,
    },
    response::{IntoResponse, Response},
};
use eventry_core::{Refusal, State};

use super::links::Links;
use crate::{
    http::{ApiError, App},
    node::Caches,
};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; \
                      frame-ancestors 'none'";

/// The entry of the navigation that a page belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Events,
    Services,
    Map,
    Subjects,
    None,
}

/// A request for a page.
pub(super) struct PageRequest {
    pub app: Arc<App>,
    pub links: Links,
    pub query: String,
    pub has_key: bool,
}

impl FromRequestParts<Arc<App>> for PageRequest {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, ApiError> {
        Ok(Self {
            app: app.clone(),
            links: Links::at(parts.uri.path()),
            query: parts.uri.query().unwrap_or_default().to_owned(),
            has_key: parts.headers.contains_key(AUTHORIZATION),
        })
    }
}

impl PageRequest {
    /// Makes the page from the confirmed state.
    pub async fn show(
        self,
        make: impl FnOnce(&Self, &State) -> Result<Html, Refusal> + Send + 'static,
    ) -> Result<Html, ApiError> {
        let app = self.app.clone();
        Ok(app.node.read_confirmed_on_worker(move |state, _| Ok(make(&self, state)?)).await?)
    }

    pub fn caches(&self) -> &Caches {
        self.app.node.caches()
    }

    pub fn frame(&self, section: Section) -> Frame<'_> {
        Frame { links: &self.links, section, is_degraded: self.app.node.is_degraded() }
    }
}

/// What `frame.html` needs.
pub(super) struct Frame<'a> {
    pub links: &'a Links,
    section: Section,
    pub is_degraded: bool,
}

impl Frame<'_> {
    /// The path, the label, and whether the page is there.
    pub fn navigation(&self) -> [(&'static str, &'static str, bool); 4] {
        let entries = [
            ("ui", "Events", Section::Events),
            ("ui/services", "Services", Section::Services),
            ("ui/map", "Map", Section::Map),
            ("ui/subjects", "Subjects", Section::Subjects),
        ];
        entries.map(|(path, label, section)| (path, label, section == self.section))
    }
}

pub(super) struct Html(String);

impl Html {
    pub fn of(page: impl Template) -> Self {
        Self(page.render().expect("writing to a string does not fail"))
    }
}

impl IntoResponse for Html {
    fn into_response(self) -> Response {
        let headers = [
            (CONTENT_TYPE, "text/html; charset=utf-8"),
            (CONTENT_SECURITY_POLICY, POLICY),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (CACHE_CONTROL, "private, no-cache"),
        ];
        (headers, self.0).into_response()
    }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    frame: Frame<'a>,
    status: StatusCode,
    message: &'a str,
}

pub(in crate::http) fn error_response(error: &ApiError, path: &str) -> Response {
    let (links, status) = (&Links::at(path), error.code.status());
    let frame = Frame { links, section: Section::None, is_degraded: false };
    (status, Html::of(ErrorPage { frame, status, message: &error.message })).into_response()
}

/// Sends a browser from `/` to the catalog, and mends the final slash, which relative links depend on.
pub(in crate::http) fn redirect(uri: &Uri, headers: &HeaderMap) -> Option<Response> {
    let target = match uri.path() {
        "/" if is_browser(headers) => "./ui".to_owned(),
        "/docs" => "./docs/".to_owned(),
        path if path.starts_with("/ui/") => {
            let page = path[1..].strip_suffix('/')?;
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            format!("{}{page}{query}", Links::at(path).root)
        }
        _ => return None,
    };
    Some((StatusCode::FOUND, [(LOCATION, target)]).into_response())
}

/// Java's default header lists `text/html` too, but with a wildcard and without XHTML.
fn is_browser(headers: &HeaderMap) -> bool {
    let accept = headers.get(ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    accept.starts_with("text/html")
        && (accept.contains("application/xhtml+xml") || !accept.contains('*'))
}
