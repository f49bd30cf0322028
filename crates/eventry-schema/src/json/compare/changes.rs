use crate::{Finding, FindingRule};

pub const MAX_FINDINGS: usize = 100;

/// How the declared fields differ at one position and below it. The paths start at that position.
#[derive(Clone, Default)]
pub struct FieldChanges {
    pub findings: Vec<Finding>,
    /// Whether the new schema declares a field that the old one does not.
    pub has_new_fields: bool,
}

impl FieldChanges {
    pub fn report(&mut self, rule: FindingRule, path: &str, message: String, waivable: bool) {
        let path = path.to_owned();
        self.push(Finding { rule, path, message, example: None, against: 0, waivable });
    }

    fn push(&mut self, finding: Finding) {
        let same = |known: &&mut Finding| known.rule == finding.rule && known.path == finding.path;
        if let Some(known) = self.findings.iter_mut().find(same) {
            known.waivable &= finding.waivable;
        } else if self.findings.len() < MAX_FINDINGS {
            self.findings.push(finding);
        } else if !finding.waivable {
            // Cutting the list must not leave only findings that can be waived.
            self.findings[MAX_FINDINGS - 1] = finding;
        }
    }

    /// Adds the changes that were found at the position to which `path` leads.
    pub fn merge(&mut self, path: &str, below: Self) {
        self.has_new_fields |= below.has_new_fields;
        for finding in below.findings {
            self.push(Finding { path: format!("{path}{}", finding.path), ..finding });
        }
    }
}
