//! Bearer tokens, from an issuer that the test runs on loopback.

use std::sync::{Arc, Mutex};

use aws_lc_rs::{
    rand::SystemRandom,
    signature::{ECDSA_P521_SHA512_FIXED_SIGNING, EcdsaKeyPair, KeyPair},
};
use axum::{Router, routing::get};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp, jwk::Jwk};
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime};

use super::shell;
use crate::support::{Edit, Launch, Server, Store, numbered, serve};

struct SigningKey {
    header: Header,
    key: EncodingKey,
}

impl SigningKey {
    fn elliptic(id: &str) -> Self {
        let der = shell(
            "openssl ecparam -name prime256v1 -genkey -noout | openssl pkcs8 -topk8 -nocrypt -outform DER",
        );
        Self::new(id, Algorithm::ES256, EncodingKey::from_ec_der(&der))
    }

    fn rsa(id: &str) -> Self {
        let der = shell("openssl genrsa 2048 | openssl rsa -traditional -outform DER");
        Self::new(id, Algorithm::RS256, EncodingKey::from_rsa_der(&der))
    }

    fn new(id: &str, algorithm: Algorithm, key: EncodingKey) -> Self {
        Self { header: Header { kid: Some(id.to_owned()), ..Header::new(algorithm) }, key }
    }

    fn public(&self) -> Value {
        json!(Jwk::from_encoding_key(&self.key, self.header.alg).unwrap())
            .with("/kid", self.header.kid.clone())
    }

    fn sign(&self, claims: &Value) -> String {
        encode(&self.header, claims, &self.key).unwrap()
    }
}

struct Issuer {
    url: String,
    key_set: Arc<Mutex<String>>,
    _runtime: Runtime,
}

