//! Each format, with two regular languages that enclose it.

use jsonschema::formats;

use super::{Format, address, time};
use crate::json::{budget::Budget, pattern};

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
/// With its seconds, as anybody would write it.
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

/// For the entries that need not say more.
const LOOSE: Format = Format {
    name: "",
    accepts: |_| true,
    sample: "example",
    inner: whole!("[a-z]*"),
    outer: "",
    max_length: None,
    within: &[],
};

pub const FORMATS: &[Format] = &[
    Format {
        name: "date",
        accepts: formats::is_valid_date,
        sample: "2026-01-31",
        inner: whole!(date!()),
        outer: whole!(any_date!()),
        ..LOOSE
    },
    Format {
        name: "time",
        accepts: time::is_time,
        sample: "09:30:00Z",
        inner: whole!(time!()),
        outer: whole!(any_time!()),
        ..LOOSE
    },
    Format {
        name: "date-time",
        accepts: time::is_date_time,
        sample: "2026-01-31T09:30:00Z",
        inner: whole!(date!(), "[Tt]", time!()),
        outer: whole!(any_date!(), "[Tt ]", any_time!()),
        ..LOOSE
    },
    Format {
        name: "duration",
        accepts: time::is_duration,
        sample: "PT5M",
        inner: time::DURATION,
        outer: time::DURATION,
        ..LOOSE
    },
    Format {
        name: "email",
        accepts: address::is_email,
        sample: "name@example.com",
        inner: email!(),
        outer: whole!(
            r#"(?:"[\s\S]*"|[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]+)@(?:[A-Za-z0-9.-]+|\[[!-~]+\])"#
        ),
        max_length: Some((address::MAX_MAILBOX_LENGTH + 1 + address::MAX_HOST_LENGTH) as u64),
        within: &["idn-email"],
    },
    Format {
        name: "idn-email",
        accepts: address::is_idn_email,
        sample: "näme@example.com",
        inner: email!(),
        outer: r"^[\s\S]+@[\s\S]+$",
        ..LOOSE
    },
    Format {
        name: "hostname",
        accepts: address::is_hostname,
        sample: "example.com",
        inner: whole!(host!(), "|", label!()),
        outer: whole!("[A-Za-z0-9._-]+"),
        max_length: Some(address::MAX_HOST_LENGTH as u64),
        within: &["idn-hostname"],
    },
    Format {
        name: "idn-hostname",
        accepts: address::is_idn_hostname,
        sample: "exämple.com",
        inner: whole!(host!()),
        outer: r"[\s\S]",
        ..LOOSE
    },
    Format {
        name: "ipv4",
        accepts: formats::is_valid_ipv4,
        sample: "192.0.2.1",
        inner: IPV4,
        outer: IPV4,
        ..LOOSE
    },
    Format {
        name: "ipv6",
        accepts: address::is_ipv6,
        sample: "2001:db8::1",
        inner: whole!(
            "(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|::[0-9a-f]{0,4}|",
            r"(?:[0-9a-f]{1,4}:){6}(?:1[0-9]{2}\.){3}1[0-9]{2}"
        ),
        outer: whole!("[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*(?:%[A-Za-z0-9._-]+)?"),
        max_length: Some(45 + 1 + address::MAX_ZONE_LENGTH as u64),
        within: &[],
    },
    Format {
        name: "uuid",
        accepts: formats::is_valid_uuid,
        sample: "0b8f6c1e-5d52-4c0a-9a57-3f1f4d7e2a10",
        inner: UUID,
        outer: UUID,
        ..LOOSE
    },
    Format {
        name: "uri",
        accepts: |text| address::is_url(text, formats::is_valid_uri),
        sample: "https://example.com/a",
        inner: whole!(uri!()),
        outer: whole!("[A-Za-z][A-Za-z0-9+.-]*:[!-~]*"),
        max_length: None,
        within: &["uri-reference", "iri", "iri-reference"],
    },
    Format {
        name: "uri-reference",
        accepts: |text| address::is_url(text, formats::is_valid_uri_reference),
        sample: "/example",
        inner: REFERENCE,
        outer: whole!("[!-~]*"),
        max_length: None,
        within: &["iri-reference"],
    },
    Format {
        name: "iri",
        accepts: |text| address::is_url(text, formats::is_valid_iri),
        sample: "https://example.com/ä",
        inner: whole!(uri!()),
        outer: whole!("[A-Za-z][A-Za-z0-9+.-]*:[^ ]*"),
        max_length: None,
        within: &["iri-reference"],
    },
    Format {
        name: "iri-reference",
        accepts: |text| address::is_url(text, formats::is_valid_iri_reference),
        sample: "/ä",
        inner: REFERENCE,
        outer: whole!("[^ ]*"),
        ..LOOSE
    },
    Format {
        name: "uri-template",
        accepts: formats::is_valid_uri_template,
        sample: "/orders/{id}",
        ..LOOSE
    },
    Format {
        name: "json-pointer",
        accepts: formats::is_valid_json_pointer,
        sample: "/example",
        inner: JSON_POINTER,
        outer: JSON_POINTER,
        ..LOOSE
    },
    Format {
        name: "relative-json-pointer",
        accepts: formats::is_valid_relative_json_pointer,
        sample: "1/example",
        inner: whole!("[0-9](?:/[a-z]*)*"),
        outer: "^[0-9]",
        ..LOOSE
    },
    Format {
        name: "regex",
        accepts: |text| pattern::is_regex(text, &Budget::new(usize::MAX)) == Ok(true),
        sample: "^[a-z]+$",
        ..LOOSE
    },
];
