//! What signs a webhook.

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

const SECRET_PREFIX: &str = "whsec_";

/// A webhook's signing secret. It has no `Debug` and no `Display`, so that it gets into no log.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Secret(String);

impl Secret {
    pub fn from_key(key: &[u8]) -> Self {
        Self(format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(key)))
    }

    /// The signing key, decoded as the Standard Webhooks libraries do. Text that they cannot decode
    /// is itself the key.
    pub fn key(&self) -> Vec<u8> {
        self.decoded().unwrap_or_else(|| self.0.clone().into())
    }

    fn decoded(&self) -> Option<Vec<u8>> {
        match self.0.strip_prefix(SECRET_PREFIX) {
            Some(encoded) => {
                BASE64_STANDARD_NO_PAD.decode(encoded.trim().trim_end_matches('=')).ok()
            }
            None => BASE64_STANDARD.decode(&self.0).ok(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if self.0.starts_with(SECRET_PREFIX) && self.decoded().is_none() {
            Err("secret: what follows whsec_ must be base64")
        } else if self.key().is_empty() {
            Err("secret: it is empty; leave it out to have one made")
        } else {
            Ok(())
        }
    }
}
