//! Prints the `reserved` and `extensions` statements of a message or an enum.

use prost_types::DescriptorProto;

use crate::{
    InvalidSchema,
    protobuf::{
        layout::{Statement, StatementKind},
        literal::quoted,
        option::{bracketed, settings},
        tree::{MAX_FIELD_NUMBER, options_of},
    },
};

/// The statements as they were written, and then one for each range or name that is left.
pub fn reserved(
    statements: &[Statement],
    mut ranges: impl Iterator<Item = (i32, i32)>,
    max: i32,
    names: &[String],
) -> String {
    let mut names = names.iter().map(quoted);
    let mut lists = Vec::new();
    for Statement { kind, items } in statements {
        let list: Vec<_> = match kind {
            StatementKind::ReservedRanges => items
                .iter()
                .zip(&mut ranges)
                .map(|(&with_to, ends)| range(ends, with_to, max))
                .collect(),
            StatementKind::ReservedNames => names.by_ref().take(items.len()).collect(),
            _ => continue,
        };
        lists.extend((!list.is_empty()).then(|| list.join(", ")));
    }
    let left = ranges.map(|ends| range(ends, false, max)).chain(names);
    lists.into_iter().chain(left).map(|list| format!("reserved {list};\n")).collect()
}

pub fn extension_ranges(
    statements: &[Statement],
    message: &DescriptorProto,
) -> Result<String, InvalidSchema> {
    let written =
        statements.iter().filter(|statement| statement.kind == StatementKind::ExtensionRanges);
    let mut written = written.map(|statement| &statement.items[..]);
    let (mut text, mut left) = (String::new(), &message.extension_range[..]);
    while let [first, ..] = left {
        let items = written.next().unwrap_or(&[false]);
        let list = items.iter().zip(left).map(|(&with_to, ends)| {
            range((ends.start(), ends.end().saturating_sub(1)), with_to, MAX_FIELD_NUMBER)
        });
        let list: Vec<_> = list.collect();
        let options = bracketed(&settings(options_of!(first))?);
        text += &format!("extensions {}{options};\n", list.join(", "));
        left = &left[list.len()..];
    }
    Ok(text)
}

fn range((first, last): (i32, i32), with_to: bool, max: i32) -> String {
    match last {
        _ if last == first && !with_to => first.to_string(),
        _ if last >= max && first <= max => format!("{first} to max"),
        _ => format!("{first} to {last}"),
    }
}
