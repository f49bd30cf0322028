//! Which draft a schema is written in.

use jsonschema::Draft;
use serde_json::Value;

pub const DEFAULT: Draft = Draft::Draft7;

/// Each draft, with its name and the address of its meta-schema.
const DRAFTS: [(Draft, &str, &str); 5] = [
    (Draft::Draft4, "4", "http://json-schema.org/draft-04/schema"),
    (Draft::Draft6, "6", "http://json-schema.org/draft-06/schema"),
    (Draft::Draft7, "7", "http://json-schema.org/draft-07/schema"),
    (Draft::Draft201909, "2019-09", "https://json-schema.org/draft/2019-09/schema"),
    (Draft::Draft202012, "2020-12", "https://json-schema.org/draft/2020-12/schema"),
];

/// The draft that `$schema` names, if it names one.
pub fn declared(schema: &Value) -> Option<Draft> {
    match schema.get("$schema")?.as_str()? {
        uri if bare(uri) == Some("json-schema.org/schema") => Some(Draft::Draft4),
        uri => meta_schema(uri).map(|(draft, _)| draft),
    }
}

/// The draft whose meta-schema an address means, by `http` or `https`, and its official address.
pub fn meta_schema(uri: &str) -> Option<(Draft, &'static str)> {
    let (draft, _, official) = DRAFTS.iter().find(|(.., official)| bare(official) == bare(uri))?;
    Some((*draft, official))
}

fn bare(uri: &str) -> Option<&str> {
    let rest = uri.strip_prefix("http://").or_else(|| uri.strip_prefix("https://"))?;
    Some(rest.strip_suffix('#').unwrap_or(rest))
}

pub fn name(draft: Draft) -> &'static str {
    DRAFTS.iter().find(|(known, ..)| *known == draft).expect("a declared draft").1
}

pub fn id_keyword(draft: Draft) -> &'static str {
    if draft == Draft::Draft4 { "id" } else { "$id" }
}
