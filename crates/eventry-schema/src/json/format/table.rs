//! Each format, with two regular languages that enclose it.

use jsonschema::formats;

use super::{address, time};
use crate::json::{budget::Budget, pattern};

/// A value of the `format` keyword that is asserted.
pub struct StringFormat {
    pub name: &'static str,
    /// Decides whether a string is of the format. The other fields say what follows from it, in
    /// terms that the checker can reason about.
    pub accepts: fn(&str) -> bool,
    pub sample: &'static str,
    /// A pattern that matches only strings of the format.
    pub subset_pattern: &'static str,
    /// A pattern that matches all strings of the format.
    pub superset_pattern: &'static str,
    pub max_length: Option<u64>,
    /// The formats that accept every string of this one.
    pub subset_of: &'static [&'static str],
}

impl StringFormat {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }
}

/// A pattern that must match the whole string, from parts.
macro_rules! whole {
    ($($part:expr),+) => { concat!("^(?:", $($part),+, ")$") };
}
/// All days but 29 February.
macro_rules! date {
    () => {
        "[0-9]{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
    };
}
macro_rules! any_date {
    () => {
        "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
    };
}
/// A time with its seconds, as anybody would write it.
macro_rules! time {
    () => {
        r"(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]+)?(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])"
    };
}
macro_rules! any_time {
    () => {
        concat!(
            r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::(?:[0-5][0-9]|60)(?:\.[0-9]+)?)?",
            "(?:[Zz]|[+-](?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2})"
        )
    };
}
macro_rules! label {
    () => {
        "[A-Za-z0-9](?:[A-Za-z0-9]{0,59}|[A-Za-z0-9]{0,8}-[A-Za-z0-9]{1,8})"
    };
}
macro_rules! host {
    () => {
        concat!("(?:", label!(), r"\.){1,3}[A-Za-z]{2,63}")
    };
}
macro_rules! email {
    () => {
        whole!(
            r#"(?:[A-Za-z0-9_+-]{1,64}|[A-Za-z0-9]{1,8}\.[A-Za-z0-9]{1,8}|"quoted name")@"#,
            host!()
        )
    };
}
macro_rules! path {
    () => {
        "(?:/[A-Za-z0-9._~-]+)*/?(?:\\?[A-Za-z0-9=&]*)?(?:#[A-Za-z0-9]*)?"
    };
}
macro_rules! uri {
    () => {
        concat!("[a-z]+://[a-z0-9.-]+", path!(), "|[a-z]+:[A-Za-z0-9:@.-]+")
    };
}

const IPV4: &str = whole!(
    r"(?:(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])\.){3}",
    "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"
);
const UUID: &str = whole!("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}");
const JSON_POINTER: &str = whole!("(?:/(?:[^~/]|~[01])*)*");
const REFERENCE: &str = whole!(uri!(), "|[A-Za-z0-9._~-]*", path!());

/// The defaults for an entry, which tell the checker next to nothing about the format.
const LOOSE: StringFormat = StringFormat {
    name: "",
    accepts: |_| true,
    sample: "example",
    subset_pattern: whole!("[a-z]*"),
    superset_pattern: "",
    max_length: None,
    subset_of: &[],
};

