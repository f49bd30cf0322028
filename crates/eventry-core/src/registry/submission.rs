//! From a schema as it was sent to the schema as it would be stored.

use std::sync::Arc;

use eventry_schema::{Format, Import, SentSchema, Source};

use super::{
    Checks, Config, Content, Context, Guid, Metadata, Reference, Registry, RegistryError, RuleSet,
    StoredSchema, Subject, VersionSelector, Visibility, rendering::Rendering,
};
use crate::DecisionResult;

/// Resolving references recurses, so their chains are bounded even for a schema that is never parsed.
const MAX_REFERENCE_DEPTH: usize = 1000;

/// A schema as a caller sent it.
#[derive(Clone, Debug)]
pub struct Submission {
    pub format: Format,
    pub text: Arc<str>,
    pub references: Vec<SubmittedReference>,
    pub metadata: Option<Metadata>,
    pub rule_set: Option<RuleSet>,
    /// The caller asks for normalization. Config can switch it on too.
    pub normalize: bool,
    /// Whether it came by a route that Confluent has too.
    pub via_confluent_api: bool,
}

impl Submission {
    /// A schema and nothing else, to be stored as it is written.
    pub fn plain(format: Format, text: impl Into<Arc<str>>) -> Self {
        let (references, metadata, rule_set) = Default::default();
        Self {
            format,
            text: text.into(),
            references,
            metadata,
            rule_set,
            normalize: false,
            via_confluent_api: false,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn normalizes(&self, config: &Config) -> bool {
        self.normalize || config.normalize == Some(true)
    }
}

#[derive(Clone, Debug)]
pub struct SubmittedReference {
    pub name: String,
    pub subject: String,
    pub version: VersionSelector,
}

/// A submission as it would be stored: rendered, with its references resolved.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub content: Content,
    pub hash: Guid,
    pub source: Arc<Source>,
    pub sent: SentSchema,
}

impl Candidate {
    /// The same schema with another contract.
    pub(super) fn with_contract(
        mut self,
        metadata: Option<Metadata>,
        rule_set: Option<RuleSet>,
    ) -> Self {
        let contract = (metadata.map(Box::new), rule_set.map(Box::new));
        if (&self.content.metadata, &self.content.rule_set) != (&contract.0, &contract.1) {
            (self.content.metadata, self.content.rule_set) = contract;
            self.hash = self.content.hash();
        }
        self
    }
}

impl Registry {
    /// A stored schema with its references resolved.
    pub fn source<'a>(&self, schema: &'a StoredSchema) -> &'a Arc<Source> {
        schema.source.get_or_init(|| {
            let Content { format, text, references, .. } = &schema.content;
            // This recurses along the references, whose chains are longer than a small stack holds.
            let imports = match references[..] {
                [] => Vec::new(),
                _ => eventry_schema::with_large_stack(|| self.imports(&schema.key.0, references)),
            };
            Arc::new(Source::new(*format, text.clone(), imports))
        })
    }

    fn imports(&self, context: &Context, references: &[Reference]) -> Vec<Import> {
        let imports = references.iter().filter_map(|reference| {
            let target = self.version(&reference.target(context), reference.version)?;
            Some(Import {
                name: reference.name.clone(),
                source: self.source(&target.schema).clone(),
            })
        });
        imports.collect()
    }

    pub fn candidate(
        &self,
        subject: &Subject,
        submission: &Submission,
        normalize: bool,
        checks: &mut Checks,
    ) -> DecisionResult<Candidate, RegistryError> {
        self.candidate_rendered_by(subject, submission, normalize, |submitted| {
            self.render_unless_held(subject, submitted, normalize, checks)
        })
    }

    pub(super) fn candidate_rendered_by(
        &self,
        subject: &Subject,
        submission: &Submission,
        normalize: bool,
        render: impl FnOnce(&Arc<Source>) -> DecisionResult<Rendering, RegistryError>,
    ) -> DecisionResult<Candidate, RegistryError> {
        if submission.is_blank() {
            return Err(RegistryError::invalid_schema("the schema is empty").into());
        }
        let (context, format) = (subject.context(), submission.format);
        let references =
            submission.references.iter().map(|reference| self.pin(&context, reference));
        let mut references = references.collect::<Result<Vec<_>, _>>()?;
        if normalize {
            references.sort_by(|a, b| (&a.subject, a.version).cmp(&(&b.subject, b.version)));
            references.dedup();
        }
        let imports = self.imports(&context, &references);
        let submitted = Arc::new(Source::new(format, submission.text.clone(), imports));
        if submitted.depth() > MAX_REFERENCE_DEPTH {
            return Err(RegistryError::invalid_schema(format!(
                "its references form a chain longer than the limit of {MAX_REFERENCE_DEPTH}"
            ))
            .into());
        }

        let Rendering { source, digest } = render(&submitted)?;
        let (metadata, rule_set) =
            (submission.metadata.clone().map(Box::new), submission.rule_set.clone().map(Box::new));
        let content =
            Content { format, text: source.text().clone(), references, metadata, rule_set };
        let sent = SentSchema {
            source: submitted,
            normalize,
            via_confluent_api: submission.via_confluent_api,
        };
        Ok(Candidate { hash: content.hash_after(digest), content, source, sent })
    }

    /// The candidate with the contract that a registration would give it: the config's default, its
    /// own or else the latest version's, and the config's override.
    pub(super) fn inherit(
        &self,
        subject: &Subject,
        candidate: Candidate,
        config: &Config,
    ) -> Candidate {
        let own = &candidate.content;
        let latest = self.latest(subject).map(|latest| &latest.schema.content);
        let metadata = own.metadata.as_deref().or_else(|| latest?.metadata.as_deref());
        let rule_set = own.rule_set.as_deref().or_else(|| latest?.rule_set.as_deref());
        let metadata = Metadata::layered([
            config.default_metadata.as_ref(),
            metadata,
            config.override_metadata.as_ref(),
        ]);
        let rule_set = RuleSet::layered([
            config.default_rule_set.as_ref(),
            rule_set,
            config.override_rule_set.as_ref(),
        ]);
        candidate.with_contract(metadata, rule_set)
    }

    /// Binds a reference to a version number, so that `latest` does not move later.
    fn pin(
        &self,
        context: &Context,
        reference: &SubmittedReference,
    ) -> Result<Reference, RegistryError> {
        let SubmittedReference { name, subject, version } = reference;
        let fault =
            |what: &str| RegistryError::invalid_schema(format!("reference {name:?} {what}"));
        if name.contains(char::is_control) {
            return Err(fault("has a control character in its name"));
        }
        let target =
            self.select(&context.subject(subject), *version, Visibility::All).map_err(|_| {
                fault(&format!("points at version {version} of '{subject}', which does not exist"))
            })?;
        Ok(Reference { name: name.clone(), subject: subject.clone(), version: target.number })
    }
}
