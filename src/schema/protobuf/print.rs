//! Prints the syntax tree in Confluent's layout. The result is stored and hashed: a change here
//! changes the identity of schemas.

use std::collections::HashMap;

use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    ServiceDescriptorProto, UninterpretedOption,
    field_descriptor_proto::{Label, Type},
};

use super::{
    literal::{self, quoted},
    option::Setting,
    tree::{self, options_of},
};
use crate::schema::{InvalidSchema, wording::brief};

const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;

type Printed = Result<String, InvalidSchema>;

pub fn file(file: &FileDescriptorProto) -> Printed {
    let mut text = String::new();
    text.extend(file.syntax.iter().map(|it| format!("syntax = {};\n", quoted(it))));
    text.extend(file.package.iter().map(|it| format!("package {it};\n")));
    let mut scope = Scope::new(&file.message_type, file.syntax() == "proto3");
    let extends = scope.extends(&file.extension)?;
    let sections = [
        imports(file),
        option_statements(options_of!(file))?,
        scope.types(&file.enum_type)?,
        extends,
        file.service.iter().map(service).collect::<Printed>()?,
    ];
    text.extend(sections.iter().filter(|it| !it.is_empty()).flat_map(|it| ["\n", it]));
    Ok(text)
}

fn imports(file: &FileDescriptorProto) -> String {
    let (plain, public) = tree::imports(file);
    let plain = plain.iter().map(|path| format!("import {};\n", quoted(path)));
    plain.chain(public.iter().map(|path| format!("import public {};\n", quoted(path)))).collect()
}

/// The messages of a file or message. A map or a group takes its own out, and the rest are
/// printed as types.
struct Scope<'a> {
    messages: &'a [DescriptorProto],
    taken: Vec<bool>,
    positions: HashMap<&'a str, usize>,
    proto3: bool,
}

impl<'a> Scope<'a> {
    fn new(messages: &'a [DescriptorProto], proto3: bool) -> Self {
        let positions = messages.iter().enumerate().map(|(at, it)| (it.name(), at)).collect();
        Self { messages, taken: vec![false; messages.len()], positions, proto3 }
    }

    fn take(
        &mut self,
        field: &FieldDescriptorProto,
        fits: fn(&DescriptorProto) -> bool,
    ) -> Option<&'a DescriptorProto> {
        let at = self.positions.remove(tree::simple_type_name(field))?;
        self.taken[at] = fits(&self.messages[at]);
        self.taken[at].then(|| &self.messages[at])
    }

    fn types(&self, enums: &[EnumDescriptorProto]) -> Printed {
        let left = self.messages.iter().zip(&self.taken).filter(|(_, taken)| !**taken);
        let messages =
            left.map(|(it, _)| Ok(block(&format!("message {}", it.name()), &self.body(it)?)));
        messages.chain(enums.iter().map(enumeration)).collect()
    }

    fn body(&self, message: &DescriptorProto) -> Printed {
        let mut scope = Scope::new(&message.nested_type, self.proto3);
        let [mut fields, mut groups, mut oneofs] = [const { String::new() }; 3];
        let mut members = vec![String::new(); message.oneof_decl.len()];
        for field in &message.field {
            let section = match field.oneof_index.filter(|_| !field.proto3_optional()) {
                Some(at) => members.get_mut(at as usize).ok_or_else(|| fault(field, "oneof"))?,
                None if field.r#type() == Type::Group => &mut groups,
                None => &mut fields,
            };
            *section += &scope.field(field)?;
        }
        for (oneof, members) in message.oneof_decl.iter().zip(members) {
            if !members.is_empty() {
                let body = spaced([option_statements(options_of!(oneof))?, members]);
                oneofs += &block(&format!("oneof {}", oneof.name()), &body);
            }
        }
        let span = |start, end: i32| range(start, end.saturating_sub(1), MAX_FIELD_NUMBER);
        let reserved_ranges = message.reserved_range.iter().map(|it| span(it.start(), it.end()));
        let extension_ranges = message.extension_range.iter().map(|it| {
            let options = bracketed(settings(options_of!(it))?);
            Ok(format!("extensions {}{options};\n", span(it.start(), it.end())))
        });
        Ok(spaced([
            reserved(reserved_ranges, &message.reserved_name),
            option_statements(options_of!(message))?,
            fields,
            oneofs,
            groups,
            extension_ranges.collect::<Printed>()?,
            scope.extends(&message.extension)?,
            scope.types(&message.enum_type)?,
        ]))
    }

    fn extends(&mut self, extensions: &[FieldDescriptorProto]) -> Printed {
        let blocks = extensions.chunk_by(|a, b| a.extendee == b.extendee).map(|fields| {
            let body = fields.iter().map(|it| self.field(it)).collect::<Printed>()?;
            Ok(block(&format!("extend {}", fields[0].extendee()), &body))
        });
        blocks.collect()
    }

    fn field(&mut self, field: &FieldDescriptorProto) -> Printed {
        let mut options = settings(options_of!(field))?;
        if field.default_value.is_some() {
            options.push(format!("default = {}", default_value(field)?));
        }
        options.extend(field.json_name.iter().map(|it| format!("json_name = {}", quoted(it))));
        let tail = format!("= {}{}", field.number(), bracketed(options));
        let label = match field.label() {
            Label::Repeated => "repeated ",
            Label::Required => "required ",
            Label::Optional if field.proto3_optional() => "optional ",
            Label::Optional if self.proto3 || field.oneof_index.is_some() => "",
            Label::Optional => "optional ",
        };
        if field.r#type() == Type::Group {
            let group = self.take(field, |_| true).ok_or_else(|| fault(field, "group"))?;
            return Ok(block(&format!("{label}group {} {tail}", group.name()), &self.body(group)?));
        }
        let name = field.name();
        if field.r#type() == Type::Message
            && let Some(entry) = self.take(field, tree::is_implicit_entry)
            && let [key, value] = &entry.field[..]
        {
            return Ok(format!("map<{}, {}> {name} {tail};\n", type_of(key), type_of(value)));
        }
        Ok(format!("{label}{} {name} {tail};\n", type_of(field)))
    }
}

