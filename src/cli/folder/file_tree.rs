//! Finding every file of a folder, so that none is passed over.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use anyhow::ensure;

use super::{
    fault::FileFault,
    files::{Files, file_name, parent},
    layout::area,
};

/// Links within linked directories would otherwise multiply a few files into millions.
const MAX_LINK_VISITS: usize = 8;

#[derive(Default)]
pub struct FileTree {
    /// Every entry that is not a directory, broken links included.
    pub files: BTreeSet<PathBuf>,
    /// The directories that could not be looked into.
    pub faults: Vec<FileFault>,
    link_visits: HashMap<PathBuf, usize>,
}

impl FileTree {
    pub fn scan(files: &Files) -> Self {
        let (mut tree, mut unvisited) = (Self::default(), vec![PathBuf::new()]);
        while let Some(directory) = unvisited.pop() {
            match tree.enter(files, &directory) {
                Ok(entries) => {
                    let (directories, others): (Vec<_>, Vec<_>) =
                        entries.into_iter().partition(|entry| files.is_dir(entry));
                    unvisited.extend(directories.into_iter().rev());
                    tree.files.extend(others);
                }
                Err(error) => tree.faults.push(files.fault(&directory, None, error.root_cause())),
            }
        }
        tree
    }

    /// The files at any depth below a directory.
    pub fn below<'a>(&'a self, directory: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.files.range(directory.to_owned()..).take_while(move |file| file.starts_with(directory))
    }

    fn enter(&mut self, files: &Files, directory: &Path) -> anyhow::Result<Vec<PathBuf>> {
        if files.is_link(directory) {
            let (target, holder) = (files.real(directory)?, files.real(parent(directory))?);
            // Outside the layout a path means nothing, and the target is met in its own place.
            if area(directory).is_none() {
                return Ok(Vec::new());
            }
            let visits = self.link_visits.entry(holder.join(file_name(directory))).or_default();
            *visits += 1;
            ensure!(!holder.starts_with(target), "it is a link to a directory that holds it");
            ensure!(*visits <= MAX_LINK_VISITS, "it is a link that too many other links lead to");
        }
        files.list(directory)
    }
}
