//! Which branches of a union a value can pass, found without going through all of them.

use indexmap::IndexMap;
use serde_json::Value;

use super::Discriminant;
use crate::json::graph::{Types, ValueIndex};

/// How many keys are tried as a union's tag.
const MAX_TAGS: usize = 8;

/// The branches of a union, indexed by their tag.
pub struct UnionIndex<'g> {
    pub discriminants: Vec<Discriminant<'g>>,
    /// The key whose listed values tell the most branches apart.
    pub tag: Option<&'g str>,
    by_tag: ValueIndex,
    untagged: Vec<usize>,
}

impl<'g> UnionIndex<'g> {
    pub fn new(discriminants: Vec<Discriminant<'g>>) -> Self {
        let mut uses = IndexMap::<&str, usize>::new();
        for (key, _) in discriminants.iter().flat_map(|discriminant| &discriminant.tags) {
            *uses.entry(key).or_default() += 1;
        }
        uses.sort_by(|_, a, _, b| b.cmp(a));
        let index = |key: &str| -> ValueIndex {
            let tagged =
                discriminants.iter().map(|discriminant| discriminant.tag(key).unwrap_or_default());
            tagged
                .zip(0..)
                .flat_map(|(values, at)| values.iter().map(move |value| (value, at)))
                .collect()
        };
        let indexes = uses.keys().take(MAX_TAGS).rev().map(|key| (*key, index(key)));
        let (tag, by_tag) = indexes.max_by_key(|(_, index)| index.distinct_values()).unzip();
        let is_untagged = |at: &usize| tag.and_then(|tag| discriminants[*at].tag(tag)).is_none();
        let untagged = (0..discriminants.len()).filter(is_untagged).collect();
        Self { discriminants, tag, by_tag: by_tag.unwrap_or_default(), untagged }
    }

    /// The indexes, in order, of the branches that allow this type and, if `tags` are given, one of
    /// them.
    pub fn branches(
        &self,
        kind: Types,
        tags: Option<&[Value]>,
    ) -> impl Iterator<Item = usize> + use<'_, 'g> {
        let mut listed = Vec::new();
        if let Some(tags) = tags {
            listed.extend(tags.iter().flat_map(|tag| self.by_tag.near(&tag)).chain(&self.untagged));
            listed.sort_unstable();
            listed.dedup();
        }
        let unlisted = if tags.is_none() { 0..self.discriminants.len() } else { 0..0 };
        listed
            .into_iter()
            .chain(unlisted)
            .filter(move |at| self.discriminants[*at].types.includes(kind))
    }

    /// The branches that the tag of another schema's branch does not rule out.
    pub fn like(&self, other: &Discriminant<'_>) -> impl Iterator<Item = usize> + use<'_, 'g> {
        self.branches(Types::NONE, self.tag.and_then(|tag| other.tag(tag)))
    }
}
