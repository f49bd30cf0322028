//! Builds a string that meets a state's facts. Likely strings are tried first, and then automata.

use serde_json::Value;

use super::{
    Constraint, Found, Search, SearchResult, automata, constraint::CountRange,
    goal::MAX_VALUE_BYTES, state::SearchState,
};
use crate::json::{format::StringFormat, graph::Keyword, pattern};

const PLACEHOLDER: &str = "example";

/// A pattern or a format, and whether the string must match it or must not.
type Wanted<T> = (T, bool);

impl<'g> Search<'g> {
    pub(super) fn string(&mut self, state: &SearchState<'g>) -> SearchResult {
        let texts = |keyword| {
            let passed = state.assertions().map(|assertion| (assertion, true));
            let all = passed.chain(state.violated_assertions().map(|assertion| (assertion, false)));
            all.filter(move |(assertion, _)| assertion.keyword == keyword)
                .filter_map(|(assertion, wanted)| Some((assertion.value.as_str()?, wanted)))
        };
        let key_patterns = state.facts.iter().filter_map(|fact| match fact {
            Constraint::Matches(schema, index, wanted) => {
                Some((schema.get().pattern_properties[*index].0.text(), *wanted))
            }
            _ => None,
        });
        let patterns: Vec<Wanted<&str>> = texts(Keyword::Pattern).chain(key_patterns).collect();
        let formats = texts(Keyword::Format)
            .filter_map(|(name, wanted)| Some((StringFormat::named(name)?, wanted)));
        let formats: Vec<Wanted<&StringFormat>> = formats.collect();
        let required = || formats.iter().filter(|(_, wanted)| *wanted).map(|(format, _)| format);
        let lengths = required()
            .filter_map(|format| format.max_length.map(CountRange::at_most))
            .fold(state.sizes(), CountRange::and);

        let is_implied =
            |name| required().any(|format| format.name == name || format.subset_of.contains(&name));
        if lengths.min > lengths.max
            || patterns
                .iter()
                .any(|&(pattern, wanted)| wanted && patterns.contains(&(pattern, false)))
            || formats.iter().any(|(format, wanted)| !wanted && is_implied(format.name))
        {
            return Ok(Found::Nothing);
        }

        let excluded: Vec<_> = state.excluded_values().filter_map(Value::as_str).collect();
        self.budget.spend(excluded.len() / 16 + patterns.len() * 4)?;
        let matching = patterns.iter().filter(|(_, wanted)| *wanted);
        let likely = (required().map(|format| format.sample.to_owned()))
            .chain(placeholder(lengths, excluded.len()))
            .chain(matching.filter_map(|(text, _)| pattern::example(text)));
        if let Some(found) = self.first_fit(state, likely.map(quoted))? {
            return Ok(found);
        }

        // Each format lies between two patterns. The first round narrows the formats, so a string
        // that it finds is one that anybody would call valid. The second widens them, so finding
        // none is a proof.
        let rounds: &[bool] = if formats.is_empty() { &[true] } else { &[false, true] };
        for &is_widened in rounds {
            let enclosed = formats.iter().map(|&(format, wanted)| {
                (
                    if wanted == is_widened {
                        format.superset_pattern
                    } else {
                        format.subset_pattern
                    },
                    wanted,
                )
            });
            let patterns: Vec<_> = patterns.iter().copied().chain(enclosed).collect();
            match automata::shortest(&patterns, &excluded, lengths, self.budget)? {
                automata::Shortest::None if is_widened => return Ok(Found::Nothing),
                automata::Shortest::String(text) => {
                    if let Some(found) = self.first_fit(state, [quoted(text)])? {
                        return Ok(found);
                    }
                }
                _ => {}
            }
        }
        Ok(Found::Unknown)
    }
}

/// A plain word of an allowed length, and another for each value that is taken already.
fn placeholder(lengths: CountRange, taken: usize) -> Option<String> {
    let suffix = if taken == 0 { String::new() } else { (taken + 1).to_string() };
    let length = ((PLACEHOLDER.len() + suffix.len()) as u64).clamp(lengths.min, lengths.max);
    let letters = usize::try_from(length)
        .ok()
        .filter(|length| *length <= MAX_VALUE_BYTES)?
        .checked_sub(suffix.len())?;
    Some(PLACEHOLDER.chars().cycle().take(letters).chain(suffix.chars()).collect())
}

fn quoted(text: String) -> String {
    Value::from(text).to_string()
}
