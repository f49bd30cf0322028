//! Building a string from a state's facts: the likely ones first, and then by automata.

use serde_json::Value;

use super::{Found, MAX_VALUE_BYTES, Need, Outcome, Search, automata, need::Span, state::State};
use crate::json::{format::Format, graph::Keyword, pattern};

const PLACEHOLDER: &str = "example";

/// A pattern or a format, and whether the string must match it or must not.
type Wanted<T> = (T, bool);

impl<'g> Search<'g> {
    pub(super) fn string(&mut self, state: &State<'g>) -> Outcome {
        let texts = |keyword| {
            let passed = state.assertions().map(|it| (it, true));
            let all = passed.chain(state.broken_assertions().map(|it| (it, false)));
            all.filter(move |(it, _)| it.keyword == keyword)
                .filter_map(|(it, wanted)| Some((it.value.as_str()?, wanted)))
        };
        let key_patterns = state.facts.iter().filter_map(|fact| match fact {
            Need::Matches(sub, at, wanted) => {
                Some((sub.schema().pattern_properties[*at].0.text(), *wanted))
            }
            _ => None,
        });
        let patterns: Vec<Wanted<&str>> = texts(Keyword::Pattern).chain(key_patterns).collect();
        let formats = texts(Keyword::Format)
            .filter_map(|(name, wanted)| Some((Format::named(name)?, wanted)));
        let formats: Vec<Wanted<&Format>> = formats.collect();
        let required = || formats.iter().filter(|(_, wanted)| *wanted).map(|(format, _)| format);
        let lengths = required()
            .filter_map(|format| format.max_length.map(Span::at_most))
            .fold(state.sizes(), Span::and);

        let is_implied = |name| required().any(|it| it.name == name || it.within.contains(&name));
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

        // A string found within a format's inner pattern is one that anybody would call valid. That
        // none is found proves something only within the outer one.
        for generous in [false, true].into_iter().skip(usize::from(formats.is_empty())) {
            let enclosed = formats.iter().map(|&(it, wanted)| {
                (if wanted == generous { it.outer } else { it.inner }, wanted)
            });
            let patterns: Vec<_> = patterns.iter().copied().chain(enclosed).collect();
            match automata::shortest(&patterns, &excluded, lengths, self.budget)? {
                automata::Shortest::None if generous => return Ok(Found::Nothing),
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
fn placeholder(lengths: Span, taken: usize) -> Option<String> {
    let suffix = if taken == 0 { String::new() } else { (taken + 1).to_string() };
    let length = ((PLACEHOLDER.len() + suffix.len()) as u64).clamp(lengths.min, lengths.max);
    let letters = usize::try_from(length)
        .ok()
        .filter(|it| *it <= MAX_VALUE_BYTES)?
        .checked_sub(suffix.len())?;
    Some(PLACEHOLDER.chars().cycle().take(letters).chain(suffix.chars()).collect())
}

fn quoted(text: String) -> String {
    Value::from(text).to_string()
}
