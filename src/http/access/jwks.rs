//! An issuer's signing keys, fetched when they are old or when a token names a new one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow, ensure};
use arc_swap::ArcSwap;
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::sync::Mutex;

use super::public_key::PublicKey;
use crate::http::{client::client_builder, loopback::is_loopback_host};

/// How long a key that the issuer has withdrawn may still be trusted, while the issuer answers.
const MAX_AGE: Duration = Duration::from_secs(300);
/// Tokens with made-up key ids cause no more fetches than this allows.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(4);
const MAX_DOCUMENT_BYTES: usize = 10 << 20;

pub(super) struct KeySet {
    keys: Vec<PublicKey>,
    fetched: Instant,
}

impl KeySet {
    /// The keys that a token may mean: it need not name the only one, and two kinds may share a name.
    pub fn named(&self, id: Option<&str>) -> impl Iterator<Item = &PublicKey> {
        self.keys
            .iter()
            .filter(move |key| key.id.as_deref() == id || id.is_none() && self.keys.len() == 1)
    }
}

#[derive(Clone)]
pub(super) struct Jwks(Arc<Shared>);

struct Shared {
    client: Client,
    discovery_url: String,
    url: Option<String>,
    current: ArcSwap<KeySet>,
    last_fetch: Arc<Mutex<Option<Fetch>>>,
}

#[derive(Clone, Copy)]
struct Fetch {
    started: Instant,
    ended: Instant,
    succeeded: bool,
}

impl Jwks {
    pub fn new(issuer: &str, url: Option<String>) -> Result<Self, String> {
        let discovery_url =
            format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        require_https(url.as_ref().unwrap_or(&discovery_url))?;
        let client =
            client_builder().timeout(TIMEOUT).build().map_err(|error| error.to_string())?;
        let current = ArcSwap::from_pointee(KeySet { keys: Vec::new(), fetched: Instant::now() });
        Ok(Self(Arc::new(Shared {
            client,
            discovery_url,
            url,
            current,
            last_fetch: Arc::default(),
        })))
    }

    /// Old keys are fetched anew in the background, and serve until that succeeds.
    pub fn current(&self) -> Arc<KeySet> {
        let keys = self.0.current.load_full();
        if keys.fetched.elapsed() > MAX_AGE
            && let Ok(mut last) = self.0.last_fetch.clone().try_lock_owned()
            && last.is_none_or(|last| last.ended.elapsed() > 10 * MIN_INTERVAL)
        {
            let shared = self.0.clone();
            tokio::spawn(async move { *last = Some(shared.fetch().await) });
        }
        keys
    }

    /// The keys after a fetch that started after this call. Callers that wait together share one.
    pub async fn refreshed(&self) -> Result<Arc<KeySet>, ()> {
        let asked = Instant::now();
        let mut last = self.0.last_fetch.clone().lock_owned().await;
        if last.is_none_or(|last| last.started < asked && (last.succeeded || last.ended < asked)) {
            let idle = last.map_or(MIN_INTERVAL, |last| last.ended.elapsed());
            tokio::time::sleep(MIN_INTERVAL.saturating_sub(idle)).await;
            // A task of its own records the fetch, so a caller that hangs up cannot evade the interval.
            let shared = self.0.clone();
            let fetching = tokio::spawn(async move {
                *last = Some(shared.fetch().await);
                last
            });
            last = fetching.await.map_err(drop)?;
        }
        last.filter(|last| last.succeeded).map(|_| self.0.current.load_full()).ok_or(())
    }
}

impl Shared {
    async fn fetch(&self) -> Fetch {
        let started = Instant::now();
        let fetched = self.fetch_keys().await;
        let succeeded = fetched.is_ok();
        match fetched {
            Ok(keys) => self.current.store(Arc::new(KeySet { keys, fetched: started })),
            Err(error) => {
                tracing::warn!(cause = %error.root_cause(), "cannot fetch the issuer's keys");
            }
        }
        Fetch { started, ended: Instant::now(), succeeded }
    }

    async fn fetch_keys(&self) -> anyhow::Result<Vec<PublicKey>> {
        let url = match &self.url {
            Some(url) => url.clone(),
            None => self.get(&self.discovery_url).await?["jwks_uri"]
                .as_str()
                .context("no jwks_uri")?
                .to_owned(),
        };
        require_https(&url).map_err(|fault| anyhow!(fault))?;
        let set = self.get(&url).await?;
        // A key of a kind that is unknown here must not spoil the others.
        let keys = set["keys"].as_array().context("no keys")?;
        Ok(keys.iter().filter_map(PublicKey::from_jwk).collect())
    }

    async fn get(&self, url: &str) -> anyhow::Result<Value> {
        let mut response = self.client.get(url).send().await?;
        ensure!(response.status().is_success(), "http status: {}", response.status().as_u16());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= MAX_DOCUMENT_BYTES, "it is over {MAX_DOCUMENT_BYTES} bytes");
        }
        Ok(serde_json::from_slice(&body)?)
    }
}

/// Whoever can change the keys on their way here can be an admin.
fn require_https(url: &str) -> Result<(), String> {
    let parsed: Url = url.parse().map_err(|_| format!("{url} is not a URL"))?;
    match parsed.scheme() {
        "https" => Ok(()),
        "http" if parsed.host_str().is_some_and(is_loopback_host) => Ok(()),
        _ => Err(format!("{url} must be https, unless it is on loopback")),
    }
}
