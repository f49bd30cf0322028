use std::sync::Arc;

use axum::http::{HeaderMap, header::AUTHORIZATION};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{ApiError, Code};

/// Who may call.
pub enum Access {
    /// Anyone who can reach the address.
    Open,
    /// Those who have the key with this hash.
    AdminKey([u8; 32]),
}

impl Access {
    pub fn with_admin_key(key: &str) -> Self {
        Self::AdminKey(Sha256::digest(key).into())
    }

    /// The name under which the audit trail records an admitted caller.
    pub(super) fn actor(&self) -> Arc<str> {
        match self {
            Self::Open => "anonymous".into(),
            Self::AdminKey(_) => "admin".into(),
        }
    }

    pub(super) fn authenticate(&self, headers: &HeaderMap) -> Result<(), ApiError> {
        let Self::AdminKey(expected) = self else { return Ok(()) };
        let message = match presented_secret(headers) {
            Some(secret) if Sha256::digest(&secret)[..].ct_eq(expected).into() => return Ok(()),
            Some(_) => "The key is not known.",
            None => "Send a key, as a Bearer token or as the password of Basic authentication.",
        };
        Err(ApiError::new(Code::Unauthorized, message))
    }
}

fn presented_secret(headers: &HeaderMap) -> Option<Vec<u8>> {
    let header = str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?;
    let (scheme, credentials) = header.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        Some(credentials.trim().into())
    } else if scheme.eq_ignore_ascii_case("basic") {
        let pair = BASE64_STANDARD.decode(credentials.trim()).ok()?;
        pair.splitn(2, |byte| *byte == b':').nth(1).map(Vec::from)
    } else {
        None
    }
}
