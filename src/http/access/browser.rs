//! Refusing the requests that another site's page makes a browser send.

use axum::{
    extract::Request,
    http::{
        header::{HOST, ORIGIN},
        uri::Authority,
    },
};

use crate::http::{ApiError, Code, loopback::is_loopback_host};

/// A form can post to any address, and a browser adds the password that it has remembered.
pub(super) fn refuse_cross_site_write(request: &Request) -> Result<(), ApiError> {
    if request.method().is_safe() {
        return Ok(());
    }
    let header = |name| request.headers().get(name).map(|value| value.as_bytes());
    let is_own = match (header("sec-fetch-site"), request.headers().get(ORIGIN)) {
        (Some(site), _) => matches!(site, b"same-origin" | b"none"),
        (None, Some(origin)) => {
            origin.as_bytes().splitn(3, |byte| *byte == b'/').nth(2) == header("host")
        }
        (None, None) => true,
    };
    if is_own {
        Ok(())
    } else {
        Err(ApiError::new(Code::Forbidden, "Another site's page cannot post here."))
    }
}

/// Detects DNS rebinding: a site can point its own name at 127.0.0.1, and its pages then count as
/// ours.
pub(super) fn foreign_host_error(request: &Request) -> Option<ApiError> {
    let header = request.headers().get(HOST)?.as_bytes();
    if header.strip_prefix(b"127.0.0.1:").is_some_and(|port| port.iter().all(u8::is_ascii_digit)) {
        return None;
    }
    let is_local = Authority::try_from(header).is_ok_and(|authority| {
        let host = authority.host().to_ascii_lowercase();
        is_loopback_host(&host) || host.ends_with(".localhost")
    });
    let message = "A server with no key answers only to localhost and loopback addresses.";
    (!is_local).then(|| ApiError::new(Code::Forbidden, message))
}
