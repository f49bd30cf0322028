//! What the search knows of each format: two regular languages that enclose it.

use super::need::Span;

pub struct Format {
    pub name: &'static str,
    pub sample: &'static str,
    /// Matches only strings of the format.
    pub inner: &'static str,
    /// Matches all of them.
    pub outer: &'static str,
    pub max_length: Option<u64>,
    /// The formats that hold all its strings.
    pub within: &'static [&'static str],
}

impl Format {
    pub fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    pub fn lengths(&self) -> Span {
        self.max_length.map_or(Span::ANY, Span::at_most)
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
macro_rules! time {
    ($seconds:literal) => {
        concat!(
            "(?:[01][0-9]|2[0-3]):[0-5][0-9]:",
            $seconds,
            r"(?:\.[0-9]+)?(?:[Zz]|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])"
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
    sample: "example",
    inner: whole!("[a-z]*"),
    outer: "",
    max_length: None,
    within: &[],
};

pub const FORMATS: &[Format] = &[
    Format {
        name: "date",
        sample: "2026-01-31",
        inner: whole!(date!()),
        outer: whole!(any_date!()),
        ..LOOSE
    },
    Format {
        name: "time",
        sample: "09:30:00Z",
        inner: whole!(time!("[0-5][0-9]")),
        outer: whole!(time!("(?:[0-5][0-9]|60)")),
        ..LOOSE
    },
    Format {
        name: "date-time",
        sample: "2026-01-31T09:30:00Z",
        inner: whole!(date!(), "[Tt]", time!("[0-5][0-9]")),
        outer: whole!(any_date!(), "[Tt]", time!("(?:[0-5][0-9]|60)")),
        ..LOOSE
    },
    Format {
        name: "duration",
        sample: "PT5M",
        inner: whole!("P[0-9]+[YMWD]|PT[0-9]+[HMS]|P[0-9]+DT[0-9]+H"),
        outer: "^[Pp][0-9A-Za-z]{2,}$",
        ..LOOSE
    },
    Format {
        name: "email",
        sample: "name@example.com",
        inner: email!(),
        outer: whole!(
            r#"(?:"[\s\S]*"|[A-Za-z0-9!#$%&'*+/=?^_`{|}~.-]+)@(?:[A-Za-z0-9.-]+|\[[!-~]+\])"#
        ),
        max_length: Some(318),
        within: &["idn-email"],
    },
    Format {
        name: "idn-email",
        sample: "näme@example.com",
        inner: email!(),
        outer: r"^[\s\S]+@[\s\S]+$",
        ..LOOSE
    },
    Format {
        name: "hostname",
        sample: "example.com",
        inner: whole!(host!(), "|", label!()),
        outer: whole!("[A-Za-z0-9.-]+"),
        max_length: Some(253),
        within: &[],
    },
    Format {
        name: "idn-hostname",
        sample: "exämple.com",
        inner: whole!(host!()),
        outer: r"[\s\S]",
        ..LOOSE
    },
    Format { name: "ipv4", sample: "192.0.2.1", inner: IPV4, outer: IPV4, ..LOOSE },
    Format {
        name: "ipv6",
        sample: "2001:db8::1",
        inner: whole!(
            "(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|::[0-9a-f]{0,4}|",
            r"(?:[0-9a-f]{1,4}:){6}(?:1[0-9]{2}\.){3}1[0-9]{2}"
        ),
        outer: whole!("[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*"),
        max_length: Some(45),
        within: &[],
    },
    Format {
        name: "uuid",
        sample: "0b8f6c1e-5d52-4c0a-9a57-3f1f4d7e2a10",
        inner: UUID,
        outer: UUID,
        ..LOOSE
    },
    Format {
        name: "uri",
        sample: "https://example.com/a",
        inner: whole!(uri!()),
        outer: whole!("[A-Za-z][A-Za-z0-9+.-]*:[!-~]*"),
        max_length: None,
        within: &["uri-reference", "iri", "iri-reference"],
    },
    Format {
        name: "uri-reference",
        sample: "/example",
        inner: REFERENCE,
        outer: whole!("[!-~]*"),
        max_length: None,
        within: &["iri-reference"],
    },
    Format {
        name: "iri",
        sample: "https://example.com/ä",
        inner: whole!(uri!()),
        outer: whole!("[A-Za-z][A-Za-z0-9+.-]*:[^ ]*"),
        max_length: None,
        within: &["iri-reference"],
    },
    Format {
        name: "iri-reference",
        sample: "/ä",
        inner: REFERENCE,
        outer: whole!("[^ ]*"),
        ..LOOSE
    },
    Format { name: "uri-template", sample: "/orders/{id}", ..LOOSE },
    Format {
        name: "json-pointer",
        sample: "/example",
        inner: JSON_POINTER,
        outer: JSON_POINTER,
        ..LOOSE
    },
    Format {
        name: "relative-json-pointer",
        sample: "1/example",
        inner: whole!("[0-9](?:/[a-z]*)*"),
        outer: "^[0-9]",
        ..LOOSE
    },
    Format { name: "regex", sample: "^[a-z]+$", ..LOOSE },
];

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, string::string_regex};
    use regex::Regex;
    use serde_json::json;

    use super::*;
    use crate::schema::json::tests::{accepts, parsed, seeded};

    /// Strings of a format and just beside it.
    fn nearby(pattern: &str, sample: &'static str) -> impl Strategy<Value = String> + use<> {
        let unanchored = pattern.trim_start_matches('^').trim_end_matches('$');
        let base = prop_oneof![string_regex(unanchored).unwrap(), Just(sample.to_owned())];
        (base, any::<prop::sample::Index>(), "[ -~ä\n]{0,2}", 0..3_usize).prop_map(
            |(text, at, new, cut)| {
                let mut characters: Vec<_> = text.chars().collect();
                let at = at.index(characters.len() + 1);
                characters.splice(at..(at + cut).min(characters.len()), new.chars());
                String::from_iter(characters)
            },
        )
    }

    #[test]
    fn each_format_lies_between_its_two_patterns() {
        for Format { name, sample, inner, outer, max_length, within } in FORMATS {
            let schema = parsed(json!({"format": name}));
            let wider: Vec<_> = within.iter().map(|name| parsed(json!({"format": name}))).collect();
            assert!(schema.warnings().is_empty() && accepts(&schema, json!(sample)), "{name}");
            let texts = select(vec![inner, outer]).prop_flat_map(|pattern| nearby(pattern, sample));
            let [inner, outer] = [inner, outer].map(|pattern| Regex::new(pattern).unwrap());
            proptest!(seeded(), |(text in texts)| {
                let is_valid = accepts(&schema, json!(text));
                let is_enclosed = outer.is_match(&text)
                    && max_length.is_none_or(|most| text.chars().count() as u64 <= most)
                    && wider.iter().all(|wider| accepts(wider, json!(text)));
                prop_assert!(if is_valid { is_enclosed } else { !inner.is_match(&text) }, "{}", name);
            });
        }
    }

    #[test]
    fn an_email_address_has_nothing_around_it_that_could_make_it_long() {
        let schema = parsed(json!({"format": "email"}));
        for padded in
            ["Name <a@example.com>", " a@example.com", "a@example.com ", "<a@example.com>"]
        {
            assert!(!accepts(&schema, json!(padded)), "{padded}");
        }
    }
}
