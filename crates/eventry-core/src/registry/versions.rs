use std::sync::Arc;

use imbl::OrdMap;

use super::{Version, VersionNumber};

/// One subject's versions. The highest stands apart: every validation asks for it, and most
/// subjects have no other, which spares them the room that a map takes.
#[derive(Clone, Default)]
pub(super) struct Versions {
    earlier: OrdMap<VersionNumber, Arc<Version>>,
    highest: Option<Arc<Version>>,
}

impl Versions {
    pub fn is_empty(&self) -> bool {
        self.highest.is_none()
    }

    /// All versions, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Arc<Version>> {
        self.earlier.values().chain(&self.highest)
    }

    pub fn get(&self, number: VersionNumber) -> Option<&Arc<Version>> {
        self.highest
            .as_ref()
            .filter(|highest| highest.number == number)
            .or_else(|| self.earlier.get(&number))
    }

    /// The highest live version.
    pub fn latest(&self) -> Option<&Arc<Version>> {
        let is_live = |version: &&Arc<Version>| !version.deleted;
        self.highest.as_ref().filter(is_live).or_else(|| self.earlier.values().rfind(is_live))
    }

    /// Adds a version, in place of any that has the same number.
    pub fn insert(&mut self, version: Arc<Version>) {
        let number = version.number;
        let lower = match &self.highest {
            Some(highest) if highest.number > number => Some(version),
            _ => self.highest.replace(version).filter(|former| former.number < number),
        };
        self.earlier.extend(lower.map(|lower| (lower.number, lower)));
    }

    pub fn remove(&mut self, number: VersionNumber) -> Option<Arc<Version>> {
        let Some(removed) = self.highest.take_if(|highest| highest.number == number) else {
            return self.earlier.remove(&number);
        };
        let next = self.earlier.get_max().map(|(next, _)| *next);
        self.highest = next.and_then(|next| self.earlier.remove(&next));
        Some(removed)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use eventry_schema::Format;
    use proptest::{prelude::*, test_runner::RngSeed};
    use uuid::Uuid;

    use super::*;
    use crate::registry::{Content, Guid, Stamp, StoredSchema};

    fn version(number: VersionNumber, deleted: bool) -> Arc<Version> {
        let (text, references, metadata, rule_set) = Default::default();
        let content = Content { format: Format::ALL[0], text, references, metadata, rule_set };
        let guid = Guid(Uuid::nil());
        let schema = Arc::new(StoredSchema::new(Default::default(), guid, guid, content));
        let (subject, at, by, revision) = Default::default();
        Arc::new(Version {
            subject,
            number,
            schema,
            deleted,
            written: Stamp { at, by },
            revision,
            origin: eventry_schema::Origin::Registered,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_behaves_as_a_map(steps in prop::collection::vec((1..6, any::<Option<bool>>()), 0..30)) {
            let (mut versions, mut map) = (Versions::default(), BTreeMap::new());
            let brief = |version: &Arc<Version>| (version.number, version.deleted);
            for (number, deleted) in steps {
                let number = VersionNumber(number);
                match deleted {
                    Some(deleted) => {
                        versions.insert(version(number, deleted));
                        map.insert(number, deleted);
                    }
                    None => {
                        let removed = versions.remove(number).as_ref().map(brief);
                        prop_assert_eq!(removed, map.remove_entry(&number));
                    }
                }
                let all = Vec::from_iter(map.clone());
                prop_assert_eq!(&Vec::from_iter(versions.iter().map(brief)), &all);
                prop_assert_eq!(versions.is_empty(), all.is_empty());
                prop_assert_eq!(versions.get(number).map(|version| version.deleted), map.get(&number).copied());
                prop_assert_eq!(versions.latest().map(brief), all.into_iter().rfind(|(_, deleted)| !deleted));
            }
        }
    }
}
