//! An issuer's signing keys, fetched when they are old or when a token names a new one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow};
use arc_swap::ArcSwap;
use serde_json::Value;
use tokio::sync::Mutex;
use ureq::{Agent, http::Uri};

use super::public_key::PublicKey;
use crate::http::trust::{is_loopback_host, system_trust};

/// How long a key that the issuer has withdrawn may still be trusted, while the issuer answers.
const MAX_AGE: Duration = Duration::from_secs(300);
/// Tokens with made-up key ids cause no more fetches than this allows.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(4);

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
    agent: Agent,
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
        require_safe(url.as_ref().unwrap_or(&discovery_url))?;
        let agent = Agent::config_builder()
            .tls_config(system_trust())
            .timeout_global(Some(TIMEOUT))
            .max_redirects(0)
            .build();
        let current = ArcSwap::from_pointee(KeySet { keys: Vec::new(), fetched: Instant::now() });
        Ok(Self(Arc::new(Shared {
            agent: agent.new_agent(),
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
            tokio::task::spawn_blocking(move || *last = Some(shared.fetch()));
        }
        keys
    }

    /// The keys after a fetch that started after this call. Callers that wait together share one.
    pub async fn refreshed(&self) -> Result<Arc<KeySet>, ()> {
        let asked = Instant::now();
        let mut last = self.0.last_fetch.lock().await;
        if last.is_none_or(|last| last.started < asked && (last.succeeded || last.ended < asked)) {
            let rested = last.map_or(MIN_INTERVAL, |last| last.ended.elapsed());
            tokio::time::sleep(MIN_INTERVAL.saturating_sub(rested)).await;
            *last = Some(tokio::task::block_in_place(|| self.0.fetch()));
        }
        last.filter(|last| last.succeeded).map(|_| self.0.current.load_full()).ok_or(())
    }
}

impl Shared {
    fn fetch(&self) -> Fetch {
        let started = Instant::now();
        let fetched = self
            .fetch_keys()
            .map(|keys| self.current.store(Arc::new(KeySet { keys, fetched: started })));
        let failure =
            fetched.err().inspect(|cause| tracing::warn!(%cause, "cannot fetch the issuer's keys"));
        Fetch { started, ended: Instant::now(), succeeded: failure.is_none() }
    }

    fn fetch_keys(&self) -> anyhow::Result<Vec<PublicKey>> {
        let url = match &self.url {
            Some(url) => url.clone(),
            None => self.get(&self.discovery_url)?["jwks_uri"]
                .as_str()
                .context("no jwks_uri")?
                .to_owned(),
        };
        require_safe(&url).map_err(|fault| anyhow!(fault))?;
        let set = self.get(&url)?;
        // A key of a kind that is unknown here must not spoil the others.
        let keys = set["keys"].as_array().context("no keys")?;
        Ok(keys.iter().filter_map(PublicKey::from_jwk).collect())
    }

    fn get(&self, url: &str) -> anyhow::Result<Value> {
        Ok(serde_json::from_slice(&self.agent.get(url).call()?.body_mut().read_to_vec()?)?)
    }
}

/// Whoever can change the keys on their way here can be an admin.
fn require_safe(url: &str) -> Result<(), String> {
    let uri: Uri = url.parse().map_err(|_| format!("{url} is not a URL"))?;
    match uri.scheme_str() {
        Some("https") => Ok(()),
        Some("http") if uri.host().is_some_and(is_loopback_host) => Ok(()),
        _ => Err(format!("{url} must be https, unless it is on loopback")),
    }
}
