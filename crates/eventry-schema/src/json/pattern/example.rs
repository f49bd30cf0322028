//! A first guess at a string that matches, from the pattern's syntax alone.

use super::{set::Alphabet, tree::Tree};

/// Nested repeats multiply the work, so it stops after this many nodes.
const MAX_NODES: usize = 1024;

pub fn of(tree: &Tree) -> Option<String> {
    let mut example = String::new();
    write(tree, &mut example, &mut { MAX_NODES }).map(|()| example)
}

fn write(tree: &Tree, example: &mut String, nodes_left: &mut usize) -> Option<()> {
    *nodes_left = nodes_left.checked_sub(1)?;
    match tree {
        Tree::Set(set) if set.contains('a') => example.push('a'),
        Tree::Set(set) => example.push(set.to_class(Alphabet::Unicode).iter().next()?.start()),
        Tree::Sequence(parts) => {
            parts.iter().try_for_each(|part| write(part, example, nodes_left))?;
        }
        Tree::Alternatives(branches) => {
            let start = example.len();
            branches.iter().find_map(|branch| {
                example.truncate(start);
                write(branch, example, nodes_left)
            })?;
        }
        Tree::Repeat(repeat) => {
            (0..repeat.min).try_for_each(|_| write(&repeat.body, example, nodes_left))?;
        }
        Tree::Anchor(_) => {}
        _ => return None,
    }
    Some(())
}