impl Issuer {
    fn start(keys: &[&SigningKey]) -> Self {
        let (runtime, key_set) = (Runtime::new().unwrap(), Arc::<Mutex<String>>::default());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (discovery, served) =
            (json!({"jwks_uri": format!("{url}/keys")}).to_string(), key_set.clone());
        let routes = Router::new()
            .route("/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(async move || served.lock().unwrap().clone()));
        runtime.spawn(axum::serve(listener, routes).into_future());
        let issuer = Self { url, key_set, _runtime: runtime };
        issuer.publish(keys);
        issuer
    }

    fn publish(&self, keys: &[&SigningKey]) {
        let keys: Vec<_> = keys.iter().map(|key| key.public()).collect();
        *self.key_set.lock().unwrap() = json!({"keys": keys}).to_string();
    }

    fn launch(&self) -> Launch {
        serve().option("--oidc-issuer", &self.url).option("--oidc-audience", "eventry")
    }

    fn claims(&self) -> Value {
        let expires = get_current_timestamp() + 600;
        json!({"iss": self.url, "aud": "eventry", "exp": expires, "sub": "ci", "roles": ["staff", "writer"]})
    }
}

fn started(launch: Launch) -> Server {
    launch.on(&Store::each().next().unwrap())
}

#[test]
fn claims_give_the_role_the_prefixes_and_the_actor() {
    let key = SigningKey::rsa("a");
    let issuer = Issuer::start(&[&key]);
    let api = started(issuer.launch().option("--oidc-role-claim", "realm.roles"));
    let claims = issuer.claims().with("/realm", json!({"roles": ["reader", "writer"]}));

    let writer = api.with_key(&key.sign(&claims.clone().with("/prefixes", json!(["shop."]))));
    writer.register("shop.a", numbered(1)).gives(200);
    writer.register("billing.a", numbered(1)).fails(403);
    writer.put_mode("shop.a", "READONLY").fails(403);
    writer.get("/api/v1/changes").gives(200).has(json!({"items": [{"actor": "oidc:ci"}]}));

    api.with_key(&key.sign(&issuer.claims())).get("/subjects").fails(403).mentions("realm.roles");
    api.get("/subjects").fails(401);
    // A claim that is there but names nothing must not read as "no limit".
    for prefixes in [json!([]), json!([""]), json!(""), json!({"shop.": true})] {
        let token = key.sign(&claims.clone().with("/prefixes", prefixes));
        api.with_key(&token).register("billing.a", numbered(1)).fails(403);
    }
}

#[test]
fn a_claim_is_found_under_a_name_with_dots() {
    let key = SigningKey::elliptic("a");
    let issuer = Issuer::start(&[&key]);
    let launch = issuer.launch().option("--oidc-role-claim", "resource_access.example.app.roles");
    let api = started(launch.option("--oidc-prefixes-claim", "resource_access.example.app.teams"));
    let clients = json!({"example": {}, "example.app": {"roles": ["writer"], "teams": ["shop."]}});
    let writer = api.with_key(&key.sign(&issuer.claims().with("/resource_access", clients)));
    writer.register("shop.a", numbered(1)).gives(200);
    writer.register("billing.a", numbered(1)).fails(403);
}

#[test]
fn each_algorithm_is_verified() {
    use Algorithm::*;

    let rsa = SigningKey::rsa("rsa").key;
    let by_rsa =
        [RS256, RS384, RS512, PS256, PS384, PS512].map(|algorithm| (algorithm, rsa.clone()));
    let p384 = shell(
        "openssl ecparam -name secp384r1 -genkey -noout | openssl pkcs8 -topk8 -nocrypt -outform DER",
    );
    let edwards = shell("openssl genpkey -algorithm ed25519 -outform DER");
    let by_curves =
        [(ES384, EncodingKey::from_ec_der(&p384)), (EdDSA, EncodingKey::from_ed_der(&edwards))];
    let keys = by_rsa.into_iter().chain(by_curves);
    let keys: Vec<_> = keys
        .map(|(algorithm, key)| SigningKey::new(&format!("{algorithm:?}"), algorithm, key))
        .collect();
    let issuer = Issuer::start(&Vec::from_iter(&keys));
    let api = started(issuer.launch());
    let claims = issuer.claims().with("/aud", json!(["account", "eventry"]));
    for key in &keys {
        let token = key.sign(&claims);
        api.with_key(&token).get("/subjects").gives(200);
        api.with_key(&with_claims(&token, &issuer.claims())).get("/subjects").fails(401);
    }
}

/// The token's header and signature around other claims.
fn with_claims(token: &str, claims: &Value) -> String {
    let parts: Vec<_> = token.split('.').collect();
    [parts[0], &BASE64_URL_SAFE_NO_PAD.encode(claims.to_string()), parts[2]].join(".")
}

#[test]
fn an_es512_token_is_verified() {
    let encode = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let pair = EcdsaKeyPair::generate(&ECDSA_P521_SHA512_FIXED_SIGNING).unwrap();
    let (x, y) = pair.public_key().as_ref()[1..].split_at(66);
    let public =
        json!({"kty": "EC", "crv": "P-521", "alg": "ES512", "x": encode(x), "y": encode(y)});
    let issuer = Issuer::start(&[]);
    *issuer.key_set.lock().unwrap() = json!({"keys": [public]}).to_string();
    let sign = |header: Value| {
        let parts = [header, issuer.claims()].map(|part| encode(part.to_string().as_bytes()));
        let signature = pair.sign(&SystemRandom::new(), parts.join(".").as_bytes()).unwrap();
        format!("{}.{}", parts.join("."), encode(signature.as_ref()))
    };

    let (api, token) = (started(issuer.launch()), sign(json!({"alg": "ES512"})));
    api.with_key(&token).register("s", numbered(1)).gives(200);
    for wrong in [
        with_claims(&token, &issuer.claims().with("/roles", "admin")),
        sign(json!({"alg": "ES256"})),
        sign(json!({"alg": "ES512", "crit": ["b64"]})),
    ] {
        api.with_key(&wrong).get("/subjects").fails(401).mentions("signature");
    }
}

#[test]
fn a_token_that_is_not_for_here_and_now_is_refused() {
    let (key, shared) = (SigningKey::elliptic("a"), EncodingKey::from_secret(&[7; 32]).unwrap());
    let shared = SigningKey::new("shared", Algorithm::HS256, shared);
    let issuer = Issuer::start(&[&key, &shared]);
    let (api, claims, now) =
        (started(issuer.launch()), || issuer.claims(), get_current_timestamp());
    api.with_key(&key.sign(&claims())).get("/subjects").gives(200);

    let part = |json: Value| BASE64_URL_SAFE_NO_PAD.encode(json.to_string());
    for (token, cause) in [
        (key.sign(&claims().with("/exp", now - 120)), "expired"),
        (key.sign(&claims().with("/nbf", now + 120)), "not valid yet"),
        (key.sign(&claims().with("/iss", "https://elsewhere.example")), "another issuer"),
        (key.sign(&claims().with("/aud", "payroll")), "another audience"),
        (key.sign(&claims().without("/exp")), "lacks"),
        (key.sign(&claims().without("/aud")), "lacks"),
        (SigningKey::elliptic("a").sign(&claims()), "signature"),
        (SigningKey::new("a", Algorithm::HS256, shared.key.clone()).sign(&claims()), "signature"),
        (key.sign(&claims().with("/aud", json!(["payroll"]))), "another audience"),
        (key.sign(&claims().with("/exp", "never")), "lacks"),
        (shared.sign(&claims()), "not the issuer's"),
        (format!("{}.{}.", part(json!({"alg": "none", "kid": "a"})), part(claims())), "refused"),
    ] {
        let refusal = api.with_key(&token).get("/subjects").fails(401).mentions(cause);
        assert!(!refusal.text.contains(&token) && !api.log().contains(&token));
    }
}

#[test]
fn a_rotation_is_followed_and_an_outage_of_the_issuer_is_ridden_out() {
    let [old, new, unseen] = ["old", "new", "unseen"].map(SigningKey::elliptic);
    let issuer = Issuer::start(&[&old]);
    let api = started(issuer.launch());
    let [by_old, by_new, by_unseen] =
        [&old, &new, &unseen].map(|key| api.with_key(&key.sign(&issuer.claims())));
    by_old.get("/subjects").gives(200);

    issuer.publish(&[&new]);
    by_new.get("/subjects").gives(200);
    by_old.get("/subjects").fails(401);

    *issuer.key_set.lock().unwrap() = "out of order".to_owned();
    by_unseen.get("/subjects").fails(50302).has_header("retry-after", "");
    by_new.get("/subjects").gives(200);
}

#[test]
fn keys_are_never_fetched_in_the_clear() {
    let launch = serve()
        .option("--oidc-issuer", "http://issuer.invalid")
        .option("--oidc-audience", "eventry");
    let said = launch.refusal();
    assert!(said.contains("https"), "{said}");
}
