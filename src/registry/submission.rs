use std::sync::Arc;

use super::{
    Checks, Content, Guid, Reference, Registry, RegistryError, Scope, StoredSchema, Subject,
    VersionSelector, Visibility,
};
use crate::schema::{Format, Source};

/// Resolving references recurses, so their chains are bounded.
const MAX_REFERENCE_DEPTH: usize = 100;

/// A schema as a caller sent it.
#[derive(Clone, Debug)]
pub struct Submission {
    pub format: Format,
    pub text: Arc<str>,
    pub references: Vec<SubmittedReference>,
    /// The caller asks for normalization. Config can switch it on too.
    pub normalize: bool,
}

impl Submission {
    /// A schema with no references, to be stored as it is written.
    pub fn plain(format: Format, text: impl Into<Arc<str>>) -> Self {
        Self { format, text: text.into(), references: Vec::new(), normalize: false }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct SubmittedReference {
    pub name: String,
    pub subject: String,
    pub version: VersionSelector,
}

/// A submission as it would be stored: rendered, with its references resolved.
#[derive(Debug)]
pub struct Candidate {
    pub content: Content,
    pub guid: Guid,
    pub source: Arc<Source>,
}

impl Candidate {
    /// Confluent's looser match within a subject, for clients that leave the references out.
    pub(super) fn matches(&self, stored: &StoredSchema) -> bool {
        let (ours, theirs) = (&self.content, &stored.content);
        ours.format == theirs.format
            && ours.text == theirs.text
            && (ours.references.is_empty() || ours.references == theirs.references)
    }
}

impl Registry {
    pub fn candidate(
        &self,
        subject: &Subject,
        submission: &Submission,
        checks: &mut Checks,
    ) -> Result<Candidate, RegistryError> {
        if submission.is_blank() {
            return Err(RegistryError::invalid_schema("the schema is empty"));
        }
        self.candidate_as(submission, self.normalizes(subject, submission), checks)
    }

    pub(super) fn normalizes(&self, subject: &Subject, submission: &Submission) -> bool {
        submission.normalize
            || self.effective_config(&Scope::Subject(subject.clone())).normalize == Some(true)
    }

    pub(super) fn candidate_as(
        &self,
        submission: &Submission,
        normalize: bool,
        checks: &mut Checks,
    ) -> Result<Candidate, RegistryError> {
        let text = checks.render(submission.format, &submission.text, normalize)?;
        let references = submission.references.iter().map(|reference| self.pin(reference));
        let mut references = references.collect::<Result<Vec<_>, _>>()?;
        if normalize {
            references.sort_by(|a, b| (&a.subject, a.version).cmp(&(&b.subject, b.version)));
            references.dedup();
        }
        let content = Content { format: submission.format, text, references };
        let source = self.resolve(&content);
        if source.depth() > MAX_REFERENCE_DEPTH {
            return Err(RegistryError::invalid_schema(format!(
                "its references form a chain longer than the limit of {MAX_REFERENCE_DEPTH}"
            )));
        }
        Ok(Candidate { guid: content.guid(), content, source })
    }

    /// Binds a reference to a version number, so that `latest` does not move later.
    fn pin(&self, reference: &SubmittedReference) -> Result<Reference, RegistryError> {
        let SubmittedReference { name, subject, version } = reference;
        let fault =
            |what: &str| RegistryError::invalid_schema(format!("reference {name:?} {what}"));
        if name.contains(char::is_control) {
            return Err(fault("has a control character in its name"));
        }
        let target = self.select(subject, *version, Visibility::All).map_err(|_| {
            fault(&format!("points at version {version} of '{subject}', which does not exist"))
        })?;
        Ok(Reference {
            name: name.clone(),
            subject: target.subject.clone(),
            version: target.number,
        })
    }
}
