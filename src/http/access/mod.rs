//! Authentication: finding out who a request is from.

mod browser;
mod jwks;
mod oidc;
mod public_key;
mod token;

use axum::{
    extract::Request,
    http::{HeaderMap, header::AUTHORIZATION},
};
use base64::prelude::{BASE64_STANDARD, Engine};
use eventry_core::{
    Refusal,
    access::{Caller, Role, SecretHash},
    decide::AdminAccess,
};
use subtle::ConstantTimeEq;

pub use oidc::{Oidc, OidcOptions};

use super::{ApiError, Code};
use crate::node::Node;

/// The means of authentication that the operator has configured, besides the keys in the registry.
pub struct Access {
    admin: Option<(SecretHash, Caller)>,
    oidc: Option<Oidc>,
    anonymous: Option<Caller>,
    is_loopback: bool,
}

impl Access {
    pub fn new(
        admin_key: Option<&str>,
        oidc: Option<Oidc>,
        anonymous: Option<Role>,
        is_loopback: bool,
    ) -> Self {
        Self {
            admin: admin_key
                .map(|key| (SecretHash::of(key.as_bytes()), Caller::admin("admin-key"))),
            oidc,
            anonymous: anonymous.map(|role| Caller::built_in("anonymous", role)),
            is_loopback,
        }
    }

    pub fn is_configured(&self) -> bool {
        self.admin.is_some() || self.oidc.is_some() || self.anonymous.is_some()
    }

    /// Whether the options keep anyone from anything, so that losing them must not open the server.
    pub fn restricts(&self) -> bool {
        self.admin.is_some()
            || self.oidc.is_some()
            || self.anonymous.as_ref().is_some_and(|caller| caller.require(Role::Admin).is_err())
    }

    pub(super) fn for_admins(&self) -> AdminAccess {
        let is_admin = |caller: &Caller| caller.require(Role::Admin).is_ok();
        match self.admin.is_some() || self.oidc.is_some() || self.anonymous.iter().any(is_admin) {
            true => AdminAccess::AlsoByOptions,
            false => AdminAccess::OnlyByStoredKeys,
        }
    }

    /// Returns advice for the operator if the registry is closed and this node can let no one in.
    pub fn lockout(&self, node: &Node) -> Option<&'static str> {
        let has_lost_its_keys = node.read_unconfirmed(|state| {
            state.api_keys.is_registry_closed() && state.api_keys.is_empty()
        });
        (has_lost_its_keys && !self.is_configured()).then_some(
            "The registry is closed and holds no key. Start the server with EVENTRY_ADMIN_KEY, or \
             with --anonymous admin to let everyone in.",
        )
    }

    /// Whether anyone may do anything: on loopback, with nothing set up now or ever before.
    fn is_open(&self, node: &Node) -> bool {
        self.is_loopback
            && !self.is_configured()
            && node.read_unconfirmed(|state| Caller::Anyone.is_still_admitted(state))
    }

    /// Keeps the web pages that a user happens to visit from using the user's browser against us.
    pub(super) fn refuse_other_sites(
        &self,
        request: &Request,
        node: &Node,
    ) -> Result<(), ApiError> {
        browser::refuse_cross_site_write(request)?;
        match browser::foreign_host_error(request) {
            Some(refusal) if self.is_open(node) => Err(refusal),
            _ => Ok(()),
        }
    }

    pub(super) async fn authenticate(
        &self,
        headers: &HeaderMap,
        node: &Node,
    ) -> Result<Caller, ApiError> {
        let Some(header) = headers.get(AUTHORIZATION) else {
            let caller =
                self.anonymous.clone().or_else(|| self.is_open(node).then_some(Caller::Anyone));
            let advice =
                "Send a key, as a Bearer token or as the password of Basic authentication.";
            return caller.ok_or_else(|| {
                ApiError::new(Code::Unauthorized, self.lockout(node).unwrap_or(advice))
            });
        };
        let secret = secret_in(header.as_bytes()).unwrap_or_default();
        let hash = SecretHash::of(&secret);
        if let Some((_, admin)) = self.admin.as_ref().filter(|(own, _)| own.0.ct_eq(&hash.0).into())
        {
            return Ok(admin.clone());
        }
        if let Some(oidc) = self.oidc.as_ref().filter(|_| secret.contains(&b'.')) {
            return oidc.authenticate(&secret, hash).await;
        }
        let stored = || {
            node.read_unconfirmed(|state| state.api_keys.with_hash(&hash).cloned()).map(Caller::Key)
        };
        if let Some(caller) = stored() {
            return Ok(caller);
        }
        // Another node may have made the key just now.
        node.read_confirmed(|_| Ok(())).await?;
        let caller = stored().or_else(|| self.is_open(node).then_some(Caller::Anyone));
        caller.ok_or_else(|| match self.lockout(node) {
            Some(advice) => ApiError::new(Code::Unauthorized, advice),
            None => Refusal::Unauthorized.into(),
        })
    }
}

fn secret_in(header: &[u8]) -> Option<Vec<u8>> {
    let (scheme, credentials) = str::from_utf8(header).ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        Some(credentials.trim().into())
    } else if scheme.eq_ignore_ascii_case("basic") {
        let pair = BASE64_STANDARD.decode(credentials.trim()).ok()?;
        pair.splitn(2, |byte| *byte == b':').nth(1).map(Vec::from)
    } else {
        None
    }
}