/// The type as a declaration spells it.
fn type_of(field: &FieldDescriptorProto) -> String {
    let scalar = || field.r#type().as_str_name().trim_start_matches("TYPE_").to_ascii_lowercase();
    field.type_name.clone().unwrap_or_else(scalar)
}

fn default_value(field: &FieldDescriptorProto) -> Printed {
    let value = field.default_value();
    match (field.r#type.map(|_| field.r#type()), value.parse()) {
        (Some(Type::String), _) => Ok(quoted(value)),
        (Some(Type::Bytes), _) => Ok(quoted(literal::unescaped(value))),
        (Some(Type::Float | Type::Double), Ok(number)) => Ok(literal::float(number)),
        _ if literal::is_word(value) => Ok(value.to_owned()),
        _ => Err(fault(field, "default")),
    }
}

fn fault(field: &FieldDescriptorProto, part: &str) -> InvalidSchema {
    InvalidSchema(format!("the field `{}` has an invalid {part}", brief(field.name())))
}

fn enumeration(declared: &EnumDescriptorProto) -> Printed {
    let ranges = declared.reserved_range.iter().map(|it| range(it.start(), it.end(), i32::MAX));
    let mut body = reserved(ranges, &declared.reserved_name);
    body += &option_statements(options_of!(declared))?;
    for value in &declared.value {
        let options = bracketed(settings(options_of!(value))?);
        body += &format!("{} = {}{options};\n", value.name(), value.number());
    }
    Ok(block(&format!("enum {}", declared.name()), &body))
}

fn service(service: &ServiceDescriptorProto) -> Printed {
    let stream = |streaming| if streaming { "stream " } else { "" };
    let methods = service.method.iter().map(|method| {
        let input = stream(method.client_streaming()).to_owned() + method.input_type();
        let output = stream(method.server_streaming()).to_owned() + method.output_type();
        let head = format!("rpc {} ({input}) returns ({output})", method.name());
        Ok(match option_statements(options_of!(method))? {
            options if options.is_empty() => format!("{head};\n"),
            options => format!("{head} {{\n{}}};\n", indented(&options)),
        })
    });
    let body = spaced([option_statements(options_of!(service))?, methods.collect::<Printed>()?]);
    Ok(block(&format!("service {}", service.name()), &body))
}

fn reserved(ranges: impl Iterator<Item = String>, names: &[String]) -> String {
    ranges.chain(names.iter().map(quoted)).map(|it| format!("reserved {it};\n")).collect()
}

fn range(first: i32, last: i32, max: i32) -> String {
    match last {
        _ if last == first => first.to_string(),
        _ if last >= max => format!("{first} to max"),
        _ => format!("{first} to {last}"),
    }
}

fn settings(options: &[UninterpretedOption]) -> Result<Vec<String>, InvalidSchema> {
    options.iter().map(|it| Ok(Setting::read(it)?.printed())).collect()
}

fn option_statements(options: &[UninterpretedOption]) -> Printed {
    Ok(settings(options)?.iter().map(|it| format!("option {it};\n")).collect())
}

fn bracketed(settings: Vec<String>) -> String {
    match &settings[..] {
        [] => String::new(),
        [only] => format!(" [{only}]"),
        several => format!(" [\n{}]", indented(&several.join(",\n"))),
    }
}

fn spaced(sections: impl IntoIterator<Item = String>) -> String {
    sections.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The empty lines between its own sections stay empty, and the enclosing blocks indent them.
fn block(head: &str, body: &str) -> String {
    if body.is_empty() {
        return format!("{head} {{}}\n");
    }
    let mut text = format!("{head} {{\n");
    let mut depth = 0;
    for line in body.lines() {
        if !line.is_empty() || depth > 0 {
            text += "  ";
        }
        if !line.starts_with(' ') {
            depth +=
                i32::from(line.ends_with(['{', '['])) - i32::from(line.starts_with(['}', ']']));
        }
        text.extend([line, "\n"]);
    }
    text + "}\n"
}

pub fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["  ", line, "\n"]).collect()
}
