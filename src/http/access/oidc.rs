//! Bearer tokens from an OpenID Connect provider.

use std::sync::Arc;

use clap::builder::NonEmptyStringValueParser;
use eventry_core::access::{Caller, Grant, Role, SecretHash};
use jiff::Timestamp;
use quick_cache::sync::Cache;
use serde_json::Value;

use super::{
    jwks::{Jwks, KeySet},
    token::{ExpectedClaims, Token},
};
use crate::http::{ApiError, Code};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "OpenID Connect")]
pub struct OidcOptions {
    /// Accept bearer tokens from this issuer
    #[arg(long, env = "EVENTRY_OIDC_ISSUER", value_name = "URL", requires = "oidc_audience")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    oidc_issuer: Option<String>,

    /// The audience that a token must name
    #[arg(long, env = "EVENTRY_OIDC_AUDIENCE", value_name = "NAME", requires = "oidc_issuer")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    oidc_audience: Option<String>,

    /// Where its keys are [default: by the issuer's discovery document]
    #[arg(long, env = "EVENTRY_OIDC_JWKS_URL", value_name = "URL", requires = "oidc_issuer")]
    oidc_jwks_url: Option<String>,

    /// The claim that names reader, writer or admin. Dots lead into objects
    #[arg(long, env = "EVENTRY_OIDC_ROLE_CLAIM", value_name = "CLAIM", default_value = "roles")]
    #[arg(requires = "oidc_issuer", value_parser = NonEmptyStringValueParser::new())]
    oidc_role_claim: String,

    /// The claim that lists a writer's prefixes
    #[arg(
        long,
        env = "EVENTRY_OIDC_PREFIXES_CLAIM",
        value_name = "CLAIM",
        default_value = "prefixes"
    )]
    #[arg(requires = "oidc_issuer", value_parser = NonEmptyStringValueParser::new())]
    oidc_prefixes_claim: String,
}

pub struct Oidc {
    expected: ExpectedClaims,
    options: OidcOptions,
    jwks: Jwks,
    /// Verified tokens are cached, since checking a signature takes longer than answering a
    /// request.
    verified: Cache<SecretHash, Verified>,
}

#[derive(Clone)]
struct Verified {
    caller: Caller,
    expires: i64,
    /// The keys that it was checked with. After a rotation it is checked again.
    keys: Arc<KeySet>,
}

impl Oidc {
    pub fn new(options: OidcOptions) -> Result<Option<Self>, String> {
        let Some((issuer, audience)) =
            options.oidc_issuer.clone().zip(options.oidc_audience.clone())
        else {
            return Ok(None);
        };
        let jwks = Jwks::new(&issuer, options.oidc_jwks_url.clone())?;
        Ok(Some(Self {
            expected: ExpectedClaims { issuer, audience },
            options,
            jwks,
            verified: Cache::new(4096),
        }))
    }

    pub(super) async fn authenticate(
        &self,
        token: &[u8],
        hash: SecretHash,
    ) -> Result<Caller, ApiError> {
        let mut keys = self.jwks.current();
        let is_good = |known: &Verified| {
            Arc::ptr_eq(&known.keys, &keys) && Timestamp::now().as_second() <= known.expires
        };
        if let Some(verified) = self.verified.get(&hash).filter(is_good) {
            return Ok(verified.caller);
        }

        let token = Token::parse(token).ok_or_else(|| refused("it is no JWT"))?;
        if keys.named(token.key_id()).next().is_none() {
            keys = self.jwks.refreshed().await.map_err(|()| {
                ApiError::new(
                    Code::IssuerUnavailable,
                    "The issuer's keys cannot be fetched. Try again shortly.",
                )
            })?;
        }
        if keys.named(token.key_id()).next().is_none() {
            return Err(refused("its signing key is not the issuer's"));
        }
        let claims = token.verify(keys.named(token.key_id()), &self.expected).map_err(refused)?;

        let caller = self.caller(claims)?;
        let expires = claims["exp"].as_f64().unwrap_or_default() as i64;
        self.verified.insert(hash, Verified { caller: caller.clone(), expires, keys });
        Ok(caller)
    }

    fn caller(&self, claims: &Value) -> Result<Caller, ApiError> {
        let OidcOptions { oidc_role_claim, oidc_prefixes_claim, .. } = &self.options;
        let roles = words(claim(claims, oidc_role_claim).unwrap_or(&Value::Null))
            .filter_map(|word| word.parse::<Role>().ok());
        let role = roles.max().ok_or_else(|| {
            let message = format!(
                "The token's claim {oidc_role_claim} names no role: reader, writer or admin."
            );
            ApiError::new(Code::Forbidden, message)
        })?;
        let limit = claim(claims, oidc_prefixes_claim).unwrap_or(&Value::Null);
        let prefixes: Vec<_> =
            words(limit).filter(|prefix| !prefix.is_empty()).map(str::to_owned).collect();
        // An empty list says "nothing", and must not be taken for "no limit".
        let may_write_nothing = role == Role::Writer && prefixes.is_empty() && !limit.is_null();
        let role = if may_write_nothing { Role::Reader } else { role };
        let subject = claims["sub"].as_str().unwrap_or_default().replace(char::is_control, "");
        Ok(Caller::Named {
            name: format!("oidc:{subject}").into(),
            grant: Arc::new(Grant { role, prefixes }),
        })
    }
}

/// A dot leads into an object, or is a part of a name, as in a URL or a Keycloak client's id.
fn claim<'c>(claims: &'c Value, path: &str) -> Option<&'c Value> {
    claims.get(path).or_else(|| {
        let mut dots = path.rmatch_indices('.');
        dots.find_map(|(dot, _)| claim(claims.get(&path[..dot])?, &path[dot + 1..]))
    })
}

/// The words of a claim, which is a list or, like `scope`, a text with spaces.
fn words(claim: &Value) -> impl Iterator<Item = &str> {
    let listed = claim.as_array().into_iter().flatten().filter_map(Value::as_str);
    listed.chain(claim.as_str().into_iter().flat_map(str::split_whitespace))
}

fn refused(reason: &str) -> ApiError {
    ApiError::new(Code::Unauthorized, format!("The token is refused: {reason}."))
}
