//! Prints the syntax tree in Confluent's layout. The result is stored and hashed: a change here
//! changes the guids of new schemas.

mod ranges;

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    ServiceDescriptorProto,
    field_descriptor_proto::{Label, Type},
};

use self::ranges::{extension_ranges, reserved};
use super::{
    layout::{DeclarationPath, Layout, Statement, StatementKind},
    literal::{self, indented, quoted},
    option::{Setting, bracketed, option_statements, settings},
    tree::{self, MAX_FIELD_NUMBER, options_of},
};
use crate::{InvalidSchema, wording::brief};

type Printed = Result<String, InvalidSchema>;
/// Declarations by the position of their message in its scope, which payloads refer to.
type Positioned = BTreeMap<usize, String>;

pub fn file(file: &FileDescriptorProto) -> Printed {
    let mut text = String::new();
    text.extend(file.syntax.iter().map(|syntax| format!("syntax = {};\n", quoted(syntax))));
    text.extend(file.package.iter().map(|package| format!("package {package};\n")));
    let layout = Layout::of(file);
    let mut scope = ScopePrinter::new(
        &layout,
        file.syntax() == "proto3",
        DeclarationPath::default(),
        &file.message_type,
    );
    let (extends, mut types) = scope.extends(&file.extension)?;
    types.extend(scope.messages()?);
    let sections = [
        imports(file),
        option_statements(options_of!(file))?,
        types.into_values().collect::<String>() + &scope.enums(&file.enum_type)?,
        extends,
        file.service.iter().map(service).collect::<Printed>()?,
    ];
    text.extend(sections.iter().filter(|text| !text.is_empty()).flat_map(|text| ["\n", text]));
    Ok(text)
}

fn imports(file: &FileDescriptorProto) -> String {
    let (plain, public) = tree::imports(file);
    let plain = plain.iter().map(|path| format!("import {};\n", quoted(path)));
    plain.chain(public.iter().map(|path| format!("import public {};\n", quoted(path)))).collect()
}

/// The messages that a file or a message declares. A map or a group takes its own message out of
/// the scope, and the rest are printed as types.
struct ScopePrinter<'a> {
    layout: &'a Layout,
    proto3: bool,
    path: DeclarationPath,
    messages: &'a [DescriptorProto],
    positions: HashMap<&'a str, usize>,
    taken: HashSet<usize>,
}

impl<'a> ScopePrinter<'a> {
    fn new(
        layout: &'a Layout,
        proto3: bool,
        path: DeclarationPath,
        messages: &'a [DescriptorProto],
    ) -> Self {
        let positions = messages.iter().enumerate().map(|(at, message)| (message.name(), at));
        Self {
            layout,
            proto3,
            path,
            messages,
            positions: positions.collect(),
            taken: HashSet::new(),
        }
    }

    fn take(&mut self, field: &FieldDescriptorProto, is_entry: bool) -> Option<usize> {
        let at = *self.positions.get(tree::simple_type_name(field))?;
        (tree::is_implicit_entry(&self.messages[at]) == is_entry && self.taken.insert(at))
            .then_some(at)
    }

    fn messages(&self) -> Result<Positioned, InvalidSchema> {
        let left = (0..self.messages.len()).filter(|at| !self.taken.contains(at));
        left.map(|at| Ok((at, self.message(&format!("message {}", self.messages[at].name()), at)?)))
            .collect()
    }

    fn enums(&self, enums: &[EnumDescriptorProto]) -> Printed {
        let statements = |at| self.layout.statements(&self.path.enumeration(at));
        enums
            .iter()
            .enumerate()
            .map(|(at, declared)| enumeration(declared, statements(at)))
            .collect()
    }

    fn message(&self, head: &str, at: usize) -> Printed {
        let message = &self.messages[at];
        let mut scope = ScopePrinter::new(
            self.layout,
            self.proto3,
            self.path.message(at),
            &message.nested_type,
        );
        let mut own = Members::default();
        let mut members = Vec::from_iter(message.oneof_decl.iter().map(|_| Members::default()));
        let mut synthetic = HashSet::new();
        for field in &message.field {
            let section = match field.oneof_index.map(|at| at as usize) {
                Some(at) if !field.proto3_optional() => {
                    members.get_mut(at).ok_or_else(|| fault(field, "oneof"))?
                }
                at => {
                    synthetic.extend(at);
                    &mut own
                }
            };
            match field.r#type() {
                Type::Group => section.groups.extend([scope.group(field)?]),
                _ => section.fields += &scope.field(field)?,
            }
        }
        let (extends, mut types) = scope.extends(&message.extension)?;
        types.extend(scope.messages()?);

        // Confluent prints groups ahead of the nested messages. They stay among those if that
        // would change the order.
        let groups = members.iter().chain([&own]).flat_map(|members| members.groups.keys());
        let keeps_order = groups.chain(types.keys()).is_sorted();
        let mut oneofs = String::new();
        for (at, (oneof, Members { fields, groups })) in
            message.oneof_decl.iter().zip(members).enumerate()
        {
            if synthetic.contains(&at) && fields.is_empty() && groups.is_empty() {
                continue;
            }
            let position = groups.keys().next().copied().filter(|_| !keeps_order);
            let sections =
                [option_statements(options_of!(oneof))?, fields, groups.into_values().collect()];
            let text = block(&format!("oneof {}", oneof.name()), &sections);
            match position {
                Some(position) => types.extend([(position, text)]),
                None => oneofs += &text,
            }
        }
        if !keeps_order {
            types.append(&mut own.groups);
        }

