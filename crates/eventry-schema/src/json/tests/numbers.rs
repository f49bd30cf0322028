//! Numbers are the decimals that they spell, to the validator and to the checker.

use num_bigint::BigInt;
use proptest::{collection::vec, prelude::*, sample::select};

use super::*;
use crate::{
    Budget,
    json::{
        ExampleFields,
        number::Decimal,
        validate::{Judge, reasons},
    },
};

/// The validator's verdict, which the walk that explains it must share.
#[track_caller]
fn is_valid(schema: &JsonSchema, payload: &str) -> bool {
    let document = Document::parse(payload.as_bytes()).unwrap();
    let budget = Budget::for_payload(payload.len());
    let is_unexplained =
        reasons(&Judge::new(&schema.graph, &budget), document.root(), 1).is_empty();
    assert_eq!(accepts(schema, payload), is_unexplained, "{payload}");
    is_unexplained
}

fn changed(old: &str, new: &str) -> Comparison {
    let rule = Rule::Level(Level::Backward, Policy::Lenient);
    crate::compare(&source(new), &[source(old)], rule, &Uncached).unwrap()
}

#[test]
fn rounding_changes_no_verdict() {
    let cases: [(&str, &[&str], &[&str]); 14] = [
        (
            r#"{"type": "integer", "minimum": 1}"#,
            &["1.0", "0.1e1", "1e308"],
            &["0.99999999999999999999"],
        ),
        (
            r#"{"type": ["integer", "null"]}"#,
            &["null", "-0.0", "0e99999999999"],
            &["1e-400", "9007199254740992.5"],
        ),
        (r#"{"items": {"type": "integer"}}"#, &["[1, 2.0]"], &["[1.00000000000000000001]"]),
        (
            r#"{"minimum": -9223372036854775808}"#,
            &["-9223372036854775808.0"],
            &["-9223372036854775809"],
        ),
        (r#"{"maximum": 9007199254740992}"#, &["9007199254740992.0"], &["9007199254740993.0"]),
        (
            r#"{"exclusiveMinimum": 0}"#,
            &["1e-400", "1e-99999999999999999999999999999999999999999"],
            &["-0", "-1e-400"],
        ),
        (r#"{"exclusiveMaximum": 0.1}"#, &["0.09999999999999999999"], &["0.10"]),
        (
            r#"{"multipleOf": 0.01}"#,
            &["1e300", "123456789012345678901.23", "0"],
            &["1e-999999999", "0.07000000000000000001"],
        ),
        (
            r#"{"multipleOf": 3}"#,
            &["3e300", "18446744073709551618"],
            &["1e300", "18446744073709551617"],
        ),
        (
            r#"{"const": {"a": [1]}}"#,
            &[r#"{"a": [10e-1]}"#],
            &[r#"{"a": [1.00000000000000000001]}"#],
        ),
        (
            r#"{"enum": ["a", 9007199254740993]}"#,
            &["9007199254740993.0", r#""a""#],
            &["9007199254740992"],
        ),
        (r#"{"not": {"const": 0}}"#, &["1e-400"], &["-0.0"]),
        (
            r#"{"uniqueItems": true}"#,
            &["[0.1, 0.10000000000000000001]"],
            &[r#"[{"a": 9007199254740993, "b": "x"}, {"b": "\u0078", "a": 9007199254740993.0}]"#],
        ),
        (
            r#"{"maximum": 79228162514264337593543950335, "minimum": 1.00000000000000000001}"#,
            &["79228162514264337593543950335", "1.00000000000000000001"],
            &["79228162514264337593543950336", "1"],
        ),
    ];
    for (text, valid, invalid) in cases {
        let schema = parsed(text);
        valid.iter().for_each(|payload| assert!(is_valid(&schema, payload), "{text} {payload}"));
        invalid.iter().for_each(|payload| assert!(!is_valid(&schema, payload), "{text} {payload}"));
    }
}

#[test]
fn a_rounded_tag_takes_no_branch() {
    let branch =
        |tag| format!(r#"{{"required": ["v"], "properties": {{"v": {{"const": {tag}}}}}}}"#);
    let union = parsed(format!(r#"{{"oneOf": [{}]}}"#, [1, 2, 3, 4].map(branch).join(",")));
    assert!(is_valid(&union, r#"{"v": 2.0}"#));
    assert!(!is_valid(&union, r#"{"v": 2.00000000000000000001}"#));
}

#[test]
fn a_bound_is_shown_and_broken_with_every_digit() {
    let at_most =
        |last| format!(r#"{{"type": "integer", "maximum": 7922816251426433759354395033{last}}}"#);
    let finding = changed(&at_most(5), &at_most(4)).findings.remove(0);
    assert_eq!(
        finding.message,
        "the maximum fell from 79228162514264337593543950335 to 79228162514264337593543950334"
    );
    assert_eq!(finding.example.unwrap().to_string(), "79228162514264337593543950335");
    assert_eq!(changed(&at_most(4), &at_most(5)).verdict(), CompatibilityVerdict::Compatible);
}

#[test]
fn an_example_is_a_number_that_a_double_keeps_if_one_will_do() {
    let schema = parsed(r#"{"type": "integer", "minimum": 79228162514264337593543950335}"#);
    assert!(accepts(&schema, schema.example(ExampleFields::All).unwrap()));
}

/// The reading to compare with: a whole number of units of the 500th decimal place.
fn units(literal: &str) -> BigInt {
    let (mantissa, exponent) = literal.split_once('e').unwrap_or((literal, "0"));
    let places = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let zeros = 500 + exponent.parse::<i32>().unwrap() - places as i32;
    mantissa.replace('.', "").parse::<BigInt>().unwrap() * BigInt::from(10).pow(zeros as u32)
}

/// Numbers at the edges of doubles and of 64 bits, from so few parts that they often meet.
fn literal() -> impl Strategy<Value = String> {
    let whole = select(&[
        "0",
        "0",
        "1",
        "1",
        "3",
        "10",
        "9007199254740992",
        "9007199254740993",
        "9223372036854775808",
        "9223372036854775809",
        "18446744073709551615",
        "18446744073709551616",
    ]);
    let fraction = select(&[
        "",
        "",
        "",
        ".0",
        ".1",
        ".5",
        ".30",
        ".00000000000000000001",
        ".99999999999999999999",
    ]);
    let exponent = select(&["", "", "", "", "", "e0", "e+1", "e-1", "e22", "e280", "e-300"]);
    (select(&["", "", "-"]), whole, fraction, exponent)
        .prop_map(|(sign, whole, fraction, exponent)| [sign, whole, fraction, exponent].concat())
}

#[derive(Clone, Debug)]
struct Demand(&'static str, String);

impl Demand {
    fn text(&self) -> String {
        match self {
            Self("type", _) => r#"{"type": "integer"}"#.to_owned(),
            Self("enum", number) => format!(r#"{{"enum": [null, {number}]}}"#),
            Self(keyword, number) => format!(r#"{{"{keyword}": {number}}}"#),
        }
    }

    fn holds(&self, literal: &str) -> bool {
        let (value, number) = (units(literal), units(&self.1));
        match self.0 {
            "type" => value % units("1") == BigInt::ZERO,
            "multipleOf" => value % number == BigInt::ZERO,
            "minimum" => value >= number,
            "maximum" => value <= number,
            "exclusiveMinimum" => value > number,
            "exclusiveMaximum" => value < number,
            _ => value == number,
        }
    }
}

fn demand() -> impl Strategy<Value = Demand> {
    let keywords = &[
        "type",
        "multipleOf",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "const",
        "enum",
    ];
    (select(keywords), literal())
        .prop_map(|(keyword, number)| Demand(keyword, number))
        .prop_filter("a schema", |demand| JsonSchema::parse(&source(demand.text())).is_ok())
}

fn all_of(demands: &[Demand]) -> String {
    let parts = Vec::from_iter(demands.iter().map(Demand::text));
    format!(r#"{{"type": "number", "allOf": [{}]}}"#, parts.join(","))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_decimal_is_written_as_the_number_that_it_read(literal in literal()) {
        prop_assert_eq!(units(&Decimal::parse(&literal).to_string()), units(&literal));
    }

    #[test]
    fn the_validator_agrees_with_whole_arithmetic(demand in demand(), payloads in vec(literal(), 40)) {
        let (schema, unique) = (parsed(demand.text()), parsed(r#"{"uniqueItems": true}"#));
        for payload in payloads.iter().chain([&demand.1]) {
            prop_assert_eq!(is_valid(&schema, payload), demand.holds(payload), "{}", payload);
            let pair = format!("[{payload}, {}]", demand.1);
            prop_assert_eq!(is_valid(&unique, &pair), units(payload) != units(&demand.1), "{}", pair);
        }
    }

    #[test]
    fn the_checker_agrees_with_whole_arithmetic(
        old in vec(demand(), 1..4),
        new in vec(demand(), 1..3),
        payloads in vec(literal(), 40),
    ) {
        let breaks = |payload: &str| {
            old.iter().all(|demand| demand.holds(payload)) && !new.iter().all(|demand| demand.holds(payload))
        };
        let findings = changed(&all_of(&old), &all_of(&new)).findings;
        for finding in &findings {
            let example = finding.example.as_ref().map(ToString::to_string);
            prop_assert!(example.is_some_and(|example| breaks(&example)), "{}", finding);
        }
        let mut tried = payloads.iter().chain(old.iter().chain(&new).map(|demand| &demand.1));
        prop_assert!(!findings.is_empty() || !tried.any(|payload| breaks(payload)));
    }
}
