//! Reading and changing a scope's config, with what it inherits and the aliases that it sets.

use super::{Config, ConfigPatch, Registry, RegistryError, Requested, Subject};

impl Registry {
    /// The subject that a caller means: an alias is followed, once, within its context.
    pub fn resolve(&self, Requested(subject): &Requested) -> Subject {
        match self.config(subject).and_then(Config::alias).filter(|_| !subject.name().is_empty()) {
            Some(target) => subject.context().subject(target),
            None => subject.clone(),
        }
    }

    /// The scope's settings after inheritance.
    pub fn effective_config(&self, scope: &Subject) -> Config {
        let own = self.config(scope).cloned().unwrap_or_default();
        scope.scopes()[1..]
            .iter()
            .filter_map(|parent| self.config(parent))
            .fold(own, Config::inheriting)
    }

    /// Changes a scope's config, and gives the whole of it after the change.
    pub fn patch_config(
        &mut self,
        scope: &Subject,
        patch: &ConfigPatch,
    ) -> Result<Config, RegistryError> {
        scope.check_as_scope()?;
        self.require_writable(scope)?;
        let new = patch.applied_to(&self.config(scope).cloned().unwrap_or_default());
        if self.config(scope) != Some(&new) {
            self.put_config(scope.clone(), new.clone());
        }
        Ok(new)
    }

    /// Deletes the scope's own settings and gives them back, with the level that was in force.
    pub fn delete_config(&mut self, scope: &Subject) -> Result<Config, RegistryError> {
        let before = self
            .own_config(scope)
            .map_err(|_| RegistryError::SubjectNotFound(scope.to_string()))?;
        self.require_writable(scope)?;
        self.remove_config(scope);
        Ok(before)
    }

    /// The scope's own settings, with the level that is in force. The global scopes always have some.
    pub fn own_config(&self, scope: &Subject) -> Result<Config, RegistryError> {
        let is_global = scope.is_empty() || *scope == Subject::everywhere();
        let own = self.config(scope).cloned().or(is_global.then(Config::default));
        let own = own.ok_or_else(|| RegistryError::ConfigNotFound(scope.to_string()))?;
        Ok(Config { compatibility: self.effective_config(scope).compatibility, ..own })
    }
}
