//! Sets of characters, and those that have names.

use std::ops::RangeInclusive;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

pub type Ranges = &'static [(char, char)];

pub const DIGIT: Ranges = &[('0', '9')];
pub const WORD: Ranges = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
pub const LINE_END: Ranges = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
pub const SPACE: Ranges = &[
    ('\t', '\r'),
    (' ', ' '),
    ('\u{a0}', '\u{a0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200a}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{feff}', '\u{feff}'),
];
/// Java's `\h`.
pub const HORIZONTAL_SPACE: Ranges = &[
    ('\t', '\t'),
    (' ', ' '),
    ('\u{a0}', '\u{a0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{180e}', '\u{180e}'),
    ('\u{2000}', '\u{200a}'),
    ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'),
];
/// What Java's `\R` matches and its `\V` does not.
pub const VERTICAL_SPACE: Ranges = &[('\n', '\r'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')];

/// The characters of the strings that an automaton is to read.
#[derive(Clone, Copy)]
pub enum Alphabet {
    Ascii,
    Unicode,
}

pub struct CharSet {
    ascii: [u64; 2],
    /// The sorted ranges that reach beyond ASCII.
    wide: Box<[(char, char)]>,
    /// The surrogates that the pattern names here. No string holds one by itself.
    pub surrogates: Box<[RangeInclusive<u32>]>,
}

impl CharSet {
    pub fn new(class: &ClassUnicode, surrogates: Vec<RangeInclusive<u32>>) -> Self {
        let ranges = || class.iter().map(|range| (range.start(), range.end()));
        let mut ascii = [0; 2];
        for code in ranges().flat_map(|(start, end)| start as usize..=(end as usize).min(127)) {
            ascii[code / 64] |= 1 << (code % 64);
        }
        let wide = ranges().filter(|(_, end)| !end.is_ascii()).collect();
        Self { ascii, wide, surrogates: surrogates.into() }
    }

    #[inline]
    pub fn contains(&self, character: char) -> bool {
        let code = character as usize;
        if let Some(word) = self.ascii.get(code / 64) {
            return (word >> (code % 64)) & 1 == 1;
        }
        let at = self.wide.partition_point(|(_, end)| *end < character);
        self.wide.get(at).is_some_and(|(start, _)| *start <= character)
    }

    pub fn is_empty(&self) -> bool {
        self.ascii == [0; 2] && self.wide.is_empty()
    }

    pub fn to_class(&self, alphabet: Alphabet) -> ClassUnicode {
        let ascii = ('\0'..='\x7f').filter(|character| self.contains(*character));
        let wide = match alphabet {
            Alphabet::Ascii => &[],
            Alphabet::Unicode => &self.wide[..],
        };
        class_of(ascii.map(|character| (character, character)).chain(wide.iter().copied()))
    }
}

pub fn class_of(ranges: impl IntoIterator<Item = (char, char)>) -> ClassUnicode {
    ClassUnicode::new(ranges.into_iter().map(|(start, end)| ClassUnicodeRange::new(start, end)))
}

pub fn named(ranges: Ranges) -> ClassUnicode {
    class_of(ranges.iter().copied())
}

pub fn negated(mut class: ClassUnicode) -> ClassUnicode {
    // The library takes the surrogates between two ranges for a gap, and negates that to its ends.
    let has = |edge| class.iter().any(|range| (range.start()..=range.end()).contains(&edge));
    if has('\u{d7ff}') && has('\u{e000}') {
        class.push(ClassUnicodeRange::new('\u{d7ff}', '\u{e000}'));
    }
    class.negate();
    class
}

/// Whether two characters are the same but for their case.
pub fn same_letter(one: char, other: char) -> bool {
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(&other);
    }
    let mut cases = class_of([(one, one)]);
    cases.case_fold_simple();
    cases.iter().any(|range| (range.start()..=range.end()).contains(&other))
}

const JAVA_POSIX_NAMES: [&str; 8] =
    ["Alnum", "Blank", "Cntrl", "Digit", "Graph", "Print", "Punct", "Space"];

/// The characters of `\p{name}`: one of Unicode's properties, or a POSIX name as Java has them.
pub fn property(name: &str) -> Option<ClassUnicode> {
    let spelled = match name.to_ascii_lowercase().as_str() {
        // Only Java has these spellings, and reads them in ASCII.
        lower if JAVA_POSIX_NAMES.contains(&name) => format!("[[:{lower}:]]"),
        "alnum" => r"[\p{Alphabetic}\p{Nd}]".to_owned(),
        "blank" => r"[\p{Zs}\t]".to_owned(),
        "graph" => r"[^\p{White_Space}\p{C}]".to_owned(),
        "print" => r"[^\p{C}]".to_owned(),
        "word" => r"\w".to_owned(),
        "xdigit" => "[0-9A-Fa-f]".to_owned(),
        "cs" | "surrogate" => return Some(ClassUnicode::empty()),
        "inbasiclatin" => "[[:ascii:]]".to_owned(),
        _ => format!(r"\p{{{name}}}"),
    };
    match regex_syntax::parse(&spelled).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        HirKind::Literal(literal) => {
            Some(class_of(str::from_utf8(&literal.0).ok()?.chars().map(|only| (only, only))))
        }
        _ => None,
    }
}
