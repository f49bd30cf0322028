use std::sync::Arc;

use super::Transaction;
use crate::catalog::{Action, ApiKey, Grant, Refusal, Role, SecretHash};

impl Transaction<'_> {
    pub fn create_key(
        &mut self,
        name: &str,
        grant: &Grant,
        hash: &SecretHash,
    ) -> Result<Arc<ApiKey>, Refusal> {
        self.permit(Role::Admin)?;
        let (name, grant) = (name.into(), Arc::new(grant.clone()));
        let key = Arc::new(ApiKey { name, grant, hash: hash.clone(), created_at: self.now });
        key.check()?;
        if self.state.catalog.key(&key.name).is_some() {
            return Err(Refusal::KeyExists(key.name.to_string()));
        }
        self.state.catalog.put_key(key.clone());
        self.record(Action::KeyCreated, &key.name, false);
        Ok(key)
    }

    pub fn delete_key(&mut self, name: &str) -> Result<(), Refusal> {
        self.permit(Role::Admin)?;
        self.state.catalog.key(name).ok_or_else(|| Refusal::KeyNotFound(name.to_owned()))?;
        self.state.catalog.remove_key(name);
        self.record(Action::KeyDeleted, name, false);
        Ok(())
    }
}
