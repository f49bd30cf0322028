//! Patterns as syntax trees that an automaton can follow.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use regex_syntax::hir::{Hir, HirKind, Look};

static LOOK_AHEAD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\(\?([=!])").expect("a regex"));

/// The pattern matches where each of these trees matches or, if it is marked false, does not.
///
/// An automaton has no look-ahead. But `^(?!tmp_)[a-z_]+$`, its usual form, only says two things
/// of one string. Other look-around, and back-references, give `None`.
pub fn conjuncts(pattern: &str) -> Option<Vec<(Hir, bool)>> {
    // The parser knows no look-ahead either, so each is passed through it as a named group.
    let mut signs = Vec::new();
    let marked = LOOK_AHEAD.replace_all(pattern, |found: &Captures| {
        signs.push(&found[1] == "=");
        format!("(?<{}>", group_name(signs.len() - 1))
    });
    let tree = regex_syntax::parse(&jsonschema_regex::to_standard_regex(&marked).ok()?).ok()?;
    // An automaton reads bytes, and would find `\B` in the middle of a character.
    if tree.properties().look_set().contains(Look::WordAsciiNegate) {
        return None;
    }
    if signs.is_empty() {
        return Some(vec![(tree, true)]);
    }

    let HirKind::Concat(parts) = tree.kind() else { return None };
    let (start, rest) =
        parts.split_first().filter(|(it, _)| *it.kind() == HirKind::Look(Look::Start))?;
    let (groups, rest) = rest.split_at_checked(signs.len())?;
    let anchored = |parts: &[Hir]| Hir::concat([start].into_iter().chain(parts).cloned().collect());
    let ahead =
        groups.iter().zip(signs).enumerate().map(|(at, (group, sign))| match group.kind() {
            HirKind::Capture(capture) if capture.name.as_deref() == Some(&group_name(at)) => {
                Some((anchored(std::slice::from_ref(&capture.sub)), sign))
            }
            _ => None,
        });
    ahead.chain([Some((anchored(rest), true))]).collect()
}

fn group_name(position: usize) -> String {
    format!("lookahead{position}")
}

/// The tree that matches these strings and no others.
pub fn any_of(strings: &[&str]) -> Hir {
    let literals = Hir::alternation(strings.iter().map(|it| Hir::literal(it.as_bytes())).collect());
    Hir::concat(vec![Hir::look(Look::Start), literals, Hir::look(Look::End)])
}
