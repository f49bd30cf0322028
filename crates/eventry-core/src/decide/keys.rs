use std::sync::Arc;

use super::{Action, Force, Transaction};
use crate::{
    DecisionResult, Refusal,
    access::{ApiKey, Caller, Grant, Role, SecretHash},
};

/// How an admin can get in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AdminAccess {
    OnlyByStoredKeys,
    /// An admin can also get in by the server's admin key, by a token, or anonymously.
    AlsoByOptions,
}

impl Transaction<'_> {
    pub fn create_key(
        &mut self,
        name: &str,
        grant: &Grant,
        hash: &SecretHash,
    ) -> DecisionResult<Arc<ApiKey>> {
        self.authorize(Role::Admin)?;
        let (name, grant) = (name.into(), Arc::new(grant.clone()));
        let key = Arc::new(ApiKey { name, grant, hash: hash.clone(), created_at: self.now });
        key.check()?;
        if matches!(self.caller, Caller::Anyone) && key.grant.role != Role::Admin {
            return Err(Refusal::FirstKeyNotAdmin.into());
        }
        if self.state.api_keys.get(&key.name).is_some() {
            return Err(Refusal::KeyExists(key.name.to_string()).into());
        }
        self.state.api_keys.put(key.clone());
        self.record(Action::KeyCreated, &key.name, false);
        Ok(key)
    }

    pub fn delete_key(
        &mut self,
        name: &str,
        access: AdminAccess,
        force: Force,
    ) -> DecisionResult<()> {
        self.authorize(Role::Admin)?;
        self.state.api_keys.get(name).ok_or_else(|| Refusal::KeyNotFound(name.to_owned()))?;
        self.state.api_keys.remove(name);
        let locks_out = access == AdminAccess::OnlyByStoredKeys
            && !self.state.api_keys.iter().any(|key| key.grant.role == Role::Admin);
        if locks_out && force == Force::No {
            return Err(Refusal::LastAdminKey(name.to_owned()).into());
        }
        self.record(Action::KeyDeleted, name, locks_out);
        Ok(())
    }
}
