//! Which other ends of a connection are trusted.

use std::net::IpAddr;

use ureq::tls::{Certificate, TlsConfig};

/// For calls that we make: the system's own certificate authorities, a company's among them.
pub fn system_trust() -> TlsConfig {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
    TlsConfig::builder().root_certs(roots.into()).build()
}

/// `host` is as a URL has it, so an IPv6 address is in brackets.
pub fn is_loopback_host(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
