//! Surrogate pairs that are written as two atoms, such as `[\uD83C-\uDBFF][\uDC00-\uDFFF]`.
//!
//! JavaScript without the `u` flag matches a character beyond U+FFFF in two halves. Our strings hold
//! whole characters, so the two atoms become one set of the characters that they encode.

use std::ops::RangeInclusive;

use super::{set::class_of, tree::Tree};

pub const LEADS: RangeInclusive<u32> = 0xD800..=0xDBFF;
pub const TRAILS: RangeInclusive<u32> = 0xDC00..=0xDFFF;

pub fn joined(lead: u32, trail: u32) -> u32 {
    0x1_0000 + ((lead - LEADS.start()) << 10) + (trail - TRAILS.start())
}

/// The lead surrogates of a tree that matches nothing else.
pub fn leads(tree: &Tree) -> Option<Vec<RangeInclusive<u32>>> {
    match tree {
        Tree::Set(set) if set.is_empty() => {
            Some(Vec::from_iter(within(&set.surrogates, &LEADS))).filter(|leads| !leads.is_empty())
        }
        Tree::Alternatives(branches) => {
            Some(branches.iter().map(leads).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

/// The tree that matches one of the leads and then `tree`, if that can start with a trail. `pay` is
/// asked before a number of ranges are made.
pub fn after_leads(
    leads: &[RangeInclusive<u32>],
    tree: &Tree,
    pay: &mut dyn FnMut(usize) -> bool,
) -> Option<Tree> {
    match tree {
        Tree::Set(set) => {
            let trails = Vec::from_iter(within(&set.surrogates, &TRAILS));
            let count: usize = leads.iter().map(|range| range.size_hint().0).sum();
            if trails.is_empty() || !pay(count * trails.len()) {
                return None;
            }
            let pairs = leads.iter().cloned().flatten().flat_map(|lead| {
                let character = move |trail: &u32| char::from_u32(joined(lead, *trail));
                trails
                    .iter()
                    .filter_map(move |range| character(range.start()).zip(character(range.end())))
            });
            Some(Tree::set(&class_of(pairs)))
        }
        Tree::Sequence(parts) => {
            let (first, rest) = parts.split_first()?;
            let first = after_leads(leads, first, pay)?;
            Some(Tree::sequence([first].into_iter().chain(rest.iter().cloned())))
        }
        Tree::Alternatives(branches) => {
            let paired = branches.iter().filter_map(|branch| after_leads(leads, branch, pay));
            let paired = Vec::from_iter(paired);
            (!paired.is_empty()).then(|| Tree::alternatives(paired))
        }
        // A string has exactly one trail after each lead.
        Tree::Repeat(repeat) if repeat.min <= 1 && repeat.max != Some(0) => {
            after_leads(leads, &repeat.body, pay)
        }
        _ => None,
    }
}

fn within(
    ranges: &[RangeInclusive<u32>],
    bounds: &RangeInclusive<u32>,
) -> impl Iterator<Item = RangeInclusive<u32>> {
    let cut = |range: &RangeInclusive<u32>| {
        *range.start().max(bounds.start())..=*range.end().min(bounds.end())
    };
    ranges.iter().map(cut).filter(|range| !range.is_empty())
}
