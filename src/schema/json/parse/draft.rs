//! Which draft a schema is written in, and whether it keeps to that draft's meta-schema.

use std::sync::OnceLock;

use jsonschema::{Draft, ValidationError, Validator, error::ValidationErrorKind};
use serde_json::{Value, json};

use crate::schema::{
    InvalidSchema,
    json::wording::{brief, cut},
};

pub const DEFAULT: Draft = Draft::Draft7;

struct Dialect {
    draft: Draft,
    name: &'static str,
    uri: &'static str,
    meta_schema: OnceLock<Validator>,
}

static DIALECTS: [Dialect; 5] = [
    Dialect::new(Draft::Draft4, "4", "http://json-schema.org/draft-04/schema"),
    Dialect::new(Draft::Draft6, "6", "http://json-schema.org/draft-06/schema"),
    Dialect::new(Draft::Draft7, "7", "http://json-schema.org/draft-07/schema"),
    Dialect::new(Draft::Draft201909, "2019-09", "https://json-schema.org/draft/2019-09/schema"),
    Dialect::new(Draft::Draft202012, "2020-12", "https://json-schema.org/draft/2020-12/schema"),
];

impl Dialect {
    const fn new(draft: Draft, name: &'static str, uri: &'static str) -> Self {
        Self { draft, name, uri, meta_schema: OnceLock::new() }
    }

    fn meta_schema(&self) -> &Validator {
        self.meta_schema.get_or_init(|| {
            // Generators write `$ref`s that are no strict URIs, and linking checks the patterns.
            let options = jsonschema::options().offline().should_validate_formats(false);
            let meta_schema = json!({ "$schema": self.uri, "$ref": self.uri });
            options.build(&meta_schema).expect("the meta-schemas are built in")
        })
    }
}

/// The draft that `$schema` names, if it names one.
pub fn declared(schema: &Value) -> Option<Draft> {
    fn bare(uri: &str) -> Option<&str> {
        let rest = uri.strip_prefix("http://").or_else(|| uri.strip_prefix("https://"))?;
        Some(rest.strip_suffix('#').unwrap_or(rest))
    }
    match bare(schema.get("$schema")?.as_str()?)? {
        "json-schema.org/schema" => Some(Draft::Draft4),
        named => DIALECTS.iter().find(|it| bare(it.uri) == Some(named)).map(|it| it.draft),
    }
}

/// Checks a schema against its meta-schema. `place` is how a message should refer to it.
pub fn check(draft: Draft, schema: &Value, place: &str) -> Result<(), InvalidSchema> {
    let dialect = DIALECTS.iter().find(|it| it.draft == draft).expect("a declared draft");
    if schema.is_boolean() || dialect.meta_schema().is_valid(schema) {
        return Ok(());
    }
    dialect.meta_schema().validate(schema).map_err(|error| {
        let cause = deepest(&error);
        InvalidSchema(format!(
            "`{}{}` is not valid in draft {}: {}",
            brief(place),
            cut(cause.instance_path().as_str(), 300),
            dialect.name,
            cut(&cause.masked_with(brief(cause.instance())).to_string(), 300),
        ))
    })
}

/// A meta-schema's unions hide the mistake; the branch that got furthest has it.
fn deepest<'e>(error: &'e ValidationError<'e>) -> &'e ValidationError<'e> {
    let ValidationErrorKind::AnyOf { context } = error.kind() else { return error };
    let causes = context.iter().filter_map(|branch| branch.first()).map(|cause| deepest(cause));
    causes.rev().max_by_key(|cause| cause.instance_path().as_str().len()).unwrap_or(error)
}
