//! What each route takes, as the OpenAPI document describes it. Anything else is refused before the
//! handler runs, so no handler can take a parameter or a body and ignore it.

use std::mem;

use axum::{
    body::HttpBody,
    extract::Request,
    http::{Method, Uri},
};
use utoipa::openapi::{
    PathItem, RefOr,
    path::{Operation, ParameterIn},
};

use crate::http::{ApiError, Code, Limits, extract::read_body};

/// The inputs of each method of one path.
#[derive(Default)]
pub struct PathInputs(Vec<(Method, Inputs)>);

struct Inputs {
    parameters: Vec<String>,
    takes_body: bool,
}

impl PathInputs {
    pub fn of(path: &PathItem) -> Self {
        let operations = [
            (Method::POST, &path.post),
            (Method::GET, &path.get),
            (Method::HEAD, &path.get),
            (Method::PUT, &path.put),
            (Method::PATCH, &path.patch),
            (Method::DELETE, &path.delete),
        ];
        let described = operations
            .into_iter()
            .filter_map(|(method, operation)| Some((method, Inputs::of(operation.as_ref()?))));
        Self(described.collect())
    }

    /// A method that the path does not have is left to the router.
    pub async fn check(&self, request: &mut Request, limits: &Limits) -> Result<(), ApiError> {
        let Some((_, inputs)) = self.0.iter().find(|(method, _)| method == request.method()) else {
            return Ok(());
        };
        inputs.check_query(request.uri())?;
        if inputs.takes_body || request.body().is_end_stream() {
            return Ok(());
        }
        // Some clients send an empty object when they have nothing to send.
        match read_body(mem::take(request.body_mut()), limits.schema()).await?.trim_ascii() {
            b"" | b"{}" | b"null" => Ok(()),
            _ => Err(ApiError::new(
                Code::BadRequest,
                format!("This route takes no body. {}", inputs.describe_parameters()),
            )),
        }
    }
}

impl Inputs {
    fn of(operation: &Operation) -> Self {
        let parameters = operation.parameters.iter().flatten().filter_map(|found| match found {
            RefOr::T(found) if found.parameter_in == ParameterIn::Query => Some(found.name.clone()),
            _ => None,
        });
        Self { parameters: parameters.collect(), takes_body: operation.request_body.is_some() }
    }

    fn check_query(&self, uri: &Uri) -> Result<(), ApiError> {
        let Some(query) = uri.query() else { return Ok(()) };
        // A bit for each parameter, so that a good query allocates nothing.
        let mut seen = 0_u64;
        for (name, _) in form_urlencoded::parse(query.as_bytes()) {
            let message = match self.parameters.iter().position(|known| *known == name) {
                Some(position) if seen & (1 << position) == 0 => {
                    seen |= 1 << position;
                    continue;
                }
                Some(_) => format!("The query parameter `{name}` is given twice."),
                None => {
                    format!("Unknown query parameter `{name:.100}`. {}", self.describe_parameters())
                }
            };
            return Err(ApiError::new(Code::InvalidParameter, message));
        }
        Ok(())
    }

    fn describe_parameters(&self) -> String {
        match self.parameters.join(", ") {
            none if none.is_empty() => "The route has no query parameters.".to_owned(),
            names => format!("The route's query parameters are: {names}."),
        }
    }
}
