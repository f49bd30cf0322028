//! The settings of the HTTP client with which the commands call a registry, and the server calls an
//! OpenID Connect provider.

use std::{env, time::Duration};

use reqwest::{ClientBuilder, Proxy, redirect};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto::aws_lc_rs};

/// The first of these that is set names the proxy, for both `http` and `https`.
const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// A connection is given up before a server is likely to close it for being idle.
const MAX_IDLE: Duration = Duration::from_secs(15);

/// A client that follows no redirect, since that would turn a POST into a GET. It has no timeout.
pub fn client_builder() -> ClientBuilder {
    let builder = ClientBuilder::new()
        .user_agent(concat!("eventry/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .pool_idle_timeout(MAX_IDLE)
        .tls_backend_preconfigured(tls_config());
    // By default, reqwest gives up on an upload that a busy server leaves unread for 30 s.
    #[cfg(target_os = "linux")]
    let builder = builder.tcp_user_timeout(None);
    match proxy_from_env() {
        Some(proxy) => builder.proxy(proxy),
        None => builder.no_proxy(),
    }
}

/// Trusts the system's certificate authorities. reqwest's default refuses to start on a system that
/// has none, such as a slim container, even to call a plain `http` URL.
fn tls_config() -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .expect("the provider supports the default versions")
        .with_root_certificates(roots)
        .with_no_client_auth()
}

/// A SOCKS proxy is not supported, so calls are then made directly.
fn proxy_from_env() -> Option<Proxy> {
    let mut values = PROXY_VARIABLES.into_iter().flat_map(env::var);
    let proxy = values.find(|value| !value.is_empty())?;
    if proxy.split_once("://").is_some_and(|(scheme, _)| scheme.starts_with("socks")) {
        return None;
    }
    let no_proxy = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).unwrap_or_default();
    let no_proxy = no_proxy.to_ascii_lowercase();
    Some(Proxy::custom(move |url| {
        let host = url.host_str()?;
        let is_exempt = no_proxy.split(',').any(|pattern| host_matches(host, pattern.trim()));
        (!is_exempt).then(|| proxy.clone())
    }))
}

/// Matches one entry of `NO_PROXY`. reqwest's own matcher knows neither `*.example.com` nor `10.*`,
/// and would send the keys for those hosts to the proxy.
fn host_matches(host: &str, pattern: &str) -> bool {
    if pattern.starts_with(['*', '.']) {
        host.ends_with(pattern.trim_start_matches('*'))
    } else if let Some(prefix) = pattern.strip_suffix('*') {
        host.starts_with(prefix)
    } else {
        host.trim_matches(['[', ']', '.']) == pattern.trim_matches(['[', ']', '.'])
    }
}
