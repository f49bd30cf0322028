//! Reads the statements of `.proto` text that hold no messages.

use prost_types::{
    DescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto, MessageOptions,
    MethodDescriptorProto, ServiceDescriptorProto, UninterpretedOption,
    field_descriptor_proto::{Label, Type},
};

use crate::protobuf::{
    literal,
    option::Setting,
    scanner::{Parsed, Scanner},
    tree::{self, add_options},
};

/// Where a field is declared.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldOwner {
    Message,
    Oneof,
    Extend,
}

/// Reads a field up to its `;` or its group's body. A map comes with its entry type.
pub fn field(
    scanner: &mut Scanner<'_>,
    owner: FieldOwner,
    proto3: bool,
) -> Parsed<(FieldDescriptorProto, Option<DescriptorProto>)> {
    let start = *scanner;
    let labels = [
        ("optional", Label::Optional),
        ("repeated", Label::Repeated),
        ("required", Label::Required),
    ];
    let label =
        labels.into_iter().find(|(word, _)| scanner.skip_word(word)).map(|(_, label)| label);
    let mut ahead = *scanner;
    let is_map = ahead.skip_word("map") && ahead.skip('<');
    let error = match label {
        Some(_) if is_map => Some("a map takes no label"),
        Some(_) if owner == FieldOwner::Oneof => Some("a field of a oneof takes no label"),
        Some(Label::Required) if proto3 => Some("proto3 has no `required` fields"),
        None if is_map && owner != FieldOwner::Message => {
            Some("a map must be a field of a message")
        }
        None if !is_map && !proto3 && owner != FieldOwner::Oneof => {
            return Err(start.expected("`optional`, `repeated` or `required`, as this is proto2"));
        }
        _ => None,
    };
    if let Some(error) = error {
        return Err(start.error(error));
    }
    let mut field = FieldDescriptorProto::default();
    field.set_label(label.unwrap_or(Label::Optional));
    field.proto3_optional = (proto3 && label == Some(Label::Optional)).then_some(true);
    let mut entry = None;
    if is_map {
        *scanner = ahead;
        entry = Some(map(scanner, &mut field)?);
    } else if scanner.skip_keyword("group") {
        field.set_type(Type::Group);
        field.type_name = Some(scanner.word()?);
        field.name = Some(field.type_name().to_ascii_lowercase());
    } else {
        set_type(&mut field, scanner.name()?);
        field.name = Some(scanner.word()?);
    }
    scanner.expect('=')?;
    field.number = Some(scanner.integer()?);
    each_bracketed(scanner, |scanner| field_option(scanner, &mut field))?;
    Ok((field, entry))
}

fn set_type(field: &mut FieldDescriptorProto, name: String) {
    let scalar = Type::from_str_name(&format!("TYPE_{}", name.to_ascii_uppercase()))
        .filter(|kind| !matches!(kind, Type::Message | Type::Enum | Type::Group))
        .filter(|_| !name.contains(|char: char| char.is_ascii_uppercase()));
    match scalar {
        Some(scalar) => field.set_type(scalar),
        None => field.type_name = Some(name),
    }
}

/// Reads `K, V> name`, and gives the entry type.
fn map(scanner: &mut Scanner<'_>, field: &mut FieldDescriptorProto) -> Parsed<DescriptorProto> {
    let start = *scanner;
    let options = Some(MessageOptions { map_entry: Some(true), ..Default::default() });
    let mut entry = DescriptorProto { options, ..Default::default() };
    for (name, number, end) in [("key", 1, ','), ("value", 2, '>')] {
        let (name, number) = (Some(name.to_owned()), Some(number));
        let mut part = FieldDescriptorProto { name, number, ..Default::default() };
        part.set_label(Label::Optional);
        set_type(&mut part, scanner.name()?);
        scanner.expect(end)?;
        entry.field.push(part);
    }
    if !tree::has_entry_shape(&entry) {
        return Err(start.expected("an integer type, `bool` or `string` as the key of a map"));
    }
    field.name = Some(scanner.word()?);
    entry.name = Some(tree::entry_name(field.name()));
    field.type_name.clone_from(&entry.name);
    field.set_type(Type::Message);
    field.set_label(Label::Repeated);
    Ok(entry)
}

