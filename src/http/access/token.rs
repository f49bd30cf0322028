//! A signed JSON Web Token (RFC 7515 and RFC 7519). No error quotes a part of it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::public_key::PublicKey;

const CLOCK_SKEW_SECONDS: f64 = 30.0;

/// A token that is not yet trusted. Only [`Token::verify`] gives its claims.
pub(super) struct Token<'a> {
    header: Header,
    claims: Value,
    signed_part: &'a str,
    signature: Vec<u8>,
}

#[derive(Deserialize)]
struct Header {
    alg: String,
    kid: Option<String>,
    /// Extensions that a reader must understand. None is understood here.
    crit: Option<Value>,
}

/// The issuer and the audience that a token must name.
pub(super) struct ExpectedClaims {
    pub issuer: String,
    pub audience: String,
}

impl<'a> Token<'a> {
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
        let (signed_part, signature) = str::from_utf8(text).ok()?.rsplit_once('.')?;
        let (header, claims) = signed_part.split_once('.')?;
        Some(Self {
            header: serde_json::from_slice(&decode(header)?).ok()?,
            claims: serde_json::from_slice(&decode(claims)?).ok()?,
            signed_part,
            signature: decode(signature)?,
        })
    }

    pub fn key_id(&self) -> Option<&str> {
        self.header.kid.as_deref()
    }

    /// Gives the claims if one of the keys has signed them and they hold now, or else the reason.
    pub fn verify<'k>(
        &self,
        mut keys: impl Iterator<Item = &'k PublicKey>,
        expected: &ExpectedClaims,
    ) -> Result<&Value, &'static str> {
        let Self { header, claims, signed_part, signature } = self;
        let has_signed =
            |key: &PublicKey| key.verifies(&header.alg, signed_part.as_bytes(), signature);
        if header.crit.is_some() || !keys.any(has_signed) {
            return Err("its signature or its form is wrong");
        }
        let (issuer, audience) = (&claims["iss"], &claims["aud"]);
        let expires = claims["exp"].as_f64().filter(|_| !issuer.is_null() && !audience.is_null());
        let expires = expires.ok_or("it lacks exp, iss or aud")?;
        let now = Timestamp::now().as_second() as f64;
        let has_begun = |start: f64| start <= now + CLOCK_SKEW_SECONDS;
        if expires < now - CLOCK_SKEW_SECONDS {
            Err("it has expired")
        } else if !claims["nbf"].is_null() && !claims["nbf"].as_f64().is_some_and(has_begun) {
            Err("it is not valid yet")
        } else if !includes(issuer, &expected.issuer) {
            Err("it is from another issuer")
        } else if !includes(audience, &expected.audience) {
            Err("it is for another audience")
        } else {
            Ok(claims)
        }
    }
}

/// Whether a claim, which is one name or a list of them, has this name.
fn includes(claim: &Value, name: &str) -> bool {
    claim == name || claim.as_array().is_some_and(|list| list.iter().any(|listed| listed == name))
}
