//! `const` and `enum` with numbers that a double would round. A listed value cannot hold such a
//! number but a bound can, so the value becomes the subschema that it alone passes.

use serde_json::Value;

use super::link::Linker;
use crate::{
    InvalidSchema,
    json::graph::{Assertion, Choice, Id, Keyword, Subschema, Types},
};

/// The subschema of these values and no others.
pub fn any_of(
    linker: &mut Linker<'_>,
    keyword: Keyword,
    values: &[Value],
) -> Result<Id, InvalidSchema> {
    let (rounded, kept): (Vec<_>, Vec<_>) =
        values.iter().partition(|value| linker.rounded.first_in(value).is_some());
    let mut branches = Vec::new();
    if !kept.is_empty() {
        let kept = Assertion::new(Keyword::Enum, kept.into_iter().cloned().collect(), None);
        branches.push(linker.add(Subschema { assertions: vec![kept], ..Subschema::default() }));
    }
    for value in rounded {
        let mut branch = exactly(linker, keyword, value)?;
        // Under `not`, members and items count neither as declared nor as evaluated.
        let negations = if value.is_number() { 0 } else { 2 };
        for _ in 0..negations {
            branch = linker.add(Subschema { not: Some(branch), ..Subschema::default() });
        }
        branches.push(branch);
    }
    Ok(match branches[..] {
        [only] => only,
        _ => linker.add(Subschema { choices: vec![Choice::AnyOf(branches)], ..Default::default() }),
    })
}

fn exactly(linker: &mut Linker<'_>, keyword: Keyword, value: &Value) -> Result<Id, InvalidSchema> {
    let mut out = Subschema::default();
    let count = |bound, count: usize| Assertion::new(bound, count.into(), None);
    match value {
        _ if linker.rounded.first_in(value).is_none() => {
            out.assertions = vec![Assertion::new(Keyword::Const, value.clone(), None)];
        }
        Value::Array(items) => {
            let bounds = [Keyword::MinItems, Keyword::MaxItems];
            out.types = Types::ARRAY;
            out.assertions = bounds.map(|bound| count(bound, items.len())).into();
            for item in items {
                out.prefix_items.push(exactly(linker, keyword, item)?);
            }
        }
        Value::Object(members) => {
            out.types = Types::OBJECT;
            out.assertions = vec![count(Keyword::MaxProperties, members.len())];
            out.required = members.keys().cloned().collect();
            for (name, member) in members {
                out.properties.insert(name.clone(), exactly(linker, keyword, member)?);
            }
            out.properties.sort_keys();
        }
        _ => {
            let literal = linker.rounded.literal(keyword, value)?;
            let bounds = [Keyword::Minimum, Keyword::Maximum];
            out.types = Types::NUMBER;
            out.assertions =
                bounds.map(|bound| Assertion::new(bound, value.clone(), literal)).into();
        }
    }
    Ok(linker.add(out))
}
