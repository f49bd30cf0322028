//! Hosts, mail addresses and URIs.

use std::sync::LazyLock;

use jsonschema::formats;
use regex::Regex;

pub const MAX_HOST_LENGTH: usize = 253;
pub const MAX_MAILBOX_LENGTH: usize = 64;
pub const MAX_ZONE_LENGTH: usize = 32;
const MAX_LABEL_LENGTH: usize = 63;

/// A name that DNS resolves. Real ones have hyphens where IDNA reserves them, underscores, and a
/// final dot if they are fully qualified.
pub fn is_hostname(text: &str) -> bool {
    text.len() <= MAX_HOST_LENGTH && labels(text).all(is_label)
}

pub fn is_idn_hostname(text: &str) -> bool {
    let is_idn_label = |label| is_label(label) || formats::is_valid_idn_hostname(label);
    formats::is_valid_idn_hostname(text)
        || text.chars().count() <= MAX_HOST_LENGTH && labels(text).all(is_idn_label)
}

fn labels(host: &str) -> impl Iterator<Item = &str> {
    host.strip_suffix('.').unwrap_or(host).split('.')
}

fn is_label(label: &str) -> bool {
    (1..=MAX_LABEL_LENGTH).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        && !label.starts_with('-')
        && !label.ends_with('-')
}

pub fn is_email(text: &str) -> bool {
    text.is_ascii() && is_address(text, is_hostname)
}

pub fn is_idn_email(text: &str) -> bool {
    is_address(text, is_idn_hostname)
}

/// RFC 5321's `Mailbox`, with RFC 6531's characters: an address with no name around it.
fn is_address(text: &str, is_host: fn(&str) -> bool) -> bool {
    static LOCAL_PART: LazyLock<Regex> = LazyLock::new(|| {
        let atom = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~[:^ascii:]-]+";
        let quoted = r#""(?:[\t !#-\[\]-~[:^ascii:]]|\\[\t -~])*""#;
        Regex::new(&format!(r"^(?:{atom}(?:\.{atom})*|{quoted})$")).expect("a regex")
    });
    let Some((local, domain)) = text.rsplit_once('@') else { return false };
    let is_domain = match domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(literal) => match literal.split_once(':') {
            Some((tag, ip)) => tag.eq_ignore_ascii_case("IPv6") && formats::is_valid_ipv6(ip),
            None => formats::is_valid_ipv4(literal),
        },
        // A host's name may have an underscore or a final dot, but mail is not delivered to such a
        // name.
        None => !domain.contains('_') && !domain.ends_with('.') && is_host(domain),
    };
    is_domain && local.chars().count() <= MAX_MAILBOX_LENGTH && LOCAL_PART.is_match(local)
}

/// Libraries write a link-local address with its zone, as in `fe80::1%eth0`.
pub fn is_ipv6(text: &str) -> bool {
    let Some((address, zone)) = text.split_once('%') else { return formats::is_valid_ipv6(text) };
    formats::is_valid_ipv6(address)
        && (1..=MAX_ZONE_LENGTH).contains(&zone.len())
        && zone.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// Whether it is a URI of some kind, apart from the characters that the URL standard leaves
/// unescaped after the host. JavaScript and pydantic follow that standard.
pub fn is_url(text: &str, is_strictly: fn(&str) -> bool) -> bool {
    is_strictly(text) || {
        let (head, query) = text.split_at(text.find(['?', '#']).unwrap_or(text.len()));
        let path_start = head.find("//").map_or(0, |slashes| {
            head[slashes + 2..].find('/').map_or(head.len(), |length| slashes + 2 + length)
        });
        let (origin, path) = head.split_at(path_start);
        let path = path.replace(['[', ']', '|', '^'], "_");
        let query = query.replace(['[', ']', '|', '^', '{', '}', '`'], "_");
        is_strictly(&format!("{origin}{path}{query}"))
    }
}
