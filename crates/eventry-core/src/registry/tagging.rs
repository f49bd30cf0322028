//! The edits that a registration makes to its schema's inline tags.

use eventry_schema::{Retagged, SchemaTags};

use super::{
    Candidate, Checks, Mode, Registry, RegistryError, Subject, Submission, SubmittedReference,
    VersionSelector,
};
use crate::DecisionResult;

#[derive(Clone, Debug)]
pub struct Tagging {
    pub add: Vec<SchemaTags>,
    pub remove: Vec<SchemaTags>,
    /// The latest version's tags carry over.
    pub propagate: bool,
    /// The size limit of a schema, which tags would otherwise pass from version to version.
    pub max_bytes: usize,
}

impl Registry {
    /// The candidate with its tags edited, and the reason if it may not become a new version.
    pub(super) fn tag(
        &self,
        subject: &Subject,
        candidate: Candidate,
        tagging: &Tagging,
        normalize: bool,
        checks: &mut Checks,
    ) -> DecisionResult<(Candidate, Option<RegistryError>), RegistryError> {
        let Tagging { add, remove, propagate, max_bytes } = tagging;
        let inherits = *propagate && self.effective_mode(subject) != Mode::Import;
        let latest = self.latest(subject).filter(|_| inherits);
        let previous = latest.map(|latest| &**self.source(&latest.schema));
        let source = &candidate.source;
        let question = (source.fingerprint(), add, previous.map(|old| old.fingerprint()), remove);
        let retagged =
            checks.memoize(question, || eventry_schema::retag(source, add, previous, remove))??;
        let Some(Retagged { text, lost }) = retagged else { return Ok((candidate, None)) };
        if text.len() > *max_bytes {
            let reason = format!("with its tags it is over the limit of {max_bytes} bytes");
            return Err(RegistryError::invalid_schema(reason).into());
        }

        let content = candidate.content;
        let references = content.references.into_iter().map(|reference| SubmittedReference {
            name: reference.name,
            subject: reference.subject,
            version: VersionSelector::Number(reference.version),
        });
        let tagged = Submission {
            references: references.collect(),
            metadata: content.metadata.map(|metadata| *metadata),
            rule_set: content.rule_set.map(|rule_set| *rule_set),
            ..Submission::plain(content.format, text)
        };
        // A renamed field would lose its tags, and with them a rule such as its encryption.
        let refusal = lost.map(|entity| {
            RegistryError::invalid_schema(format!(
                "{}, so the tags that the latest version has there cannot carry over. To drop or \
                 move them, register the schema without propagateSchemaTags",
                entity.not_found()
            ))
        });
        Ok((self.candidate(subject, &tagged, normalize, checks)?, refusal))
    }
}
