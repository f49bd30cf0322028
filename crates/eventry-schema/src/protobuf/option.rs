//! Options as trees of text. They need no declaration, so unknown custom options print too.

use indexmap::IndexMap;
use prost_types::{UninterpretedOption, uninterpreted_option::NamePart};

use super::{
    limits,
    literal::{self, indented},
    scanner::{Parsed, Scanner},
};

/// One option, as `name = value`.
pub struct Setting {
    pub name: Vec<NamePart>,
    pub value: Constant,
}

pub enum Constant {
    /// A number or an identifier as it was written, or a quoted string.
    Scalar(String),
    List(Vec<Constant>),
    Message(Vec<(String, Constant)>),
}

pub fn is_standard(option: &UninterpretedOption) -> bool {
    option.name.iter().all(|part| !part.is_extension)
}

pub fn is_confluent(option: &UninterpretedOption) -> bool {
    let name = option.name.first().map_or("", |part| part.name_part.trim_start_matches('.'));
    let kind = name.strip_prefix("confluent.").and_then(|name| name.strip_suffix("_meta"));
    matches!(kind, Some("file" | "message" | "field" | "enum" | "enum_value"))
}

/// Whether the option sets the standard option of this name to true.
pub fn enables(option: &UninterpretedOption, name: &str) -> bool {
    matches!(&option.name[..], [part] if !part.is_extension && part.name_part == name)
        && option.identifier_value() == "true"
}

pub fn marks_map_entry(option: &UninterpretedOption) -> bool {
    enables(option, "map_entry")
}

impl Setting {
    pub fn standard(name: &str, value: String) -> Self {
        let name = vec![NamePart { name_part: name.to_owned(), is_extension: false }];
        Self { name, value: Constant::Scalar(value) }
    }

    pub fn parse(scanner: &mut Scanner<'_>) -> Parsed<Self> {
        let mut name = Vec::new();
        while name.is_empty() || scanner.skip('.') {
            let is_extension = scanner.skip('(');
            let name_part = if is_extension { scanner.name()? } else { scanner.word()? };
            if is_extension {
                scanner.expect(')')?;
            }
            name.push(NamePart { name_part, is_extension });
        }
        scanner.expect('=')?;
        let value = Constant::parse(scanner, name.len() - 1)?;
        Ok(Self { name, value })
    }

    pub fn read(option: &UninterpretedOption) -> Parsed<Self> {
        let value = match (&option.aggregate_value, &option.string_value) {
            (Some(fields), _) => Constant::parse(&mut Scanner::new(&format!("{{{fields}}}")), 0)?,
            (_, Some(bytes)) => Constant::Scalar(literal::quoted(bytes)),
            _ => Constant::parse(&mut Scanner::new(option.identifier_value()), 0)?,
        };
        Ok(Self { name: option.name.clone(), value })
    }

    /// The option as the syntax tree holds it, from which [`Self::read`] gives it back. Numbers and
    /// lists are kept as text, where an identifier would be.
    pub fn stored(self) -> UninterpretedOption {
        let mut option = UninterpretedOption { name: self.name, ..Default::default() };
        match &self.value {
            Constant::Message(fields) => option.aggregate_value = Some(printed_fields(fields)),
            Constant::Scalar(text)
                if text.starts_with('"') && !literal::has_unknown_escape(text) =>
            {
                option.string_value = Some(literal::unescaped(&text[1..text.len() - 1]));
            }
            other => option.identifier_value = Some(other.printed()),
        }
        option
    }

    pub fn printed(&self) -> String {
        let value = match &self.value {
            Constant::List(items) => {
                literal::bracketed(&Vec::from_iter(items.iter().map(Constant::printed)))
            }
            other => other.printed(),
        };
        format!("{} = {value}", printed_name(&self.name))
    }
}

pub fn settings(options: &[UninterpretedOption]) -> Parsed<Vec<Setting>> {
    options.iter().map(Setting::read).collect()
}

