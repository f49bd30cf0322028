//! The findings of one comparison, each with the path to its place in the payload.

use std::iter::successors;

use crate::{
    Finding, FindingRule,
    wording::{brief, cut},
};

const MAX_FINDINGS: usize = 100;
const MAX_PATH_CHARS: usize = 1000;
/// The step into any element of an array or any value of a map.
pub const ANY: &str = "*";

/// A place in the payload: the index of the last step to it, or none for the root.
pub type Place = Option<usize>;

#[derive(Default)]
pub struct Report<'a> {
    steps: Vec<(Place, &'a str)>,
    pub findings: Vec<Finding>,
}

impl<'a> Report<'a> {
    pub fn is_full(&self) -> bool {
        self.findings.len() >= MAX_FINDINGS
    }

    pub fn below(&mut self, place: Place, step: &'a str) -> Place {
        self.steps.push((place, step));
        Some(self.steps.len() - 1)
    }

    /// `change` is the rest of a sentence that starts by naming the place.
    pub fn add(&mut self, rule: FindingRule, place: Place, change: &str) {
        if self.is_full() {
            return;
        }
        let upwards = successors(place, |index| self.steps[*index].0);
        let steps = Vec::from_iter(upwards.map(|index| self.steps[index].1));
        let owner = match steps.iter().find(|step| **step != ANY) {
            Some(field) => format!("the field `{}`", brief(field)),
            None => "the schema".to_owned(),
        };
        let part = if steps.first() == Some(&ANY) { "each element of " } else { "" };
        let path: String = steps.iter().rev().flat_map(|step| ["/", step]).collect();
        let message = format!("{part}{owner} {change}");
        self.findings.push(Finding::new(rule, cut(&path, MAX_PATH_CHARS), message));
    }
}
