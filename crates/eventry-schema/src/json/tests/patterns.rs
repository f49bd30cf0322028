//! What patterns mean, where `javascript` cannot ask Node.

use serde_json::json;

use super::*;
use crate::json::pattern::{answers_of_each_engine, is_portable};

/// A pattern, strings that it matches, and strings that it does not.
const CASES: &[(&str, &[&str], &[&str])] = &[
    (r"^\b", &["Emile"], &["Émile"]),
    (r"^\B", &["Émile", ""], &["Emile"]),
    (r"^(?=.)\w\b", &["aé"], &["é", "ab"]),
    (r"^(?i)(?!x)\d\w$", &["1A"], &["٤a", "1é"]),
    (r"^[\w-.]+$", &["a-b.c"], &["a b", "a/"]),
    (r"^[\w-\.]+@", &["a-b.c@"], &["a b@"]),
    (r"^[\d-_]+$", &["1-_"], &["A"]),
    (r"^\Qa.b\E+$", &["a.b", "a.bb"], &["axb"]),
    (r"^[\Q]-a\E]\Q(", &["](", "-("], &["^("]),
    (r"^a\hb\H$", &["a\tbc", "a\u{a0}bc"], &["a\nbc", "a0bc", "a b "]),
    (r"^{id}/a{,2}}$", &["{id}/a{,2}}"], &["{id}/aa}"]),
    (r"^\@\_\<\>\y\é$", &["@_<>yé"], &["@_"]),
    (r"(?i)^[^\0-\u{10400}]$", &["😀"], &["a", "\u{10428}"]),
    (r"(?i)^straße\b", &["STRAßE"], &["STRASSE"]),
    (r"^a(?i:b)c((?i)d)e$", &["aBcDe"], &["ABcde", "abCde", "abcdE"]),
    (r"(?x) ^ a + \# # a comment", &["aa#"], &["a #"]),
    (r"\Aa\z", &["a"], &["a\n", "b\na"]),
    (r"a\Z", &["a", "a\n", "a\r\n"], &["a\n\n"]),
    (r"^a\Rb$", &["a\r\nb", "a\nb"], &["a b"]),
    (r"^\p{Digit}\p{Alnum}\p{InBasicLatin}$", &["1a~"], &["٣a~", "1é~", "1aé"]),
    (r"^\p{Alpha}\p{Alnum}\p{Punct}\p{XDigit}\pL\p{IsLatin}$", &["a1$Fбz"], &["11$Fбz", "a1$Gбz"]),
    (r"^a++b$", &["aab"], &["aa"]),
    (r"^a*+a$", &[], &["a", "aa"]),
    (r"^(?>a|ab)c$", &["ac"], &["abc"]),
    (r"^(?P<x>a|b)(?P=x)\x{41}\U0001F600$", &["aaA😀"], &["abA😀"]),
    (r"^(?=.)(<)?a(?(1)>|!)$", &["<a>", "a!"], &["<a!", "a>"]),
    (r"^[\uD83C-\uDBFF][\uDC00-\uDFFF]$", &["😀", "🎉"], &["a", "𐀀", "😀😀"]),
    (r"^(?:\uD83D[\uDE00-\uDE4F]|[a-z])+$", &["a😀b"], &["🎉"]),
    (r"^(\uD83C|\uD83D)(?:\uDF89!|\uDE00)$", &["🎉!", "😀"], &["🎉"]),
    (r"^[\uD83C-\uDBFF\uDC00-\uDFFF]+$", &["😀🎉"], &["a"]),
    (r"^[^\u0000-\uD7FF\uE000-\uFFFF]$", &["😀"], &["\u{d7ff}", "\u{e000}"]),
    (r"^[a-z]{2,2000000}$", &["abc"], &["a", "ab1"]),
    (r"^(?:ab|c){1,2147483647}$", &["abcab"], &["aba"]),
];

#[test]
fn patterns_of_each_dialect_mean_what_their_authors_meant() {
    for (pattern, matched, unmatched) in CASES {
        let expected = matched.iter().map(|text| (text, true));
        for (text, matches) in expected.chain(unmatched.iter().map(|text| (text, false))) {
            let keyed = json!({*text: 1});
            let verdicts = [
                accepts(&parsed(json!({"pattern": pattern})), json!(text)),
                accepts(&parsed(json!({"propertyNames": {"pattern": pattern}})), &keyed),
                !accepts(&parsed(json!({"patternProperties": {*pattern: false}})), &keyed),
                undeclared(&parsed(json!({"patternProperties": {*pattern: {}}})), &keyed)
                    .is_empty(),
            ];
            let answers = [&verdicts[..], &answers_of_each_engine(pattern, text)].concat();
            assert!(
                answers.iter().all(|answer| *answer == matches),
                "{pattern} {text} {answers:?}"
            );
        }
        assert!(accepts(&parsed(json!({"format": "regex"})), json!(pattern)), "{pattern}");
    }
}

