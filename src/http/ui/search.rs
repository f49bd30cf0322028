use std::sync::Arc;

use regex::{Regex, RegexBuilder};

const MAX_WORDS: usize = 8;
const MAX_WORD_CHARS: usize = 1024;
const MAX_FIELDS_SHOWN: usize = 4;

/// The words in the search box. An entry must have each of them somewhere, in any letter case.
pub(super) struct Search(Vec<Regex>);

/// An entry that the search found.
pub(super) struct Hit<T> {
    pub entry: T,
    /// The field names of its schemas, a line each, if a word was found only there.
    field_names: Vec<Arc<str>>,
}

impl Search {
    pub fn new(text: &str) -> Self {
        let pattern = |word: &str| {
            let literal = regex::escape(&format!("{word:.MAX_WORD_CHARS$}"));
            RegexBuilder::new(&literal)
                .case_insensitive(true)
                .build()
                .expect("it is a short literal")
        };
        Self(text.split_whitespace().take(MAX_WORDS).map(pattern).collect())
    }

    /// The field names are asked for only if the texts do not have all the words.
    pub fn find<'a, T>(
        &self,
        entry: T,
        texts: impl Iterator<Item = &'a str> + Clone,
        field_names: impl FnOnce() -> Vec<Arc<str>>,
    ) -> Option<Hit<T>> {
        let is_missing = |word: &&Regex| !texts.clone().any(|text| word.is_match(text));
        let mut missing = self.0.iter().filter(is_missing).peekable();
        let field_names = missing.peek().map(|_| field_names()).unwrap_or_default();
        let is_found = missing.all(|word| field_names.iter().any(|names| word.is_match(names)));
        is_found.then_some(Hit { entry, field_names })
    }

    /// A few of the fields that made it a hit.
    pub fn fields_of<'a, T>(&self, hit: &'a Hit<T>) -> Vec<&'a str> {
        let mut shown = Vec::new();
        for name in hit.field_names.iter().flat_map(|names| names.lines()) {
            if shown.len() < MAX_FIELDS_SHOWN
                && !shown.contains(&name)
                && self.0.iter().any(|word| word.is_match(name))
            {
                shown.push(name);
            }
        }
        shown
    }
}
