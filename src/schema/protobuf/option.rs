//! Options as trees of text. They need no declaration, so unknown custom options print too.

use std::{collections::BTreeMap, iter::Peekable, sync::LazyLock, vec};

use prost_types::{UninterpretedOption, uninterpreted_option::NamePart};
use regex::Regex;

use super::{limits, literal, print::indented};
use crate::schema::InvalidSchema;

/// One `name = value`.
pub struct Setting {
    pub name: Vec<NamePart>,
    pub value: Constant,
}

pub enum Constant {
    /// A number, an identifier or a quoted string, as printed.
    Scalar(String),
    List(Vec<Constant>),
    Message(Vec<(String, Constant)>),
}

pub fn is_standard(option: &UninterpretedOption) -> bool {
    option.name.iter().all(|part| !part.is_extension)
}

pub fn is_confluent(option: &UninterpretedOption) -> bool {
    let name = option.name.first().map_or("", |part| part.name_part.trim_start_matches('.'));
    let kind = name.strip_prefix("confluent.").and_then(|it| it.strip_suffix("_meta"));
    matches!(kind, Some("file" | "message" | "field" | "enum" | "enum_value"))
}

pub fn marks_map_entry(option: &UninterpretedOption) -> bool {
    matches!(&option.name[..], [part] if !part.is_extension && part.name_part == "map_entry")
        && option.identifier_value() == "true"
}

impl Setting {
    pub fn read(option: &UninterpretedOption) -> Result<Self, InvalidSchema> {
        if option.name.len() > limits::MAX_DEPTH {
            return Err(limits::too_deep());
        }
        let value = if let Some(text) = &option.aggregate_value {
            Tokens::of(text).message(None, 0)?
        } else if let Some(bytes) = &option.string_value {
            Constant::Scalar(literal::quoted(bytes))
        } else {
            let number = (option.positive_int_value.map(i128::from))
                .or(option.negative_int_value.map(i128::from))
                .map(|it| it.to_string())
                // An option cannot say `-inf`, but a literal can overflow to it.
                .or(option.double_value.map(|it| literal::float(it).replace("-inf", "-1e999")));
            Constant::Scalar(number.unwrap_or_else(|| option.identifier_value().to_owned()))
        };
        Ok(Self { name: option.name.clone(), value })
    }

    /// Its form in the syntax tree, from which [`Self::read`] gives it back.
    pub fn stored(self) -> UninterpretedOption {
        let mut option = UninterpretedOption { name: self.name, ..Default::default() };
        match &self.value {
            Constant::Message(fields) => option.aggregate_value = Some(printed_fields(fields)),
            other => option.identifier_value = Some(other.printed()),
        }
        option
    }

    pub fn printed(&self) -> String {
        let parts = self.name.iter().map(|part| spelled(part, ['(', ')']));
        format!("{} = {}", parts.collect::<Vec<_>>().join("."), self.value.printed())
    }
}

/// The part, in the given brackets if it names an extension.
pub fn spelled(part: &NamePart, [open, close]: [char; 2]) -> String {
    let name = &part.name_part;
    if part.is_extension { format!("{open}{name}{close}") } else { name.clone() }
}

impl Constant {
    fn printed(&self) -> String {
        match self {
            Self::Scalar(text) => text.clone(),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::printed).collect();
                format!("[\n{}]", indented(&items.join(",\n")))
            }
            Self::Message(fields) => format!("{{\n{}}}", indented(&printed_fields(fields))),
        }
    }

    /// One spelling for each value: fields sorted, repeated ones gathered, maps in order of key.
    pub fn canonical(self) -> Self {
        let Self::Message(fields) = self else { return self };
        let mut gathered = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in fields {
            let items = if let Self::List(items) = value { items } else { vec![value] };
            gathered.entry(name).or_default().extend(items.into_iter().map(Self::canonical));
        }
        let fields = gathered.into_iter().filter_map(|(name, mut items)| {
            if items.iter().all(|it| it.map_key().is_some()) {
                items.sort_by(|a, b| a.map_key().cmp(&b.map_key()));
            }
            Some((name, if items.len() > 1 { Self::List(items) } else { items.pop()? }))
        });
        Self::Message(fields.collect())
    }

    fn map_key(&self) -> Option<&str> {
        let Self::Message(fields) = self else { return None };
        match &fields[..] {
            [(first, Self::Scalar(key)), (second, _)] if first == "key" && second == "value" => {
                Some(key)
            }
            _ => None,
        }
    }
}