        let statements = self.layout.statements(&scope.path);
        let ranges = message
            .reserved_range
            .iter()
            .map(|range| (range.start(), range.end().saturating_sub(1)));
        let sections = [
            reserved(statements, ranges, MAX_FIELD_NUMBER, &message.reserved_name),
            option_statements(options_of!(message))?,
            own.fields,
            oneofs,
            own.groups.into_values().collect(),
            extension_ranges(statements, message)?,
            extends,
            types.into_values().collect::<String>() + &scope.enums(&message.enum_type)?,
        ];
        Ok(block(head, &sections))
    }

    /// The `extend` blocks, and a block of its own for each group, to be printed among the types.
    fn extends(
        &mut self,
        extensions: &[FieldDescriptorProto],
    ) -> Result<(String, Positioned), InvalidSchema> {
        let statements = self.layout.statements(&self.path).iter().enumerate();
        let mut written_in = statements
            .filter(|(_, statement)| statement.kind == StatementKind::Extend)
            .flat_map(|(at, statement)| statement.items.iter().map(move |_| at));
        let extend = |extendee: &str, body| block(&format!("extend {extendee}"), &[body]);
        let (mut blocks, mut groups) = (IndexMap::<_, String>::new(), Positioned::new());
        for field in extensions {
            let key = (written_in.next(), field.extendee());
            if field.r#type() == Type::Group {
                let (at, group) = self.group(field)?;
                groups.insert(at, extend(field.extendee(), group));
            } else {
                *blocks.entry(key).or_default() += &self.field(field)?;
            }
        }
        Ok((
            blocks.into_iter().map(|((_, extendee), body)| extend(extendee, body)).collect(),
            groups,
        ))
    }

    fn group(&mut self, field: &FieldDescriptorProto) -> Result<(usize, String), InvalidSchema> {
        let at = self.take(field, false).ok_or_else(|| fault(field, "group"))?;
        let (label, name) = (self.label(field), self.messages[at].name());
        Ok((
            at,
            self.message(&format!("{label}group {name} {}", self.number_and_options(field)?), at)?,
        ))
    }

    fn field(&mut self, field: &FieldDescriptorProto) -> Printed {
        let (name, number_and_options) = (field.name(), self.number_and_options(field)?);
        if field.r#type() == Type::Message
            && let Some(at) = self.take(field, true)
            && let [key, value] = &self.messages[at].field[..]
        {
            return Ok(format!(
                "map<{}, {}> {name} {number_and_options};\n",
                type_of(key),
                type_of(value)
            ));
        }
        Ok(format!("{}{} {name} {number_and_options};\n", self.label(field), type_of(field)))
    }

    fn label(&self, field: &FieldDescriptorProto) -> &'static str {
        match field.label() {
            Label::Repeated => "repeated ",
            Label::Required => "required ",
            Label::Optional if field.proto3_optional() => "optional ",
            Label::Optional if self.proto3 || field.oneof_index.is_some() => "",
            Label::Optional => "optional ",
        }
    }

    fn number_and_options(&self, field: &FieldDescriptorProto) -> Printed {
        let mut options = settings(options_of!(field))?;
        let default = field.default_value.as_ref().map(|_| default_value(field)).transpose()?;
        let special = [("default", default), ("json_name", field.json_name.as_ref().map(quoted))];
        for (name, value) in special {
            let Some(value) = value else { continue };
            let is_later =
                |other: &Setting| self.layout.is_normalized() && *other.name[0].name_part > *name;
            let at = options.iter().position(is_later).unwrap_or(options.len());
            options.insert(at, Setting::standard(name, value));
        }
        Ok(format!("= {}{}", field.number(), bracketed(&options)))
    }
}

/// The fields of a message or of one of its oneofs.
#[derive(Default)]
struct Members {
    fields: String,
    groups: Positioned,
}

/// The type as a declaration spells it.
fn type_of(field: &FieldDescriptorProto) -> String {
    let scalar = || field.r#type().as_str_name().trim_start_matches("TYPE_").to_ascii_lowercase();
    field.type_name.clone().unwrap_or_else(scalar)
}

fn default_value(field: &FieldDescriptorProto) -> Printed {
    let value = field.default_value();
    match field.r#type() {
        Type::String => Ok(quoted(value)),
        Type::Bytes => Ok(quoted(literal::unescaped(value))),
        _ if literal::is_word(value)
            && !value.replace("e+", "e").replace("E+", "E").contains('+') =>
        {
            Ok(value.to_owned())
        }
        _ => Err(fault(field, "default")),
    }
}

fn fault(field: &FieldDescriptorProto, part: &str) -> InvalidSchema {
    InvalidSchema(format!("the field `{}` has an invalid {part}", brief(field.name())))
}

fn enumeration(declared: &EnumDescriptorProto, statements: &[Statement]) -> Printed {
    let ranges = declared.reserved_range.iter().map(|range| (range.start(), range.end()));
    let mut body = reserved(statements, ranges, i32::MAX, &declared.reserved_name);
    body += &option_statements(options_of!(declared))?;
    for value in &declared.value {
        let options = bracketed(&settings(options_of!(value))?);
        body += &format!("{} = {}{options};\n", value.name(), value.number());
    }
    Ok(block(&format!("enum {}", declared.name()), &[body]))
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
    let sections = [option_statements(options_of!(service))?, methods.collect::<Printed>()?];
    Ok(block(&format!("service {}", service.name()), &sections))
}

/// Prints a block in braces. The lines between its sections stay empty, though the enclosing blocks
/// indent them.
fn block(head: &str, sections: &[String]) -> String {
    let sections = sections.iter().filter(|section| !section.is_empty());
    let body: String = sections.map(|section| format!("\n{}", indented(section))).collect();
    format!("{head} {{{body}}}\n")
}
