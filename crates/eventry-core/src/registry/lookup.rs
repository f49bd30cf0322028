//! Finding subjects, versions and schemas, with Confluent's fallbacks between contexts.

use std::sync::Arc;

use super::{
    Context, Registry, RegistryError, Requested, SchemaId, SchemaKey, Subject, Version,
    VersionSelector,
};

/// Whether a read sees soft-deleted versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Live,
    All,
}

impl Visibility {
    pub fn shows(self, version: &Version) -> bool {
        self == Self::All || !version.deleted
    }
}

/// The start of a subject's name, in one context or, after `:*:`, in all.
pub struct Prefix<'a>(pub &'a str);

impl Prefix<'_> {
    /// What the qualified names that it covers start with.
    pub fn start(&self) -> Subject {
        Subject::named(if self.0.starts_with(":*:") { "" } else { self.0 })
    }

    /// Whether the prefix covers a subject whose name is known to begin with [`Self::start`].
    pub fn covers(&self, subject: &Subject) -> bool {
        match self.0.strip_prefix(":*:") {
            Some(name) => subject.name().starts_with(name),
            None => !subject.is_qualified() || self.start().is_qualified(),
        }
    }
}

impl Registry {
    /// Requires that the subject has a visible version, since it exists only through its versions.
    pub fn require_subject(&self, subject: &str, seen: Visibility) -> Result<(), RegistryError> {
        if self.versions(subject).any(|version| seen.shows(version)) {
            Ok(())
        } else {
            Err(RegistryError::SubjectNotFound(subject.to_owned()))
        }
    }

    /// A version that holds the schema with this id. The hint says where to look.
    pub fn holder(
        &self,
        id: SchemaId,
        hint: Option<&Requested>,
    ) -> Result<&Arc<Version>, RegistryError> {
        let hint = hint.map(|hint| self.resolve(hint));
        let in_subject = |subject: &Subject| self.holders_in(id, subject).next_back();
        let found = match &hint {
            None => self.any_holder(&SchemaKey(Context::default(), id)),
            Some(context) if context.name().is_empty() => {
                self.any_holder(&SchemaKey(context.context(), id))
            }
            Some(subject) if subject.is_qualified() => in_subject(subject),
            Some(name) => in_subject(name)
                .or_else(|| self.in_other_contexts(name).find_map(|other| in_subject(&other)))
                .or_else(|| self.any_holder(&SchemaKey(Context::default(), id))),
        };
        found.ok_or_else(|| RegistryError::IdNotFound(id.to_string()))
    }

    /// Whether a newer state would give the same schema for that hint. After a fallback it might
    /// not: the hinted subject may just have got this id in another context.
    pub fn is_certain_holder(&self, holder: &Version, hint: Option<&Requested>) -> bool {
        hint.is_none_or(|Requested(hint)| {
            hint.is_qualified() || hint.is_empty() || holder.subject == *hint
        })
    }

    /// A version that holds the schema, and a live one if there is any.
    pub fn any_holder(&self, key: &SchemaKey) -> Option<&Arc<Version>> {
        self.holders(key).find(|held| !held.deleted).or_else(|| self.holders(key).next())
    }

    pub fn select(
        &self,
        subject: &str,
        selector: VersionSelector,
        seen: Visibility,
    ) -> Result<&Arc<Version>, RegistryError> {
        let found = match selector {
            VersionSelector::Latest => self.latest(subject),
            VersionSelector::Number(number) => self.version(subject, number),
        };
        if let Some(version) = found.filter(|version| seen.shows(version)) {
            return Ok(version);
        }
        self.require_subject(subject, seen)?;
        Err(RegistryError::VersionNotFound(selector.to_string()))
    }

    /// Selects a version for a read, which tries an unqualified name in the other contexts too.
    pub fn select_anywhere(
        &self,
        requested: &Requested,
        selector: VersionSelector,
        seen: Visibility,
    ) -> Result<&Arc<Version>, RegistryError> {
        let subject = self.resolve(requested);
        self.select(&subject, selector, seen).or_else(|missing| {
            let mut elsewhere = self.in_other_contexts(&subject);
            elsewhere.find_map(|other| self.select(&other, selector, seen).ok()).ok_or(missing)
        })
    }

    /// The subjects of the same name in the named contexts, if this one names none.
    pub(super) fn in_other_contexts(&self, subject: &Subject) -> impl Iterator<Item = Subject> {
        let contexts =
            self.contexts().filter(|(context, _)| !context.is_default() && !subject.is_qualified());
        contexts
            .map(|(context, _)| context.subject(subject))
            .filter(|other| self.versions(other).next().is_some())
    }

    /// The live versions of a subject, newest first.
    pub fn history(&self, subject: &str) -> Vec<Arc<Version>> {
        self.versions(subject).rev().filter(|version| !version.deleted).cloned().collect()
    }

    /// The highest version whose metadata has all these properties.
    pub fn latest_with(
        &self,
        requested: &Requested,
        properties: &[(String, String)],
        seen: Visibility,
    ) -> Result<&Arc<Version>, RegistryError> {
        let subject = self.resolve(requested);
        self.require_subject(&subject, seen)?;
        let found = self.versions(&subject).rfind(|version| {
            let content = &version.schema.content;
            seen.shows(version)
                && content.metadata.is_some()
                && properties.iter().all(|(key, value)| content.property(key) == Some(value))
        });
        found.ok_or(RegistryError::SchemaNotFound)
    }
}
