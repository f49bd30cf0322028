//! Schemas that come from another registry. Messages carry their ids, so they are stored even if
//! they cannot be analysed, and with the text that they had there.

use std::{borrow::Cow, sync::Arc};

use eventry_schema::Source;

use super::{
    Candidate, Checks, Registry, RegistryError, Subject, Submission, records::TextDigest,
    rendering::Rendering,
};
use crate::{Catch, DecisionResult};

impl Registry {
    pub(super) fn imported_candidate(
        &self,
        subject: &Subject,
        submission: &Submission,
        checks: &mut Checks,
    ) -> DecisionResult<Candidate, RegistryError> {
        self.candidate_rendered_by(subject, submission, false, |submitted| {
            let render = || {
                eventry_schema::render_imported(submitted).map(|text| with_text(submitted, &text))
            };
            Ok(checks.memoize(submitted.fingerprint(), render)??)
        })
    }

    /// The usual rendering, unless the subject holds the very text that was sent. An imported text
    /// may render to another, or not at all.
    pub(super) fn render_unless_held(
        &self,
        subject: &Subject,
        submitted: &Arc<Source>,
        normalize: bool,
        checks: &mut Checks,
    ) -> DecisionResult<Rendering, RegistryError> {
        let (format, rendered) = (submitted.format(), checks.render(submitted, normalize).catch()?);
        let text = match &rendered {
            Ok(rendering) if rendering.source.text() != submitted.text() => {
                Cow::from(&**submitted.text())
            }
            Err(RegistryError::InvalidSchema(_)) => {
                eventry_schema::without_layout(format, submitted.text())
            }
            _ => return Ok(rendered?),
        };
        let mut held = self.versions(subject).map(|version| &version.schema.content);
        if !held.any(|content| content.format == format && *content.text == *text) {
            return Ok(rendered?);
        }
        let kept = with_text(submitted, &text);
        if normalize && rendered.is_ok() && checks.fault(&kept.source)?.is_none() {
            return Ok(rendered?);
        }
        Ok(kept)
    }
}

fn with_text(submitted: &Source, text: &str) -> Rendering {
    let source = Source::new(submitted.format(), text, submitted.imports().to_vec());
    Rendering { source: Arc::new(source), digest: TextDigest::of(text) }
}
