//! Patterns against Node's `RegExp`. `PROPTEST_CASES` makes the test longer.

use std::{
    env,
    io::{self, Write},
    process::{Command, Stdio},
};

use proptest::{
    collection::vec, prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner,
};
use serde_json::json;

use super::*;
use crate::json::pattern::{Pattern, answers_of_each_engine};

/// For each pattern, whether it matches each string. A pattern that the `u` flag refuses is read
/// without it, and then says nothing about strings with astral characters. Each start is tried by
/// itself, since V8 would also try the middle of such a character.
const ORACLE: &str = r"
const [patterns, strings] = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const compile = (text, flags) => { try { return new RegExp(text, flags); } catch { return null; } };
const matches = (regex, string) => {
  const starts = [...string].reduce((at, next) => [...at, at.at(-1) + next.length], [0]);
  return starts.some((start) => { regex.lastIndex = start; return regex.test(string); });
};
console.log(JSON.stringify(patterns.map(([flags, text]) => {
  const regex = compile(text, flags + 'uy') ?? (/\\[pP]|\\u\{|\\uD83D|😀/.test(text) ? null : compile(text, flags + 'y'));
  return strings.map((string) => regex && (regex.unicode || !string.includes('😀')) ? matches(regex, string) : null);
})));";

#[rustfmt::skip]
const ATOMS: &[&str] = &[
    "a", "a", "b", "b", "A", "1", "é", "😀", " ", "-", ".", ".", r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\n",
    "[ab]", "[^a]", "[a-z]", r"[^\W\d]", r"[\s\S]", "[^]", "[]", "[é-😀]", r"[\b-]", r"\p{L}", r"\p{Lu}",
    r"\P{Nd}", r"\p{Script=Latin}", r"\u00e9", r"\u{1F600}", r"\uD83D\uDE00", r"\x61", r"\cJ", r"\1", r"\1", r"\2",
    r"\k<n>", r"[\w-.]", r"[a-\d]", "{", "}", "]", r"\-", r"\141", r"\8", r"\c",
];
const ANCHORS: &[&str] = &["^", "$", r"\b", r"\B"];
const GROUPS: &[&str] = &["(", "(", "(?:", "(?<n>", "(?=", "(?!", "(?<=", "(?<!"];
const QUANTIFIERS: &[&str] = &["*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}", "{1,2}?"];
const CHARACTERS: &[&str] =
    &["a", "a", "a", "b", "b", "A", "1", "é", "É", "😀", " ", "-", "\n", "\u{2028}", "٤", "_"];

/// The flags, and the text.
fn pattern() -> impl Strategy<Value = (&'static str, String)> {
    let repeated =
        || (select(ATOMS), select(QUANTIFIERS)).prop_map(|parts| [parts.0, parts.1].concat());
    let leaf = prop_oneof![
        3 => select(ATOMS).prop_map(str::to_owned),
        2 => repeated(),
        1 => select(ANCHORS).prop_map(str::to_owned),
    ];
    let body = leaf.prop_recursive(4, 16, 3, |inner| {
        let quantifier = prop_oneof![Just(""), select(QUANTIFIERS)];
        prop_oneof![
            3 => vec(inner.clone(), 2..5).prop_map(|parts| parts.concat()),
            1 => vec(inner.clone(), 2..4).prop_map(|parts| parts.join("|")),
            3 => (select(GROUPS), inner, quantifier)
                .prop_map(|(open, inside, quantifier)| format!("{open}{inside}){quantifier}")),
        ]
    });
    let start = select(&["", "", "^", "^", "^(a|b?)", "(?<n>.)"][..]);
    let text = (start, body, select(&["", "$"][..]))
        .prop_map(|(start, body, end)| format!("{start}{body}{end}"));
    (select(&["", "", "", "", "i", "m", "s"][..]), text)
}

fn ask_node(patterns: &[(&str, String)], strings: &[String]) -> Option<Vec<Vec<Option<bool>>>> {
    let mut node = Command::new("node");
    let node = node.args(["-e", ORACLE]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let Ok(mut node) = node else {
        assert!(
            env::var("CI").as_deref() != Ok("true"),
            "CI must test patterns, which needs Node."
        );
        io::stderr()
            .write_all(b"\nNot testing patterns against RegExp, which needs Node.\n")
            .unwrap();
        return None;
    };
    node.stdin
        .take()
        .unwrap()
        .write_all(json!([patterns, strings]).to_string().as_bytes())
        .unwrap();
    Some(serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap())
}

#[test]
fn the_validator_and_the_checker_agree_with_node() {
    let mut runner = TestRunner::new(seeded());
    let count = 6 * runner.config().cases as usize;
    let string = vec(select(CHARACTERS), 0..5).prop_map(|parts| parts.concat());
    let (patterns, strings) =
        (vec(pattern(), count), vec(string, 48)).new_tree(&mut runner).unwrap().current();
    let Some(answers) = ask_node(&patterns, &strings) else { return };

    let (mut matched, mut unmatched) = (0, 0);
    for ((flags, text), answers) in patterns.iter().zip(answers) {
        // Case folding after a negated property is the one point on which the `v` flag is followed.
        if answers.iter().all(Option::is_none) || *flags == "i" && text.contains(r"\P") {
            continue;
        }
        let text = if flags.is_empty() { text.clone() } else { format!("(?{flags}){text}") };
        assert_eq!(Pattern::compile(&text).err(), None);
        let mut sides = [Vec::new(), Vec::new()];
        for (string, expected) in strings.iter().zip(answers) {
            let Some(expected) = expected else { continue };
            let ours = answers_of_each_engine(&text, string);
            assert!(ours.iter().all(|ours| *ours == expected), "{text} on {string:?}: {ours:?}");
            sides[usize::from(expected)].push(string);
        }
        (matched, unmatched) = (matched + sides[1].len(), unmatched + sides[0].len());
        assert_automata_agree(&text, &sides);
    }
    assert!(matched > count && unmatched > count, "{matched} {unmatched}");
}

/// Runs the trees that the checker's automata are built from, on the strings that Node has sorted.
fn assert_automata_agree(text: &str, [unmatched, matched]: &[Vec<&String>; 2]) {
    let Some(parts) = crate::json::pattern::conjuncts(text) else { return };
    let build = |hir| regex_automata::meta::Builder::new().build_from_hir(hir).unwrap();
    let parts = Vec::from_iter(parts.iter().map(|(hir, sign)| (build(hir), *sign)));
    let matches = |string: &&String| {
        parts.iter().all(|(regex, sign)| regex.is_match(string.as_str()) == *sign)
    };
    assert!(matched.iter().all(matches) && !unmatched.iter().any(matches), "{text}");
}