pub fn option_statements(options: &[UninterpretedOption]) -> Parsed<String> {
    Ok(settings(options)?
        .iter()
        .map(|setting| format!("option {};\n", setting.printed()))
        .collect())
}

/// The options of a field, a value or a range, with a space in front.
pub fn bracketed(settings: &[Setting]) -> String {
    if settings.is_empty() {
        return String::new();
    }
    format!(" {}", literal::bracketed(&Vec::from_iter(settings.iter().map(Setting::printed))))
}

pub fn printed_name(name: &[NamePart]) -> String {
    Vec::from_iter(name.iter().map(|part| spelled(part, ['(', ')']))).join(".")
}

/// One part of an option's name, in the given brackets if it names an extension.
pub fn spelled(part: &NamePart, [open, close]: [char; 2]) -> String {
    let name = &part.name_part;
    if part.is_extension { format!("{open}{name}{close}") } else { name.clone() }
}

impl Constant {
    /// Reads a value in Protobuf's text format that stands inside `depth` others.
    fn parse(scanner: &mut Scanner<'_>, depth: usize) -> Parsed<Self> {
        if depth > limits::MAX_DEPTH {
            Err(limits::too_deep())
        } else if scanner.skip('{') {
            Self::parse_fields(scanner, '}', depth + 1)
        } else if scanner.skip('<') {
            Self::parse_fields(scanner, '>', depth + 1)
        } else if scanner.skip('[') {
            let mut items = Vec::new();
            while !scanner.skip(']') {
                items.push(Self::parse(scanner, depth + usize::from(scanner.is_at('[')))?);
                if !scanner.is_at(']') {
                    scanner.expect(',')?;
                }
            }
            Ok(Self::List(items))
        } else if scanner.is_at_string() {
            Ok(Self::Scalar(string(&scanner.string_parts()?)))
        } else {
            scanner.bare_value().map(Self::Scalar)
        }
    }

    /// Reads the fields of a message value. The values of a field that is given several times
    /// become one list, as in Confluent's text.
    fn parse_fields(scanner: &mut Scanner<'_>, end: char, depth: usize) -> Parsed<Self> {
        let mut fields = IndexMap::<String, Self>::new();
        loop {
            while scanner.is_at('#') {
                scanner.until(&['\n']);
            }
            if scanner.skip(end) {
                return Ok(Self::Message(fields.into_iter().collect()));
            }
            let name = field_name(scanner)?;
            scanner.skip(':');
            let value = Self::parse(scanner, depth)?;
            if let Some(earlier) = fields.get_mut(&name) {
                let mut items = std::mem::replace(earlier, Self::List(Vec::new())).into_items();
                items.extend(value.into_items());
                *earlier = Self::List(items);
            } else {
                fields.insert(name, value);
            }
            let _ = scanner.skip(',') || scanner.skip(';');
        }
    }

    /// The items of a list, or else the value itself.
    pub fn into_items(self) -> Vec<Self> {
        if let Self::List(items) = self { items } else { vec![self] }
    }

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
}

/// Joins adjacent string literals into one. An unknown escape stays as it was written, so that a
/// new schema is refused for it.
fn string(parts: &[&str]) -> String {
    match parts {
        [only] if literal::has_unknown_escape(only) && !only.contains(['"', '\n', '\r', '\0']) => {
            format!("\"{only}\"")
        }
        _ => {
            literal::quoted(Vec::from_iter(parts.iter().flat_map(|part| literal::unescaped(part))))
        }
    }
}

/// A field's name, or in brackets an extension's or the type URL of an `Any`.
fn field_name(scanner: &mut Scanner<'_>) -> Parsed<String> {
    if !scanner.skip('[') {
        return scanner.name();
    }
    let mut name = scanner.name()?;
    while scanner.skip('/') {
        name.extend(["/", &scanner.name()?]);
    }
    scanner.expect(']')?;
    Ok(format!("[{name}]"))
}

fn printed_fields(fields: &[(String, Constant)]) -> String {
    let lines = fields.iter().map(|(name, value)| format!("{name}: {}", value.printed()));
    lines.collect::<Vec<_>>().join(",\n")
}
