//! One of an issuer's public keys (RFC 7517), and the signatures that it checks (RFC 7518).

use aws_lc_rs::signature::{
    self, RsaPublicKeyComponents, UnparsedPublicKey, VerificationAlgorithm,
};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;

pub(super) struct PublicKey {
    pub id: Option<String>,
    kind: Kind,
}

enum Kind {
    Rsa(RsaPublicKeyComponents<Vec<u8>>),
    /// A curve has one algorithm, under these names.
    Curve {
        names: &'static [&'static str],
        key: UnparsedPublicKey<Vec<u8>>,
    },
}

impl PublicKey {
    /// `None` unless it is a signing key of a known kind. A shared secret is none: once it is
    /// published, anyone can sign with it.
    pub fn from_jwk(jwk: &Value) -> Option<Self> {
        if jwk["use"] == "enc" {
            return None;
        }
        let bytes = |name: &str| BASE64_URL_SAFE_NO_PAD.decode(jwk[name].as_str()?).ok();
        // Some issuers write a leading zero, as Java's signed integers have it.
        let integer = |name| Some(bytes(name)?.into_iter().skip_while(|byte| *byte == 0).collect());
        // SEC 1's uncompressed form.
        let point = || Some([vec![4], bytes("x")?, bytes("y")?].concat());
        let kind = match (jwk["kty"].as_str()?, jwk["crv"].as_str()) {
            ("RSA", _) => Kind::Rsa(RsaPublicKeyComponents { n: integer("n")?, e: integer("e")? }),
            ("EC", Some("P-256")) => {
                curve(&["ES256"], &signature::ECDSA_P256_SHA256_FIXED, point()?)
            }
            ("EC", Some("P-384")) => {
                curve(&["ES384"], &signature::ECDSA_P384_SHA384_FIXED, point()?)
            }
            ("EC", Some("P-521")) => {
                curve(&["ES512"], &signature::ECDSA_P521_SHA512_FIXED, point()?)
            }
            ("OKP", Some("Ed25519")) => {
                curve(&["EdDSA", "Ed25519"], &signature::ED25519, bytes("x")?)
            }
            _ => return None,
        };
        Some(Self { id: jwk["kid"].as_str().map(str::to_owned), kind })
    }

    /// The key decides which algorithms count, and never the token.
    pub fn verifies(&self, algorithm: &str, message: &[u8], signature: &[u8]) -> bool {
        match &self.kind {
            Kind::Curve { names, key } => {
                names.contains(&algorithm) && key.verify(message, signature).is_ok()
            }
            Kind::Rsa(key) => {
                let parameters = match algorithm {
                    "RS256" => &signature::RSA_PKCS1_2048_8192_SHA256,
                    "RS384" => &signature::RSA_PKCS1_2048_8192_SHA384,
                    "RS512" => &signature::RSA_PKCS1_2048_8192_SHA512,
                    "PS256" => &signature::RSA_PSS_2048_8192_SHA256,
                    "PS384" => &signature::RSA_PSS_2048_8192_SHA384,
                    "PS512" => &signature::RSA_PSS_2048_8192_SHA512,
                    _ => return false,
                };
                key.verify(parameters, message, signature).is_ok()
            }
        }
    }
}

fn curve(
    names: &'static [&'static str],
    algorithm: &'static dyn VerificationAlgorithm,
    key: Vec<u8>,
) -> Kind {
    Kind::Curve { names, key: UnparsedPublicKey::new(algorithm, key) }
}
