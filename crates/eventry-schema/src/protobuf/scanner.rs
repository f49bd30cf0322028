//! The tokens of `.proto` text: those of `protoc`, and the looser words of Confluent's parser.

use super::{limits, literal};
use crate::{InvalidSchema, wording::brief};

pub type Parsed<T> = Result<T, InvalidSchema>;

/// A position in a text, always at the start of a token. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    rest: &'a str,
}

fn is_word_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || matches!(char, '_' | '-')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { text, rest: text };
        scanner.take(0);
        scanner
    }

    /// Takes `length` bytes, and then skips spaces and comments.
    fn take(&mut self, length: usize) -> &'a str {
        let (token, mut rest) = self.rest.split_at(length);
        loop {
            rest = rest.trim_start_matches([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
            if rest.starts_with("//") {
                rest = rest.split_once('\n').map_or("", |(_, after)| after);
            } else if let Some((_, after)) =
                rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/"))
            {
                rest = after;
            } else {
                self.rest = rest;
                return token;
            }
        }
    }

    /// Takes all that comes before the first of these characters.
    pub fn until(&mut self, ends: &[char]) -> &'a str {
        self.take(self.rest.find(ends).unwrap_or(self.rest.len()))
    }

    pub fn error(&self, reason: impl std::fmt::Display) -> InvalidSchema {
        let line = 1 + self.text[..self.text.len() - self.rest.len()].matches('\n').count();
        InvalidSchema(format!("line {line}: {reason}"))
    }

    pub fn expected(&self, what: &str) -> InvalidSchema {
        let found = match (self.word_length(), self.rest.chars().next()) {
            (_, None) => "the end of the file".to_owned(),
            _ if self.rest.starts_with("/*") => "a comment that does not end".to_owned(),
            (0, Some(char)) => format!("`{}`", char.escape_debug()),
            (length, _) => format!("`{}`", brief(&self.rest[..length])),
        };
        self.error(format!("expected {what}, but found {found}"))
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn is_at(&self, symbol: char) -> bool {
        self.rest.starts_with(symbol)
    }

    pub fn is_at_string(&self) -> bool {
        self.rest.starts_with(['"', '\''])
    }

    pub fn skip(&mut self, symbol: char) -> bool {
        self.is_at(symbol) && !self.take(1).is_empty()
    }

    pub fn expect(&mut self, symbol: char) -> Parsed<()> {
        if self.skip(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// Skips the word, even if a dot follows it at once.
    pub fn skip_word(&mut self, word: &str) -> bool {
        self.rest.strip_prefix(word).is_some_and(|after| !after.starts_with(is_word_char))
            && !self.take(word.len()).is_empty()
    }

    /// Skips the word, unless it starts a name such as `stream.Event`.
    pub fn skip_keyword(&mut self, word: &str) -> bool {
        self.rest.as_bytes().get(word.len()) != Some(&b'.') && self.skip_word(word)
    }

    fn word_length(&self) -> usize {
        self.rest.find(|char| !is_word_char(char)).unwrap_or(self.rest.len())
    }

    pub fn word(&mut self) -> Parsed<String> {
        match self.word_length() {
            0 => Err(self.expected("a name")),
            length => Ok(self.take(length).to_owned()),
        }
    }

    /// Reads words joined by dots, perhaps with a dot in front.
    pub fn name(&mut self) -> Parsed<String> {
        let mut name = if self.skip('.') { String::new() } else { self.word()? };
        let mut is_after_dot = name.is_empty();
        while is_after_dot || self.skip('.') {
            name.extend([".", &self.word()?]);
            is_after_dot = false;
        }
        limits::checked_name(name)
    }

    /// A number or an identifier as it is written, with its sign.
    pub fn bare_value(&mut self) -> Parsed<String> {
        let sign = if !self.skip('+') && self.skip('-') { "-" } else { "" };
        let is_in_value = |&(at, char): &(usize, char)| {
            is_word_char(char)
                || char == '.'
                || char == '+' && self.rest[..at].ends_with(['e', 'E'])
        };
        match self.rest.char_indices().take_while(is_in_value).count() {
            0 => Err(self.expected("a value")),
            length => Ok(format!("{sign}{}", self.take(length))),
        }
    }

    pub fn integer(&mut self) -> Parsed<i32> {
        let start = *self;
        let value = self.bare_value().ok().and_then(|text| literal::integer(&text));
        let value = value.and_then(|value| i32::try_from(value).ok());
        value.ok_or_else(|| start.expected("a 32-bit integer"))
    }

    /// Reads adjacent string literals, and gives what stands between the quotes of each.
    pub fn string_parts(&mut self) -> Parsed<Vec<&'a str>> {
        let mut parts = Vec::new();
        while self.is_at_string() {
            let bytes = self.rest.as_bytes();
            let mut end = 1;
            while *bytes.get(end).ok_or_else(|| self.error("a string does not end"))? != bytes[0] {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            parts.push(&self.take(end + 1)[1..end]);
        }
        if parts.is_empty() { Err(self.expected("a string")) } else { Ok(parts) }
    }

    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        Ok(self.string_parts()?.into_iter().flat_map(literal::unescaped).collect())
    }

    pub fn string(&mut self) -> Parsed<String> {
        let start = *self;
        String::from_utf8(self.bytes()?).map_err(|_| start.error("the string is not UTF-8"))
    }

    /// Skips empty statements, and tells whether another comes before the block's closing brace.
    pub fn is_in_block(&mut self) -> Parsed<bool> {
        while self.skip(';') {}
        if self.is_at_end() { Err(self.expected("`}`")) } else { Ok(!self.skip('}')) }
    }
}
