use std::sync::Arc;

use imbl::OrdMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Grant, Role};
use crate::{Refusal, registry::MAX_NAME_BYTES};

/// The SHA-256 of a key's secret. It needs no salt, because secrets are random and too long to
/// guess.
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

/// All API keys, and whether the registry is closed to callers who have none.
#[derive(Clone, Default)]
pub struct ApiKeys {
    by_name: OrdMap<Arc<str>, Arc<ApiKey>>,
    by_hash: OrdMap<SecretHash, Arc<ApiKey>>,
    is_registry_closed: bool,
    /// The keys that were written or removed, and are not yet in the audit trail.
    pub(crate) touched: Vec<Arc<str>>,
}

impl ApiKeys {
    /// All keys, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<ApiKey>> {
        self.by_name.values()
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<ApiKey>> {
        self.by_name.get(name)
    }

    pub fn with_hash(&self, hash: &SecretHash) -> Option<&Arc<ApiKey>> {
        self.by_hash.get(hash)
    }

    /// Whether the registry has ever had a key, or a node with access control. Nothing undoes it.
    pub fn is_registry_closed(&self) -> bool {
        self.is_registry_closed
    }

    pub fn close_registry(&mut self) {
        self.is_registry_closed = true;
    }

    pub fn put(&mut self, key: Arc<ApiKey>) {
        self.touched.push(key.name.clone());
        self.close_registry();
        self.by_hash.insert(key.hash.clone(), key.clone());
        self.by_name.insert(key.name.clone(), key);
    }

    pub(crate) fn remove(&mut self, name: &str) {
        let Some(key) = self.by_name.remove(name) else { return };
        self.by_hash.remove(&key.hash);
        self.touched.push(key.name.clone());
    }
}
