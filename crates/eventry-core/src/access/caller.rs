//! Who is calling, and what they may change.

use std::sync::Arc;

use super::{ApiKey, Grant, Role};
use crate::{Refusal, State};

/// Someone whose request was let in.
#[derive(Clone, Debug)]
pub enum Caller {
    /// Someone who was let in by the server's own options or by a token.
    Named {
        name: Arc<str>,
        grant: Arc<Grant>,
    },
    Key(Arc<ApiKey>),
    /// Anyone, until the registry is closed.
    Anyone,
}

impl Caller {
    /// The server itself, or someone whom its own options let in.
    pub fn built_in(name: &str, role: Role) -> Self {
        Self::Named { name: format!("eventry:{name}").into(), grant: Arc::new(role.into()) }
    }

    pub fn admin(name: &str) -> Self {
        Self::built_in(name, Role::Admin)
    }

    /// The caller's name in the audit trail.
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Named { name, .. } => name.clone(),
            Self::Key(key) => key.name.clone(),
            Self::Anyone => "eventry:anonymous".into(),
        }
    }

    /// Whether what let the caller in still holds in this state.
    pub fn is_still_admitted(&self, state: &State) -> bool {
        match self {
            Self::Named { .. } => true,
            Self::Key(key) => state.api_keys.with_hash(&key.hash).is_some(),
            Self::Anyone => !state.api_keys.is_registry_closed(),
        }
    }

    /// Whose rights a dry run is held to. A writer's shows what the writer may not do, and a reader
    /// asks on behalf of someone else.
    pub fn for_dry_run(&self) -> Self {
        match self.require(Role::Writer) {
            Ok(()) => self.clone(),
            Err(_) => Self::admin("dry-run"),
        }
    }

    fn grant(&self) -> Option<&Grant> {
        match self {
            Self::Named { grant, .. } => Some(grant),
            Self::Key(key) => Some(&key.grant),
            Self::Anyone => None,
        }
    }

    pub fn require(&self, needed: Role) -> Result<(), Refusal> {
        match self.grant() {
            Some(Grant { role, .. }) if *role < needed => Err(Refusal::Forbidden(format!(
                "This needs the role {needed}, and {} is a {role}.",
                self.name()
            ))),
            _ => Ok(()),
        }
    }

    /// Requires that a writer's prefixes cover `name`, which must be the name that is really
    /// written: qualified, and with any alias resolved.
    pub fn require_prefix(&self, name: &str) -> Result<(), Refusal> {
        match self.grant().filter(|grant| grant.role == Role::Writer && !grant.prefixes.is_empty())
        {
            Some(Grant { prefixes, .. })
                if !prefixes.iter().any(|prefix| name.starts_with(prefix)) =>
            {
                let (caller, prefixes) = (self.name(), prefixes.join(", "));
                Err(Refusal::Forbidden(format!(
                    "{caller} may change only names that start with {prefixes}, and not '{name}'."
                )))
            }
            _ => Ok(()),
        }
    }
}
