//! Keywords as short phrases.

use indexmap::IndexSet;

use crate::{
    budget::Budget,
    fields::shown,
    json::{
        graph::{Graph, Id, Keyword, Types},
        merged::Merged,
    },
    wording::{brief, cut, listed, plural},
};

pub fn of(graph: &Graph, merged: &Merged<'_>, budget: &Budget) -> Vec<String> {
    let mut phrases = IndexSet::new();
    phrases.extend(of_values(merged));
    let is_false = |id: &Id| graph[*id].types == Types::NONE;
    for part in &merged.parts {
        if part.additional_properties.iter().chain(&part.unevaluated_properties).any(is_false) {
            phrases.insert("no other fields".to_owned());
        }
        if part.items.iter().chain(&part.unevaluated_items).any(is_false) {
            phrases.insert("no other items".to_owned());
        }
        for (key, names) in &part.dependent_required {
            phrases.insert(format!("{} needs {}", brief(key), listed(names.iter())));
        }
        let contained = part.contains.map(|contains| contains.schema);
        for (lead, id) in
            [("keys:", part.property_names), ("contains", contained), ("not", part.not)]
        {
            phrases.extend(id.map(|id| {
                format!("{lead} {}", summary(&Merged::of(graph, &[id], budget), budget))
            }));
        }
        let counted = part.contains.filter(|contains| (contains.min, contains.max) != (1, None));
        phrases.extend(counted.map(|contains| {
            size(contains.min, contains.max, "matching item")
                .unwrap_or_else(|| "no item need match".to_owned())
        }));
    }
    phrases.extend(merged.default().map(|text| format!("default {}", cut(text, 80))));
    phrases.into_iter().collect()
}

/// A subschema in a few words, for where it gets no row.
pub fn summary(merged: &Merged<'_>, budget: &Budget) -> String {
    if let Some(values) = merged.listed_values() {
        return listed(values.iter().map(|value| shown(value, budget)));
    }
    let mut words = of_values(merged);
    let required: Vec<_> = merged.required().collect();
    if !required.is_empty() {
        words.push(format!("with {}", listed(required.iter())));
    } else if words.is_empty() && merged.types != Types::ANY {
        words.push(merged.types.to_string());
    }
    if words.is_empty() { "as the schema says".to_owned() } else { cut(&words.join(", "), 200) }
}

/// What the keywords without subschemas ask, but for `const` and `enum`.
fn of_values(merged: &Merged<'_>) -> Vec<String> {
    use Keyword::*;

    let mut phrases = Vec::new();
    for assertion in merged.parts.iter().flat_map(|part| &part.assertions) {
        let lead = match assertion.keyword {
            Minimum => "≥",
            ExclusiveMinimum => ">",
            Maximum => "≤",
            ExclusiveMaximum => "<",
            MultipleOf => "multiple of",
            Pattern => "pattern",
            Format => "format",
            _ => continue,
        };
        let text = assertion.value.as_str();
        let value = text.map_or_else(|| assertion.value_text(), |text| cut(text, 120));
        phrases.push(format!("{lead} {value}"));
    }
    phrases.extend(
        merged
            .annotation(|annotations| &annotations.unknown_format)
            .map(|name| format!("format {name} (not checked)")),
    );
    let sizes = [
        (MinLength, MaxLength, "character"),
        (MinItems, MaxItems, "item"),
        (MinProperties, MaxProperties, "field"),
    ];
    for (min, max, unit) in sizes {
        phrases.extend(size(
            merged.size_bounds(min).max().unwrap_or(0),
            merged.size_bounds(max).min(),
            unit,
        ));
    }
    phrases.extend(merged.assertions(UniqueItems).next().map(|_| "no duplicates".to_owned()));
    phrases
}

fn size(min: u64, max: Option<u64>, unit: &str) -> Option<String> {
    let range = match (min, max) {
        (0, None) => return None,
        (min, None) => format!("at least {min}"),
        (min, Some(max)) if min == max => format!("exactly {max}"),
        (0, Some(max)) => format!("at most {max}"),
        (min, Some(max)) => format!("{min} to {max}"),
    };
    Some(format!("{range} {unit}{}", plural(max.unwrap_or(min))))
}