fn printed_fields(fields: &[(String, Constant)]) -> String {
    let lines = fields.iter().map(|(name, value)| format!("{name}: {}", value.printed()));
    lines.collect::<Vec<_>>().join(",\n")
}

/// The tokens of a value in braces, which the parser leaves in Protobuf's text format.
struct Tokens<'a>(Peekable<vec::IntoIter<&'a str>>);

impl<'a> Tokens<'a> {
    fn of(text: &'a str) -> Self {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(?:[^"\\]|\\.)*"|[0-9][0-9A-Za-z_.+-]*|[0-9A-Za-z_]+|\S"#)
                .expect("the pattern is valid")
        });
        Self(TOKEN.find_iter(text).map(|it| it.as_str()).collect::<Vec<_>>().into_iter().peekable())
    }

    fn skip(&mut self, token: &str) -> bool {
        self.0.next_if_eq(&token).is_some()
    }

    fn next(&mut self) -> Result<&'a str, InvalidSchema> {
        self.0.next().ok_or_else(malformed)
    }

    fn message(&mut self, end: Option<&str>, depth: usize) -> Result<Constant, InvalidSchema> {
        let mut fields = Vec::new();
        while self.0.peek().copied() != end {
            let name = self.field_name()?;
            self.skip(":");
            fields.push((name, self.value(depth + 1)?));
            let _ = self.skip(",") || self.skip(";");
        }
        self.0.next();
        Ok(Constant::Message(fields))
    }

    fn field_name(&mut self) -> Result<String, InvalidSchema> {
        if !self.skip("[") {
            return word(self.next()?);
        }
        let mut name = String::new();
        while !self.skip("]") {
            name += self.next()?;
        }
        name.split('/').try_for_each(|part| word(part).map(drop))?;
        Ok(format!("[{name}]"))
    }

    fn value(&mut self, depth: usize) -> Result<Constant, InvalidSchema> {
        if depth > limits::MAX_DEPTH {
            return Err(limits::too_deep());
        }
        match self.next()? {
            "{" => self.message(Some("}"), depth),
            "<" => self.message(Some(">"), depth),
            "[" => {
                let mut items = Vec::new();
                while !self.skip("]") {
                    items.push(self.value(depth + 1)?);
                    self.skip(",");
                }
                Ok(Constant::List(items))
            }
            "-" => Ok(Constant::Scalar(format!("-{}", word(self.next()?)?))),
            first if first.starts_with('"') => {
                let adjacent = std::iter::from_fn(|| self.0.next_if(|it| it.starts_with('"')));
                let contents = |it: &str| literal::unescaped(it.get(1..it.len() - 1).unwrap_or(""));
                let bytes: Vec<_> =
                    [first].into_iter().chain(adjacent).flat_map(contents).collect();
                Ok(Constant::Scalar(literal::quoted(bytes)))
            }
            token => word(token).map(Constant::Scalar),
        }
    }
}

fn word(token: &str) -> Result<String, InvalidSchema> {
    let is_float =
        token.starts_with(|it: char| it.is_ascii_digit()) && token.parse::<u64>().is_err();
    match token.parse() {
        Ok(value) if is_float => Ok(literal::float(value)),
        _ if literal::is_word(token) && !token.starts_with(['.', '+', '-']) => Ok(token.to_owned()),
        _ => Err(malformed()),
    }
}

fn malformed() -> InvalidSchema {
    InvalidSchema("the value of an option is not in Protobuf's text format".to_owned())
}
