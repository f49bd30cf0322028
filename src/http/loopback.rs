//! Telling whether a host is this machine.

use std::net::IpAddr;

/// `host` is as a URL has it, so an IPv6 address is in brackets.
pub fn is_loopback_host(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
