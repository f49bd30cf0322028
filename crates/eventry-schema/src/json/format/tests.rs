use proptest::{prelude::*, sample::select, string::string_regex};
use regex::Regex;
use serde_json::json;

use super::table::{FORMATS, StringFormat};
use crate::json::tests::{accepts, parsed, seeded};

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
    for StringFormat {
        name,
        sample,
        subset_pattern,
        superset_pattern,
        max_length,
        subset_of,
        ..
    } in FORMATS
    {
        let schema = parsed(json!({"format": name}));
        let wider: Vec<_> = subset_of.iter().map(|name| parsed(json!({"format": name}))).collect();
        assert!(schema.warnings().is_empty() && accepts(&schema, json!(sample)), "{name}");
        let texts = select(vec![subset_pattern, superset_pattern])
            .prop_flat_map(|pattern| nearby(pattern, sample));
        let [subset_pattern, superset_pattern] =
            [subset_pattern, superset_pattern].map(|pattern| Regex::new(pattern).unwrap());
        proptest!(seeded(), |(text in texts)| {
            let is_valid = accepts(&schema, json!(text));
            let is_enclosed = superset_pattern.is_match(&text)
                && max_length.is_none_or(|most| text.chars().count() as u64 <= most)
                && wider.iter().all(|wider| accepts(wider, json!(text)));
            prop_assert!(if is_valid { is_enclosed } else { !subset_pattern.is_match(&text) }, "{}", name);
        });
    }
}

#[test]
fn what_the_rfc_allows_is_allowed() {
    use jsonschema::formats::*;

    type Check = fn(&str) -> bool;
    let checks: [(&str, Check); 9] = [
        ("time", is_valid_time),
        ("date-time", is_valid_datetime),
        ("duration", is_valid_duration),
        ("hostname", is_valid_hostname),
        ("idn-hostname", is_valid_idn_hostname),
        ("email", |text| !text.contains('<') && is_valid_email(text)),
        ("idn-email", |text| !text.contains('<') && is_valid_idn_email(text)),
        ("ipv6", is_valid_ipv6),
        ("uri", is_valid_uri),
    ];
    for (name, is_in_rfc) in checks {
        let format = StringFormat::named(name).unwrap();
        proptest!(seeded(), |(text in nearby(format.subset_pattern, format.sample))| {
            prop_assert!((format.accepts)(&text) || !is_in_rfc(&text), "{}", name);
        });
    }
}

#[track_caller]
fn assert_format(name: &str, valid: &[&str], invalid: &[&str]) {
    let schema = parsed(json!({"format": name}));
    let superset_pattern = Regex::new(StringFormat::named(name).unwrap().superset_pattern).unwrap();
    for text in valid {
        assert!(accepts(&schema, json!(text)) && superset_pattern.is_match(text), "{name} {text}");
    }
    for text in invalid {
        assert!(!accepts(&schema, json!(text)), "{name} {text}");
    }
}

#[test]
fn durations_are_those_that_libraries_write() {
    let java = ["PT1H5S", "PT0.5S", "PT-0.5S", "PT-6H-3M", "P1Y-3D", "PT0S", "P0D"];
    let others =
        ["P1Y35DT5S", "-PT1.5S", "-P1DT1H", "P10675199DT2H48M5.4775807S", "P1W2D", "PT1,5H"];
    let invalid = [
        "", "P", "PT", "P1DT", "P1", "P1H", "PT1D", "P2D1Y", "PT1S1S", "PT.5S", "PT1.S",
        "PT1.5H1M", "--PT1S", "pt1s", "PT1S\n", "P২Y", "1h5s", "01:00:05",
    ];
    assert_format("duration", &[&java[..], &others].concat(), &invalid);
}

#[test]
fn times_need_an_offset_but_no_seconds() {
    let valid =
        ["09:30Z", "09:30+01:00", "00:00:05+00:09:21", "09:30:00.1234567-08:00", "23:59:60Z"];
    let invalid = [
        "09:30:00",
        "09:30",
        "09Z",
        "24:00Z",
        "09:60Z",
        "09:30.5Z",
        "09:30:60Z",
        "09:30:00+0100",
        "09:30:00+01:00:60",
        "09:30:00Z:00",
        "09:30:00+01:00[Europe/Paris]",
        "09:3äZ",
    ];
    assert_format("time", &valid, &invalid);
    for date in ["2026-01-31T", "2026-01-31 "] {
        let (valid, invalid) =
            (valid.map(|time| date.to_owned() + time), invalid.map(|time| date.to_owned() + time));
        assert_format(
            "date-time",
            &valid.each_ref().map(String::as_str),
            &invalid.each_ref().map(String::as_str),
        );
    }
    assert_format("date-time", &[], &["2026-01-31", "2026-02-30T09:30Z", "2026-01-31_09:30Z"]);
}

#[test]
fn hosts_are_called_what_real_ones_are() {
    let long = format!("{}.com", "a".repeat(64));
    let hosts = ["r3---sn-abc.example.com", "xn--ls8h.la", "1password.com", "localhost"];
    let invalid = ["", ".", "a..b", ".a", "-a.com", "a-.com", "a b", "a:80", "a.com..", &long];
    for name in ["hostname", "idn-hostname"] {
        assert_format(name, &hosts, &invalid);
        assert_format(name, &["shop_web_1", "example.com."], &[]);
    }
    assert_format("hostname", &[], &["bücher.de"]);
    assert_format("idn-hostname", &["bücher.de", "r3---sn.bücher.de"], &["-ü.de"]);
    for name in ["email", "idn-email"] {
        hosts.iter().for_each(|host| assert_format(name, &[&format!("a@{host}")], &[]));
        invalid.iter().for_each(|host| assert_format(name, &[], &[&format!("a@{host}")]));
    }
}

#[test]
fn an_email_address_has_nothing_around_it() {
    let valid = ["o'neil+x@a.com", r#""a@\" b"@a.com"#, "a@[192.0.2.1]", "a@[IPv6:::1]"];
    let invalid = [
        "Name <a@example.com>",
        " a@example.com",
        "a@example.com ",
        "<a@example.com>",
        "a",
        "@a.com",
        "a..b@a.com",
        ".a@a.com",
        "a@b@a.com",
        "a@a.com.",
        "a@a_b.com",
        "a@[300.0.0.1]",
        "ä@a.com",
    ];
    assert_format("email", &valid, &invalid);
}

#[test]
fn addresses_are_those_that_libraries_write() {
    let valid = ["fe80:0:0:0:0:0:0:1%3", "fe80::1%eth0", "::ffff:192.0.2.1"];
    assert_format("ipv6", &valid, &["fe80::1%", "fe80::1%a b", "fe80::/64", "[::1]", "1.2.3.4%1"]);

    let valid =
        ["https://a.com/a|b[0]^?q[]={x}|^`#{}[]", "https://a.com?b[]=1", "http://[::1]/[a]"];
    let invalid =
        ["https://a.com/a b", "https://a|b.com/", "https://[a]/", "https://a.com/<a>", r"\\a\b"];
    for name in ["uri", "uri-reference", "iri", "iri-reference"] {
        assert_format(name, &valid, &invalid);
    }
    assert_format("uri", &[], &["/a[0]", "a.com"]);
}
