//! `overrides.yaml`: what paths and relative references cannot say.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    files::{Files, is_yaml, stem, with_slashes},
    yaml,
};
use crate::catalog::BundledReference;

pub const FILE: &str = "overrides.yaml";

/// By the path of a file, or of an event type's directory.
#[derive(Default, Serialize, Deserialize)]
pub struct Overrides(pub BTreeMap<String, Override>);

#[skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// In place of the name that the path gives.
    pub name: Option<String>,
    /// In place of all that the text would give.
    pub references: Option<Vec<BundledReference>>,
}

impl Overrides {
    /// `top` is what the folder's root holds.
    pub fn read(files: &Files, top: &[PathBuf]) -> anyhow::Result<Self> {
        let is_ours =
            |file: &&PathBuf| is_yaml(file) && stem(file).eq_ignore_ascii_case("overrides");
        let Some(file) = top.iter().find(is_ours) else { return Ok(Self::default()) };
        let overrides: Self = yaml::read(files, file, &files.text(file)?)?.unwrap_or_default();
        let is_gone =
            |path: &Path| files.is_outside(path) || !files.is_file(path) && !files.is_dir(path);
        match overrides.0.keys().find(|path| is_gone(Path::new(path))) {
            Some(path) => Err(files.fault(file, None, format!("{path} is not in the folder"))),
            None => Ok(overrides),
        }
    }

    /// The name of what is at a path, which spells it as `encoded`.
    pub fn name(&self, path: &Path, encoded: &str) -> String {
        let given = self.0.get(&with_slashes(path)).and_then(|it| it.name.clone());
        given.unwrap_or_else(|| percent_decode_str(encoded).decode_utf8_lossy().into_owned())
    }

    pub fn take_references(&mut self, file: &Path) -> Option<Vec<BundledReference>> {
        self.0.get_mut(&with_slashes(file))?.references.take()
    }
}
