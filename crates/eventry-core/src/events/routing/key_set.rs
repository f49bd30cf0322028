//! Whether one type's bindings can match another's routing keys, over whole ranges of versions.

use super::{
    Routing,
    key_pattern::{KeyPattern, Word},
};
use crate::{
    events::{EventVersion, VersionRange},
    version_suffix,
};

/// The routing keys of some versions of a type. Each version after the first adds a last word.
pub struct KeySet {
    first_version: KeyPattern,
    versions: VersionRange,
}

impl KeySet {
    pub fn new(routing: &Routing, type_name: &str, versions: VersionRange) -> Self {
        Self { first_version: KeyPattern::new(routing, type_name, EventVersion::FIRST), versions }
    }

    /// Whether a binding for one of these versions can match one of the other keys.
    pub fn can_catch(&self, other: &Self) -> bool {
        let (binding, key) = (&self.first_version.0, &other.first_version.0);
        let matches =
            |bound: &Word, word: &Word| bound.bound().is_none_or(|text| word.can_be(text));
        if !binding.iter().zip(key).all(|(bound, word)| matches(bound, word)) {
            return false;
        }
        let shared = binding.len().min(key.len());
        match (&binding[shared..], &key[shared..]) {
            ([], []) => {
                self.versions.min <= other.versions.max && other.versions.min <= self.versions.max
            }
            ([bound], []) => {
                let suffix = other.suffix_like(bound);
                self.has_first() && suffix.is_some_and(|suffix| matches(bound, &suffix))
            }
            ([], [word]) => {
                other.has_first() && self.suffix_like(word).is_some_and(|own| matches(&own, word))
            }
            _ => false,
        }
    }

    fn has_first(&self) -> bool {
        self.versions.contains(EventVersion::FIRST)
    }

    /// Of the last words that the later versions add, the one that is nearest to `word`.
    fn suffix_like(&self, word: &Word) -> Option<Word> {
        let (min, max) = (self.versions.min.max(EventVersion(2)), self.versions.max);
        let number = word.bound().and_then(version_suffix::number_in);
        let nearest = number.map_or(min, EventVersion);
        (min <= max).then(|| Word::Fixed(format!("v{}", nearest.clamp(min, max))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_judged_as_its_versions_are_one_by_one() {
        let words = ["a", "v2", "v3", "v02", "*", "{x}", "v{x}", "w{x}"];
        let pairs = words.iter().flat_map(|head| words.map(|last| format!("{head}.{last}")));
        let ranges = [(1, 1), (1, 3), (2, 2), (3, 4)]
            .map(|(min, max)| VersionRange { min: EventVersion(min), max: EventVersion(max) });
        let mut cases = Vec::new();
        for key in words.map(String::from).into_iter().chain(pairs) {
            let routing = serde_json::json!({"exchange": "x", "routingKey": key});
            let routing: Routing = serde_json::from_value(routing).unwrap();
            for range in ranges {
                let each = Vec::from_iter(range.iter().map(|n| KeyPattern::new(&routing, "t", n)));
                cases.push((format!("{key} {range}"), KeySet::new(&routing, "t", range), each));
            }
        }
        let catches = |binding: &KeyPattern, key: &KeyPattern| {
            let mut words = binding.0.iter().zip(&key.0);
            binding.0.len() == key.0.len()
                && words.all(|(bound, word)| bound.bound().is_none_or(|text| word.can_be(text)))
        };
        for (name, own, bindings) in &cases {
            for (other_name, other, keys) in &cases {
                let expected = bindings.iter().any(|own| keys.iter().any(|key| catches(own, key)));
                assert_eq!(own.can_catch(other), expected, "{name} and {other_name}");
            }
        }
    }
}
