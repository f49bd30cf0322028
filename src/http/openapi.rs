//! The parts of the OpenAPI document that hold for many routes, and Swagger UI.

use eventry_core::definition::ANSWER_FIELDS;
use utoipa::{
    OpenApi as _,
    openapi::{
        Content, ObjectBuilder, OpenApi, Ref, RefOr, ResponseBuilder, Schema,
        path::Operation,
        schema::SchemaType,
        security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme},
    },
};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::{Area, confluent, native};

const DOCUMENT_PATH: &str = "/openapi.json";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Eventry",
        description = "A schema registry for events. Its own API is under `/api/v1`, and \
                       Confluent's at the root. The examples run against the `registry-seed` catalog."
    ),
    servers((url = ".", description = "Where this document is, also behind a proxy's prefix")),
    tags(
        (name = "Validation", description = "A valid event is answered with 200, and an invalid one with 422"),
        (name = "Event types"),
        (name = "Revisions", description = "The payload schemas of an event type"),
        (name = "Envelopes"),
        (name = "Change events"),
        (name = "Access"),
        (name = "Confluent: subjects"),
        (name = "Confluent: schemas"),
        (name = "Confluent: compatibility"),
        (name = "Confluent: config"),
        (name = "Confluent: server"),
        (name = "Health"),
    ),
    components(schemas(native::Problem, confluent::ErrorBody))
)]
struct Preamble;

pub(super) fn preamble() -> OpenApi {
    let mut document = Preamble::openapi();
    document.info.license = None;
    let components = document.components.get_or_insert_default();
    for (name, scheme) in [("bearer", HttpAuthScheme::Bearer), ("basic", HttpAuthScheme::Basic)] {
        components.add_security_scheme(name, SecurityScheme::Http(Http::new(scheme)));
    }
    document
}

pub(super) fn swagger_ui(mut document: OpenApi) -> SwaggerUi {
    for (path, item) in &mut document.paths.paths {
        let operations = [&mut item.get, &mut item.post, &mut item.put, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            add_shared_parts(operation, Area::of(path));
        }
    }
    allow_answer_fields(&mut document);
    // Relative, so that it works behind a proxy's prefix. The validator is on the internet.
    let config = Config::from(format!("..{DOCUMENT_PATH}")).validator_url("none");
    SwaggerUi::new("/docs").url(DOCUMENT_PATH, document).config(config)
}

/// A definition refuses unknown fields, but not the ones that answers add to it.
fn allow_answer_fields(document: &mut OpenApi) {
    let schemas = &mut document.components.get_or_insert_default().schemas;
    for (_, schema) in schemas.iter_mut().filter(|(name, _)| name.ends_with("Definition")) {
        let RefOr::T(Schema::Object(definition)) = schema else { continue };
        for field in ANSWER_FIELDS {
            let any = ObjectBuilder::new().schema_type(SchemaType::AnyValue).read_only(true);
            definition.properties.insert(field.to_owned(), any.into());
        }
    }
}

fn add_shared_parts(operation: &mut Operation, area: Area) {
    let (media_type, error_schema) = match area {
        Area::Native => (native::PROBLEM_JSON, "Problem"),
        Area::Confluent => ("application/json", "ErrorBody"),
        Area::Pages | Area::Open => return,
    };
    let content = Content::new(Some(Ref::from_schema_name(error_schema)));
    let error = ResponseBuilder::new().description("An error").content(media_type, content);
    operation.responses.responses.insert("default".to_owned(), error.build().into());

    // The empty requirement is for a server that has no key.
    let keys = ["bearer", "basic"].map(|name| SecurityRequirement::new(name, [""; 0]));
    operation.security = Some(keys.into_iter().chain([SecurityRequirement::default()]).collect());
}
