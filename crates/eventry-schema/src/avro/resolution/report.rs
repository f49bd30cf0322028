//! The findings of one comparison, each with the path to its place in the payload.

use std::iter::successors;

use crate::{
    Finding, FindingRule,
    wording::{brief, cut},
};

const MAX_FINDINGS: usize = 100;
const MAX_PATH_CHARS: usize = 1000;
/// The step into any element of an array or any value of a map.
pub const ANY_ELEMENT: &str = "*";

/// A path into the payload, as the index of its last step in the report. The root is `None`.
pub type PathId = Option<usize>;

#[derive(Default)]
pub struct FindingReport<'a> {
    steps: Vec<(PathId, &'a str)>,
    pub findings: Vec<Finding>,
}

impl<'a> FindingReport<'a> {
    pub fn is_full(&self) -> bool {
        self.findings.len() >= MAX_FINDINGS
    }

    pub fn child_path(&mut self, path: PathId, step: &'a str) -> PathId {
        self.steps.push((path, step));
        Some(self.steps.len() - 1)
    }

    /// Adds a finding. `change` is the rest of a sentence that starts by naming the field.
    pub fn add(&mut self, rule: FindingRule, path: PathId, change: &str) {
        if self.is_full() {
            return;
        }
        let upwards = successors(path, |index| self.steps[*index].0);
        let steps = Vec::from_iter(upwards.map(|index| self.steps[index].1));
        let owner = match steps.iter().find(|step| **step != ANY_ELEMENT) {
            Some(field) => format!("the field `{}`", brief(field)),
            None => "the schema".to_owned(),
        };
        let part = if steps.first() == Some(&ANY_ELEMENT) { "each element of " } else { "" };
        let pointer: String = steps.iter().rev().flat_map(|step| ["/", step]).collect();
        let message = format!("{part}{owner} {change}");
        self.findings.push(Finding::new(rule, cut(&pointer, MAX_PATH_CHARS), message));
    }
}
