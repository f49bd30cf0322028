//! The few characters that can stand for all others, as far as some patterns can tell.

use std::collections::{BTreeSet, HashSet};

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::json::budget::{Budget, Exhausted};

type Ranges = Vec<(char, char)>;

/// One character for each set that the patterns treat alike. The most readable come first.
pub fn of(trees: &[Hir], budget: &Budget) -> Result<Vec<char>, Exhausted> {
    let mut classes = BTreeSet::new();
    trees.iter().for_each(|tree| collect(tree, &mut classes));

    let after = |end: char| (end..=char::MAX).nth(1);
    let edges = classes.iter().flatten().flat_map(|&(start, end)| [Some(start), after(end)]);
    let edges: BTreeSet<char> = edges.flatten().chain(['\0']).collect();
    budget.spend(edges.len() * classes.len() / 16)?;

    let readable =
        ('a'..='z').chain('0'..='9').chain('A'..='Z').chain("-_. ".chars()).chain('!'..='~');
    let (controls, others): (Vec<_>, Vec<_>) =
        edges.into_iter().partition(|edge| edge.is_control());
    let mut seen = HashSet::new();
    let is_new = |character: &char| {
        seen.insert(Vec::from_iter(classes.iter().map(|class| contains(class, *character))))
    };
    Ok(readable.chain(['ä']).chain(others).chain(controls).filter(is_new).collect())
}

fn collect(tree: &Hir, classes: &mut BTreeSet<Ranges>) {
    match tree.kind() {
        HirKind::Literal(literal) => {
            classes.extend(
                String::from_utf8_lossy(&literal.0)
                    .chars()
                    .map(|character| vec![(character, character)]),
            );
        }
        HirKind::Class(Class::Unicode(class)) => {
            classes.insert(class.iter().map(|range| (range.start(), range.end())).collect());
        }
        HirKind::Class(Class::Bytes(class)) => {
            classes.insert(
                class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
            );
        }
        // Word boundaries and line ends tell word characters and line breaks from all others.
        HirKind::Look(look) if !matches!(look, Look::Start | Look::End) => {
            let word = vec![('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
            classes.extend([word, vec![('\n', '\n')], vec![('\r', '\r')]]);
        }
        kind => kind.subs().iter().for_each(|sub| collect(sub, classes)),
    }
}

fn contains(ranges: &Ranges, character: char) -> bool {
    let index = ranges.partition_point(|(_, end)| *end < character);
    ranges.get(index).is_some_and(|(start, _)| *start <= character)
}
