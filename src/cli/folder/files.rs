//! The only way to the disk, so that nothing outside a folder is read.

use std::{
    collections::HashSet,
    fmt::Display,
    fs,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, ensure};
use eventry_schema::{Format, bom};

use super::fault::FileFault;

/// Access to the files below one root. Its methods take paths that are relative to that root.
pub struct Files {
    root: PathBuf,
    /// The root with its links resolved, if reading must stay inside it.
    canonical_root: Option<PathBuf>,
    max_bytes: usize,
    ignored: HashSet<PathBuf>,
}

impl Files {
    pub fn inside(root: &Path, max_bytes: usize) -> anyhow::Result<Self> {
        let canonical_root = root.canonicalize().with_context(|| root.display().to_string())?;
        Ok(Self {
            root: root.to_owned(),
            canonical_root: Some(canonical_root),
            max_bytes,
            ignored: HashSet::new(),
        })
    }

    pub fn anywhere(max_bytes: usize) -> Self {
        Self { root: PathBuf::new(), canonical_root: None, max_bytes, ignored: HashSet::new() }
    }

    /// Leaves these out of all lists, as if they were hidden.
    pub fn ignore(&mut self, paths: Vec<PathBuf>) {
        self.ignored.extend(paths);
    }

    /// The path as the user would open it.
    pub fn shown(&self, path: &Path) -> String {
        self.root.join(path).display().to_string()
    }

    pub fn fault(&self, path: &Path, line: Option<usize>, what: impl Display) -> FileFault {
        FileFault { file: self.shown(path), line, message: what.to_string() }
    }

    /// Whether a normalized path leads out by its spelling alone.
    pub fn is_outside(&self, path: &Path) -> bool {
        self.canonical_root.is_some()
            && !path.components().all(|part| matches!(part, Component::Normal(_)))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        !self.is_outside(path) && self.root.join(path).is_file()
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.root.join(path).is_dir()
    }

    pub fn is_link(&self, path: &Path) -> bool {
        path.file_name().is_some() && self.root.join(path).is_symlink()
    }

    /// Whether there is anything at a normalized path below the root.
    pub fn has(&self, path: &Path) -> bool {
        let is_below = path.file_name().is_some() && !self.is_outside(path);
        is_below && self.root.join(path).symlink_metadata().is_ok()
    }

    /// The path to the same file that goes through no link.
    pub fn without_links(&self, path: &Path) -> Option<PathBuf> {
        Some(self.real(path).ok()?.strip_prefix(self.canonical_root.as_ref()?).ok()?.to_owned())
    }

    /// What a directory holds, sorted and without hidden files.
    pub fn list(&self, directory: &Path) -> anyhow::Result<Vec<PathBuf>> {
        let list = || -> anyhow::Result<Vec<PathBuf>> {
            let entries = fs::read_dir(self.real(&directory.join("."))?)?;
            entries.map(|entry| Ok(directory.join(entry?.file_name()))).collect()
        };
        let mut paths = list().with_context(|| self.shown(directory))?;
        paths.retain(|path| !file_name(path).starts_with('.') && !self.ignored.contains(path));
        paths.sort();
        Ok(paths)
    }

    /// Reads a file's text, without a byte order mark, and with line feeds if it has only carriage
    /// returns.
    pub fn text(&self, file: &Path) -> anyhow::Result<String> {
        let bytes = self.bytes(file).with_context(|| self.shown(file))?;
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let units: Vec<_> = bytes[2..].as_chunks().0.iter().map(|pair| unit(*pair)).collect();
            String::from_utf16(&units).map_err(|error| self.fault(file, None, error))
        };
        let text = match &bytes[..] {
            [0xff, 0xfe, ..] => utf16(u16::from_le_bytes),
            [0xfe, 0xff, ..] => utf16(u16::from_be_bytes),
            utf8 => {
                let rest = bom::strip_bytes(utf8);
                str::from_utf8(rest).map(str::to_owned).map_err(|error| {
                    let line = rest[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
                    self.fault(file, Some(line), "this is not UTF-8: save the file as UTF-8")
                })
            }
        };
        // Protobuf's parser would take all that follows a `//` for one comment.
        Ok(text.map(|text| if text.contains('\n') { text } else { text.replace('\r', "\n") })?)
    }

    fn bytes(&self, file: &Path) -> anyhow::Result<Vec<u8>> {
        let (real, limit) = (self.real(file)?, self.max_bytes);
        let metadata = fs::metadata(&real)?;
        ensure!(metadata.is_file(), "it is not a file");
        ensure!(metadata.len() <= limit as u64, "it is over {limit} bytes (--max-schema-bytes)");
        Ok(fs::read(real)?)
    }

    pub fn real(&self, path: &Path) -> anyhow::Result<PathBuf> {
        let real = self.root.join(path).canonicalize()?;
        let is_inside = self
            .canonical_root
            .as_ref()
            .is_none_or(|canonical_root| real.starts_with(canonical_root));
        ensure!(is_inside, "it is a link that leads outside the folder");
        Ok(real)
    }
}

/// Removes `.` from a path, and `..` except at its start. As in a URI, links are not followed.
pub fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// A path with `/` as its separator on every system.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub fn is_yaml(file: &Path) -> bool {
    has_extension(file, "yaml") || has_extension(file, "yml")
}

pub fn is_json(file: &Path) -> bool {
    schema_format(file) == Some(Format::Json)
}

pub fn extension_of(format: Format) -> &'static str {
    match format {
        Format::Avro => "avsc",
        Format::Json => "json",
        Format::Protobuf => "proto",
        Format::Unknown(name) => name,
    }
}

pub fn schema_format(file: &Path) -> Option<Format> {
    Format::ALL.into_iter().find(|format| has_extension(file, extension_of(*format)))
}
