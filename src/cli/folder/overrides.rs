//! `overrides.yaml`: what paths and relative references cannot say.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use eventry_core::decide::BundledReference;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    files::{Files, normalized, with_slashes},
    yaml,
};

/// The overrides, by the path of a file or a directory. Reading a folder removes each part as it
/// uses it, so whatever is left at the end had no effect.
#[derive(Default, Serialize, Deserialize)]
pub struct Overrides(pub BTreeMap<String, Override>);

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// Replaces the name that the path gives.
    pub name: Option<String>,
    /// Replaces all the references that the schema's text gives.
    pub references: Option<Vec<BundledReference>>,
    /// Leaves the file out of the catalog, unless a schema refers to it.
    pub ignore: Option<bool>,
}

impl Overrides {
    pub fn read(files: &Files, file: &Path) -> anyhow::Result<Self> {
        let written: Self = yaml::read(files, file, &files.text(file)?)?.unwrap_or_default();
        let mut overrides = Self::default();
        for (key, entry) in written.0 {
            let path = normalized(Path::new(&key));
            let fault = |what| files.fault(file, None, format!("{key} {what}"));
            ensure!(files.has(&path), fault("is not in the folder"));
            ensure!(
                overrides.0.insert(with_slashes(&path), entry).is_none(),
                fault("is there twice")
            );
        }
        Ok(overrides)
    }

    pub fn take_name(&mut self, path: &Path) -> Option<String> {
        self.0.get_mut(&with_slashes(path))?.name.take()
    }

    pub fn take_references(&mut self, file: &Path) -> Option<Vec<BundledReference>> {
        self.0.get_mut(&with_slashes(file))?.references.take()
    }

    pub fn paths_where(&self, is_wanted: impl Fn(&Override) -> bool) -> Vec<PathBuf> {
        self.0.iter().filter(|(_, entry)| is_wanted(entry)).map(|(path, _)| path.into()).collect()
    }

    /// The subjects of the references that follow a file, if the folder has one.
    pub fn followed_subjects(&self) -> impl Iterator<Item = &str> {
        let references = self.0.values().flat_map(|entry| entry.references.iter().flatten());
        references
            .filter(|reference| reference.version.is_none())
            .map(|unpinned| &*unpinned.subject)
    }
}
