//! Who is calling, and what they may change.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnNull, serde_as};
use sha2::{Digest, Sha256};
use strum::{Display, EnumString};

use crate::{Refusal, State, definition::Definition, registry::MAX_NAME_BYTES};

/// Each may do all that the one before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, Display, EnumString)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Reads, validates and makes dry runs.
    Reader,
    /// Registers schemas, declares event types and soft-deletes.
    Writer,
    /// Forces, erases, and changes config, modes, envelopes and keys.
    Admin,
}

/// What someone may do.
#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub role: Role,
    /// A writer changes only what has a qualified name that starts with one of these, if any are given.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub prefixes: Vec<String>,
}

impl Definition for Grant {}

impl From<Role> for Grant {
    fn from(role: Role) -> Self {
        Self { role, prefixes: Vec::new() }
    }
}

/// A plain hash will do, because secrets are random and too long to guess.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SecretHash(#[serde(with = "serde_with::As::<serde_with::hex::Hex>")] pub [u8; 32]);

impl SecretHash {
    pub fn of(secret: &[u8]) -> Self {
        Self(Sha256::digest(secret).into())
    }
}

/// An API key, as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiKey {
    pub name: Arc<str>,
    pub grant: Arc<Grant>,
    pub hash: SecretHash,
    pub created_at: Timestamp,
}

impl ApiKey {
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        let fault = if !(1..=MAX_NAME_BYTES).contains(&self.name.len())
            || self.name.contains(char::is_control)
        {
            format!("a key's name has 1 to {MAX_NAME_BYTES} bytes and no control character")
        } else if ["eventry:", "oidc:"].iter().any(|reserved| self.name.starts_with(reserved)) {
            "the audit trail keeps eventry: and oidc: for callers that have no key".to_owned()
        } else if self.grant.role != Role::Writer && !self.grant.prefixes.is_empty() {
            "prefixes limit only a writer".to_owned()
        } else if self.grant.prefixes.iter().any(String::is_empty) {
            "an empty prefix would cover every name".to_owned()
        } else {
            return Ok(());
        };
        Err(Refusal::InvalidDefinition(fault))
    }
}

/// Someone whose request was let in.
#[derive(Clone, Debug)]
pub enum Caller {
    /// By the server's own options or by a token.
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

    /// As the audit trail has it.
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Named { name, .. } => name.clone(),
            Self::Key(key) => key.name.clone(),
            Self::Anyone => "eventry:anonymous".into(),
        }
    }

    /// Whether what let the caller in still holds in this state.
    pub fn stands(&self, state: &State) -> bool {
        match self {
            Self::Named { .. } => true,
            Self::Key(key) => state.catalog.key_with_hash(&key.hash).is_some(),
            Self::Anyone => !state.catalog.is_closed(),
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

    /// `name` is the one that is really written: qualified, and after any alias.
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