fn field_option(scanner: &mut Scanner<'_>, field: &mut FieldDescriptorProto) -> Parsed<()> {
    let start = *scanner;
    let (slot, value) = if scanner.skip_keyword("json_name") {
        scanner.expect('=')?;
        let name = if scanner.is_at_string() { scanner.string()? } else { scanner.word()? };
        (&mut field.json_name, name)
    } else if scanner.skip_keyword("default") {
        scanner.expect('=')?;
        match String::from_utf8(default_value(scanner, field.r#type())?) {
            Ok(value) => (&mut field.default_value, value),
            // Only an option can hold a string that is not UTF-8.
            Err(error) => {
                let setting = Setting::standard("default", literal::quoted(error.as_bytes()));
                add_options!(field, [setting.stored()]);
                return Ok(());
            }
        }
    } else {
        add_options!(field, [Setting::parse(scanner)?.stored()]);
        return Ok(());
    };
    match slot.replace(value) {
        Some(_) => Err(start.error("the option is set twice")),
        None => Ok(()),
    }
}

/// Reads a default into the form that a descriptor holds, except that a number stays as it was
/// written.
fn default_value(scanner: &mut Scanner<'_>, kind: Type) -> Parsed<Vec<u8>> {
    let bytes = match kind {
        _ if scanner.is_at_string() => scanner.bytes()?,
        // Confluent prints the default of a `bytes` field without its quotes.
        Type::Bytes => literal::unescaped(scanner.until(&[',', ']', '\n']).trim_end()),
        _ => scanner.bare_value()?.into(),
    };
    Ok(if kind == Type::Bytes { literal::escaped(&bytes).into() } else { bytes })
}

fn each_bracketed<'a>(
    scanner: &mut Scanner<'a>,
    mut read: impl FnMut(&mut Scanner<'a>) -> Parsed<()>,
) -> Parsed<()> {
    if !scanner.skip('[') {
        return Ok(());
    }
    read(scanner)?;
    while scanner.skip(',') {
        read(scanner)?;
    }
    scanner.expect(']')
}

/// The options in brackets, if any follow, and the `;` after them.
pub fn closing_options(scanner: &mut Scanner<'_>) -> Parsed<Vec<UninterpretedOption>> {
    let mut options = Vec::new();
    each_bracketed(scanner, |scanner| {
        Setting::parse(scanner).map(|setting| options.push(setting.stored()))
    })?;
    scanner.expect(';')?;
    Ok(options)
}

/// An `option` statement, if one follows.
pub fn option(scanner: &mut Scanner<'_>) -> Parsed<Option<UninterpretedOption>> {
    if !scanner.skip_keyword("option") {
        return Ok(None);
    }
    let setting = Setting::parse(scanner)?;
    scanner.expect(';')?;
    Ok(Some(setting.stored()))
}

/// The first number of a range, and its last if it is written with `to`.
pub fn range(scanner: &mut Scanner<'_>, max: i32) -> Parsed<(i32, Option<i32>)> {
    let first = scanner.integer()?;
    if !scanner.skip_word("to") {
        return Ok((first, None));
    }
    Ok((first, Some(if scanner.skip_word("max") { max } else { scanner.integer()? })))
}

pub fn enum_value(scanner: &mut Scanner<'_>) -> Parsed<EnumValueDescriptorProto> {
    let name = Some(scanner.word()?);
    scanner.expect('=')?;
    let mut value =
        EnumValueDescriptorProto { name, number: Some(scanner.integer()?), options: None };
    add_options!(value, closing_options(scanner)?);
    Ok(value)
}

pub fn service(scanner: &mut Scanner<'_>) -> Parsed<ServiceDescriptorProto> {
    let mut service = ServiceDescriptorProto { name: Some(scanner.word()?), ..Default::default() };
    scanner.expect('{')?;
    while scanner.is_in_block()? {
        match option(scanner)? {
            Some(option) => add_options!(service, [option]),
            None if scanner.skip_keyword("rpc") => service.method.push(method(scanner)?),
            None => return Err(scanner.expected("`rpc` or `option`")),
        }
    }
    Ok(service)
}

fn method(scanner: &mut Scanner<'_>) -> Parsed<MethodDescriptorProto> {
    let argument = |scanner: &mut Scanner<'_>| {
        scanner.expect('(')?;
        let argument = (scanner.skip_keyword("stream").then_some(true), Some(scanner.name()?));
        scanner.expect(')').map(|()| argument)
    };
    let mut method = MethodDescriptorProto { name: Some(scanner.word()?), ..Default::default() };
    (method.client_streaming, method.input_type) = argument(scanner)?;
    if !scanner.skip_word("returns") {
        return Err(scanner.expected("`returns`"));
    }
    (method.server_streaming, method.output_type) = argument(scanner)?;
    if !scanner.skip('{') {
        return scanner.expect(';').map(|()| method);
    }
    while scanner.is_in_block()? {
        add_options!(method, [option(scanner)?.ok_or_else(|| scanner.expected("`option`"))?]);
    }
    Ok(method)
}
