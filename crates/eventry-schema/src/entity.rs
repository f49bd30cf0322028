//! The records and fields of a schema, by the paths that Confluent's API gives them for tagging.

use indexmap::IndexSet;
use serde::Deserialize;

use super::{InvalidSchema, wording::brief};

/// A name is written once but is part of every path inside it, so paths must be short.
const MAX_PATH_BYTES: usize = 2048;

/// A record or a field of a schema, named by its path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = SchemaEntity))]
pub struct Entity {
    #[serde(rename = "entityPath")]
    #[cfg_attr(feature = "openapi", schema(example = "shop.Customer.email"))]
    path: String,
    #[serde(rename = "entityType")]
    #[cfg_attr(feature = "openapi", schema(inline))]
    kind: EntityType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
enum EntityType {
    #[serde(rename = "sr_record")]
    Record,
    #[serde(rename = "sr_field")]
    Field,
}

pub type Tags = IndexSet<String>;

/// A callback that is given an entity's paths, the usual one first, and its tags. It returns the
/// new tags if it changes them.
pub type Visitor<'a> = dyn FnMut(&[Entity], Tags) -> Option<Tags> + 'a;

impl Entity {
    pub(super) fn record(path: &str) -> Self {
        Self { path: path.to_owned(), kind: EntityType::Record }
    }

    pub(super) fn field(path: &str) -> Self {
        Self { path: path.to_owned(), kind: EntityType::Field }
    }

    pub(super) fn without_leading_dot(&self) -> Self {
        Self { path: self.path.strip_prefix('.').unwrap_or(&self.path).to_owned(), ..*self }
    }

    /// Confluent's error message for a path that the schema does not have.
    pub fn not_found(&self) -> String {
        format!("No matching path '{}' found in the schema", brief(&self.path))
    }
}

/// The path of `name` inside `scope`, which is empty at the top.
pub(super) fn join(scope: &str, name: &str) -> Result<String, InvalidSchema> {
    let path = if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") };
    if path.len() > MAX_PATH_BYTES {
        return Err(InvalidSchema(format!(
            "the path `{}` is over {MAX_PATH_BYTES} bytes, the limit where tags are edited",
            brief(path)
        )));
    }
    Ok(path)
}
