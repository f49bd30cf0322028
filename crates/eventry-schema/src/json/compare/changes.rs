use crate::{Finding, FindingRule};

pub const MAX_FINDINGS: usize = 100;

/// How the declared fields at a place and below it differ, with paths that start there.
#[derive(Clone, Default)]
pub struct Changes {
    pub findings: Vec<Finding>,
    /// Whether the new schema declares a field that the old one does not.
    pub grew: bool,
}

impl Changes {
    pub fn report(&mut self, rule: FindingRule, path: &str, message: String, waivable: bool) {
        let path = path.to_owned();
        self.push(Finding { rule, path, message, example: None, against: 0, waivable });
    }

    fn push(&mut self, finding: Finding) {
        let same = |it: &&mut Finding| it.rule == finding.rule && it.path == finding.path;
        if let Some(known) = self.findings.iter_mut().find(same) {
            known.waivable &= finding.waivable;
        } else if self.findings.len() < MAX_FINDINGS {
            self.findings.push(finding);
        } else if !finding.waivable {
            // Cutting the list must not leave only findings that can be waived.
            self.findings[MAX_FINDINGS - 1] = finding;
        }
    }

    /// Adds the changes of the place that `path` leads to.
    pub fn absorb(&mut self, path: &str, below: Self) {
        self.grew |= below.grew;
        for finding in below.findings {
            self.push(Finding { path: format!("{path}{}", finding.path), ..finding });
        }
    }
}
