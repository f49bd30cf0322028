//! The tags and properties that a data contract adds to a schema.

use std::collections::{BTreeMap, BTreeSet};

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnNull, serde_as};

use super::VersionNumber;

/// The property that says which version of its subject a schema is.
const VERSION_PROPERTY: &str = "confluent:version";

#[serde_as]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Metadata {
    /// The tags of each field, by its path.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    tags: BTreeMap<String, BTreeSet<String>>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
    /// The names of the properties whose values are sensitive.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    sensitive: BTreeSet<String>,
}

impl Metadata {
    /// Merges layers of metadata, in which the later ones win.
    pub(super) fn layered(layers: [Option<&Self>; 3]) -> Option<Self> {
        layers.into_iter().flatten().cloned().reduce(|mut merged, later| {
            merged.tags.extend(later.tags);
            merged.properties.extend(later.properties);
            merged.sensitive.extend(later.sensitive);
            merged
        })
    }

    pub(super) fn is_numbered(&self) -> bool {
        self.properties.contains_key(VERSION_PROPERTY)
    }

    pub(super) fn set_number(&mut self, number: VersionNumber) {
        self.properties.insert(VERSION_PROPERTY.to_owned(), number.to_string());
    }

    /// Equality, except that a version's number need not be spelled out on both sides.
    pub(super) fn matches(
        requested: Option<&Self>,
        stored: Option<&Self>,
        number: VersionNumber,
    ) -> bool {
        let numbering =
            |metadata: Option<&Self>| metadata?.properties.get(VERSION_PROPERTY).cloned();
        let unnumbered = |metadata: Option<&Self>| {
            let mut rest = metadata.cloned().unwrap_or_default();
            rest.properties.remove(VERSION_PROPERTY);
            rest
        };
        match (numbering(requested), numbering(stored)) {
            (None, Some(_)) => unnumbered(requested) == unnumbered(stored),
            (Some(wanted), None) => {
                wanted == number.to_string() && unnumbered(requested) == unnumbered(stored)
            }
            _ => requested == stored,
        }
    }

    pub(super) fn hash_into(&self, hasher: &mut Md5) {
        hasher.update([1]);
        let tags = self.tags.iter().flat_map(|(path, tags)| [path].into_iter().chain(tags));
        let properties = self.properties.iter().flat_map(|(key, value)| [key, value]);
        tags.chain(properties).chain(&self.sensitive).for_each(|text| hasher.update(text));
    }
}
