//! The routing keys of one version of a type, word by word.

use super::{Routing, Segment};
use crate::events::EventVersion;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Word {
    Fixed(String),
    /// A word with one placeholder or more, and the text before the first and after the last.
    Variable {
        prefix: String,
        suffix: String,
    },
}

impl Word {
    /// What a binding asks for here, or `None` for any word. A binding can neither match a part of
    /// a word nor escape a wildcard.
    pub fn bound(&self) -> Option<&str> {
        match self {
            Self::Fixed(text) if text != "*" && text != "#" => Some(text),
            _ => None,
        }
    }

    pub fn can_be(&self, word: &str) -> bool {
        match self {
            Self::Fixed(text) => text == word,
            Self::Variable { prefix, suffix } => {
                let value = word.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
                value.is_some_and(|value| !value.is_empty())
            }
        }
    }
}

/// The words, between dots, that every routing key of one version has.
pub struct KeyPattern(pub Vec<Word>);

impl KeyPattern {
    pub fn new(routing: &Routing, type_name: &str, version: EventVersion) -> Self {
        let version_suffix = version.append_to("");
        let (mut words, mut prefix, mut text) = (Vec::new(), None, String::new());
        let ending = [Segment::Text(&version_suffix), Segment::Text(".")];
        for segment in routing.segments(type_name).into_iter().chain(ending) {
            let Segment::Text(characters) = segment else {
                prefix.get_or_insert(std::mem::take(&mut text));
                continue;
            };
            for character in characters.chars() {
                if character != '.' {
                    text.push(character);
                    continue;
                }
                let text = std::mem::take(&mut text);
                words.push(match prefix.take() {
                    Some(prefix) => Word::Variable { prefix, suffix: text },
                    None => Word::Fixed(text),
                });
            }
        }
        Self(words)
    }

    pub fn binding_key(&self) -> String {
        Vec::from_iter(self.0.iter().map(|word| word.bound().unwrap_or("*"))).join(".")
    }
}
