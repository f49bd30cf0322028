//! What is wrong with the files of a folder.

use std::fmt;

use eventry_core::decide::{Obstacle, Plan};

/// What is wrong with one file.
#[derive(Clone, Debug, serde::Serialize, thiserror::Error)]
#[error("{file}{}: {message}", line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct FileFault {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

/// The faults of a whole folder, so that one run shows them all.
#[derive(Debug, thiserror::Error)]
pub struct FileFaults(pub Vec<FileFault>);

impl fmt::Display for FileFaults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.len() {
            1 => f.write_str("the folder has 1 problem"),
            count => write!(f, "the folder has {count} problems"),
        }
    }
}

impl From<&Plan> for FileFaults {
    fn from(plan: &Plan) -> Self {
        let fault = |Obstacle { item, path, message, .. }: &Obstacle| {
            let path = path.iter().find(|path| !path.is_empty()).map(|path| format!("{path}: "));
            let message = format!("{}{message}", path.unwrap_or_default());
            FileFault { file: item.to_string(), line: None, message }
        };
        Self(plan.problems.iter().map(fault).collect())
    }
}
