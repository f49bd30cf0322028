//! Reading and changing a scope's mode.

use std::sync::Arc;

use super::{Deletion, Mode, Registry, RegistryError, Subject, Version};

impl Registry {
    pub fn effective_mode(&self, scope: &Subject) -> Mode {
        scope.scopes().iter().find_map(|scope| self.mode(scope)).unwrap_or_default()
    }

    pub(super) fn require_writable(&self, scope: &Subject) -> Result<(), RegistryError> {
        match self.effective_mode(scope) {
            Mode::Readonly | Mode::ReadonlyOverride => {
                let name =
                    if scope.is_empty() { "The registry".to_owned() } else { format!("'{scope}'") };
                Err(RegistryError::NotPermitted(format!("{name} is in read-only mode.")))
            }
            Mode::Readwrite | Mode::Import => Ok(()),
        }
    }

    /// An import needs an empty scope, so entering the mode erases what is soft-deleted there.
    /// Gives those versions.
    pub fn clear_for_import(
        &mut self,
        scope: &Subject,
    ) -> Result<Vec<Arc<Version>>, RegistryError> {
        let is_global = scope.is_empty() || *scope == Subject::everywhere();
        let subjects = self.subjects(if is_global { "" } else { scope });
        let subjects = subjects.take_while(|subject| scope.name().is_empty() || *subject == scope);
        let to_delete: Vec<_> =
            subjects.flat_map(|subject| self.versions(subject)).cloned().collect();
        if let Some(live) = to_delete.iter().find(|version| !version.deleted) {
            return Err(RegistryError::NotPermitted(format!(
                "Cannot enter IMPORT mode while '{}' has a live version. Add force=true to import beside it.",
                live.subject
            )));
        }
        for version in &to_delete {
            self.require_unreferenced(version, Deletion::Permanent, |_| true)?;
        }
        to_delete.iter().for_each(|version| self.erase(version));
        Ok(to_delete)
    }

    pub fn set_mode(&mut self, scope: &Subject, mode: Option<Mode>) {
        match mode {
            Some(mode) if self.mode(scope) != Some(mode) => self.put_mode(scope.clone(), mode),
            Some(_) => {}
            None => self.remove_mode(scope),
        }
    }

    /// Gives the mode that the scope had. On a context, `recursive` clears its subjects' too.
    pub fn delete_mode(
        &mut self,
        scope: &Subject,
        recursive: bool,
    ) -> Result<Option<Mode>, RegistryError> {
        let before = self.mode(scope);
        if before.is_none() && !recursive && !scope.is_empty() {
            return Err(RegistryError::SubjectNotFound(scope.to_string()));
        }
        let is_cleared = |other: &&Subject| {
            *other == scope
                || recursive && scope.name().is_empty() && other.context() == scope.context()
        };
        for cleared in Vec::from_iter(self.scopes_with_a_mode().filter(is_cleared).cloned()) {
            self.remove_mode(&cleared);
        }
        Ok(before)
    }
}