#[test]
fn what_is_no_pattern_is_refused_with_the_cause() {
    let deep = "(".repeat(10_000);
    for (pattern, cause) in [
        ("(a", "a group is not closed"),
        ("a)", "closes no group"),
        ("[a", "a class is not closed"),
        ("[z-a]", "out of order"),
        ("*.json", "nothing to repeat"),
        (r"\p{Letters}", "no known property"),
        (r"(?<a>x)\k<b>", "names no group"),
        ("a\\", "ends in a backslash"),
        (&deep, "nests too deeply"),
        (&r"\p{L}".repeat(6000), "too large"),
    ] {
        assert!(refusal(json!({"pattern": pattern})).contains(cause), "{pattern}");
        assert!(!accepts(&parsed(json!({"format": "regex"})), json!(pattern)), "{pattern}");
    }
}

#[test]
fn a_stored_pattern_that_calls_a_group_opens_and_passes_nothing_that_reaches_the_call() {
    let schema = parsed(json!({"not": {"pattern": r"^(?=.)(a)\g<1>"}}));
    assert!(schema.strict_faults()[0].0.contains("a call of a group"));
    assert!(accepts(&schema, json!("b")) && !accepts(&schema, json!("ab")));
}

#[test]
fn a_mistake_that_a_stored_pattern_may_have_is_refused_in_a_new_one() {
    for pattern in ["^(?=a)a**", "(?=a)a{2,1}"] {
        assert!(!parsed(json!({"pattern": pattern})).strict_faults().is_empty(), "{pattern}");
        assert!(!accepts(&parsed(json!({"format": "regex"})), json!(pattern)), "{pattern}");
    }
}

#[test]
fn a_word_boundary_is_the_same_for_the_checker_and_the_validator() {
    let [boundary, word] = [r"^\b", r"^\w"].map(|text| json!({"type": "string", "pattern": text}));
    assert_eq!(
        decided(&boundary, &word, Policy::Strict).verdict(),
        CompatibilityVerdict::Compatible
    );
    assert!(!accepts(&parsed(&boundary), json!("Émile")));
}

#[test]
fn the_checker_reads_the_other_dialects() {
    for (old, new, verdict) in [
        (r"^[\w-.]+$", r"^[\w.\-]+$", CompatibilityVerdict::Compatible),
        (r"^\Qa.b\E\h$", r"^a\.b\s$", CompatibilityVerdict::Incompatible),
        (r"(?i)^a$", r"^[aA]$", CompatibilityVerdict::Compatible),
        (r"^[\uD83C-\uDBFF][\uDC00-\uDFFF]$", r"^[a-z]$", CompatibilityVerdict::Incompatible),
    ] {
        let [old, new] = [old, new].map(|text| json!({"type": "string", "pattern": text}));
        assert_eq!(decided(&old, &new, Policy::Strict).verdict(), verdict, "{old}");
    }
}

#[test]
fn only_what_javascript_reads_alike_is_exported() {
    for pattern in [r"^[\w-.]+$", r"(?<a>x)\k<a>", r"\p{L}+?", "[(?i)]", r"\\h"] {
        assert!(is_portable(pattern), "{pattern}");
    }
    for pattern in [r"\h", r"[\Qa\E]", "(?i)a", "a{2}+", r"a\z", "(?>a)", r"\x{41}"] {
        assert!(!is_portable(pattern), "{pattern}");
    }
}

#[test]
fn long_patterns_are_shown_where_they_differ() {
    let start = "(alpha|beta|gamma|delta)-".repeat(6);
    let [old, new] = ["[0-9]+", "[0-8]+"]
        .map(|end| json!({"type": "string", "pattern": format!("^{start}{end}$")}));
    assert_eq!(
        decided(&old, &new, Policy::Strict).findings[0].message,
        "the pattern changed from `…eta|gamma|delta)-[0-9]+$` to `…eta|gamma|delta)-[0-8]+$`"
    );
}