pub const FORMATS: &[StringFormat] = &[
    StringFormat {
        name: "date",
        accepts: formats::is_valid_date,
        sample: "2026-01-31",
        subset_pattern: whole!(date!()),
        superset_pattern: whole!(any_date!()),
        ..LOOSE
    },
    StringFormat {
        name: "time",
        accepts: time::is_time,
        sample: "09:30:00Z",
        subset_pattern: whole!(time!()),
        superset_pattern: whole!(any_time!()),
        ..LOOSE
    },
    StringFormat {
        name: "date-time",
        accepts: time::is_date_time,
        sample: "2026-01-31T09:30:00Z",
        subset_pattern: whole!(date!(), "[Tt]", time!()),
        superset_pattern: whole!(any_date!(), "[Tt ]", any_time!()),
        ..LOOSE
    },
    StringFormat {
        name: "duration",
        accepts: time::is_duration,
        sample: "PT5M",
        subset_pattern: time::DURATION,
        superset_pattern: time::DURATION,
        ..LOOSE
    },
    StringFormat {
        name: "email",
        accepts: address::is_email,
        sample: "name@example.com",
        subset_pattern: email!(),
        superset_pattern: whole!(
            r#"(?:"[\s\S]*"|[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]+)@(?:[A-Za-z0-9.-]+|\[[!-~]+\])"#
        ),
        max_length: Some((address::MAX_MAILBOX_LENGTH + 1 + address::MAX_HOST_LENGTH) as u64),
        subset_of: &["idn-email"],
    },
    StringFormat {
        name: "idn-email",
        accepts: address::is_idn_email,
        sample: "näme@example.com",
        subset_pattern: email!(),
        superset_pattern: r"^[\s\S]+@[\s\S]+$",
        ..LOOSE
    },
    StringFormat {
        name: "hostname",
        accepts: address::is_hostname,
        sample: "example.com",
        subset_pattern: whole!(host!(), "|", label!()),
        superset_pattern: whole!("[A-Za-z0-9._-]+"),
        max_length: Some(address::MAX_HOST_LENGTH as u64),
        subset_of: &["idn-hostname"],
    },
    StringFormat {
        name: "idn-hostname",
        accepts: address::is_idn_hostname,
        sample: "exämple.com",
        subset_pattern: whole!(host!()),
        superset_pattern: r"[\s\S]",
        ..LOOSE
    },
    StringFormat {
        name: "ipv4",
        accepts: formats::is_valid_ipv4,
        sample: "192.0.2.1",
        subset_pattern: IPV4,
        superset_pattern: IPV4,
        ..LOOSE
    },
    StringFormat {
        name: "ipv6",
        accepts: address::is_ipv6,
        sample: "2001:db8::1",
        subset_pattern: whole!(
            "(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|::[0-9a-f]{0,4}|",
            r"(?:[0-9a-f]{1,4}:){6}(?:1[0-9]{2}\.){3}1[0-9]{2}"
        ),
        superset_pattern: whole!("[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(?:%[A-Za-z0-9._-]+)?"),
        max_length: Some(45 + 1 + address::MAX_ZONE_LENGTH as u64),
        subset_of: &[],
    },
    StringFormat {
        name: "uuid",
        accepts: formats::is_valid_uuid,
        sample: "0b8f6c1e-5d52-4c0a-9a57-3f1f4d7e2a10",
        subset_pattern: UUID,
        superset_pattern: UUID,
        ..LOOSE
    },
    StringFormat {
        name: "uri",
        accepts: |text| address::is_url(text, formats::is_valid_uri),
        sample: "https://example.com/a",
        subset_pattern: whole!(uri!()),
        superset_pattern: whole!("[A-Za-z][A-Za-z0-9+.-]*:[!-~]*"),
        max_length: None,
        subset_of: &["uri-reference", "iri", "iri-reference"],
    },
    StringFormat {
        name: "uri-reference",
        accepts: |text| address::is_url(text, formats::is_valid_uri_reference),
        sample: "/example",
        subset_pattern: REFERENCE,
        superset_pattern: whole!("[!-~]*"),
        max_length: None,
        subset_of: &["iri-reference"],
    },
    StringFormat {
        name: "iri",
        accepts: |text| address::is_url(text, formats::is_valid_iri),
        sample: "https://example.com/ä",
        subset_pattern: whole!(uri!()),
        superset_pattern: whole!("[A-Za-z][A-Za-z0-9+.-]*:[^ ]*"),
        max_length: None,
        subset_of: &["iri-reference"],
    },
    StringFormat {
        name: "iri-reference",
        accepts: |text| address::is_url(text, formats::is_valid_iri_reference),
        sample: "/ä",
        subset_pattern: REFERENCE,
        superset_pattern: whole!("[^ ]*"),
        ..LOOSE
    },
    StringFormat {
        name: "uri-template",
        accepts: formats::is_valid_uri_template,
        sample: "/orders/{id}",
        ..LOOSE
    },
    StringFormat {
        name: "json-pointer",
        accepts: formats::is_valid_json_pointer,
        sample: "/example",
        subset_pattern: JSON_POINTER,
        superset_pattern: JSON_POINTER,
        ..LOOSE
    },
    StringFormat {
        name: "relative-json-pointer",
        accepts: formats::is_valid_relative_json_pointer,
        sample: "1/example",
        subset_pattern: whole!("[0-9](?:/[a-z]*)*"),
        superset_pattern: "^[0-9]",
        ..LOOSE
    },
    StringFormat {
        name: "regex",
        accepts: |text| pattern::is_regex(text, &Budget::new(usize::MAX)) == Ok(true),
        sample: "^[a-z]+$",
        ..LOOSE
    },
];
