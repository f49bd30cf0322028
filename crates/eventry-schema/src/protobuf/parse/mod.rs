//! Reads `.proto` text into the syntax tree: what `protoc` takes, and what Confluent's parser
//! takes besides. What `protoc` would object to is found when the tree is linked.

mod statement;

use std::collections::HashSet;

use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    OneofDescriptorProto,
    descriptor_proto::{ExtensionRange, ReservedRange},
    enum_descriptor_proto::EnumReservedRange,
    field_descriptor_proto::Type,
};

use self::statement::FieldOwner;
use super::{
    layout::{DeclarationPath, Layout, StatementKind},
    limits,
    scanner::{Parsed, Scanner},
    tree::{MAX_FIELD_NUMBER, add_options},
};
use crate::{InvalidSchema, bom, wording::brief};

pub fn file(text: &str) -> Result<FileDescriptorProto, InvalidSchema> {
    let scanner = Scanner::new(bom::strip(text));
    let mut parser = Parser { scanner, proto3: false, layout: Layout::default() };
    let mut file = parser.file()?;
    parser.layout.store_in(&mut file);
    limits::check_file(&file)?;
    Ok(file)
}

pub fn unsupported(syntax: &str) -> InvalidSchema {
    InvalidSchema(format!("{syntax} is not supported: use proto2 or proto3"))
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    proto3: bool,
    layout: Layout,
}

/// The messages that a file or a message declares, in the order that payloads index them.
#[derive(Default)]
struct Scope {
    path: DeclarationPath,
    /// Messages and groups, as the text has them.
    messages: Vec<DescriptorProto>,
    /// The entry types of maps, which Confluent counts last.
    entries: Vec<DescriptorProto>,
}

impl Parser<'_> {
    fn file(&mut self) -> Parsed<FileDescriptorProto> {
        let mut file = FileDescriptorProto { syntax: self.syntax()?, ..Default::default() };
        self.proto3 = file.syntax() == "proto3";
        let mut scope = Scope::default();
        while !self.scanner.is_at_end() {
            if let Some(option) = statement::option(&mut self.scanner)? {
                add_options!(file, [option]);
            } else if self.scanner.skip_keyword("message") {
                self.scanner.word().and_then(|name| self.message(name, &mut scope))?;
            } else if self.scanner.skip_keyword("enum") {
                let path = scope.path.enumeration(file.enum_type.len());
                file.enum_type.push(self.enumeration(&path)?);
            } else if self.scanner.skip_word("extend") {
                file.extension.extend(self.extend(&mut scope)?);
            } else if self.scanner.skip_keyword("service") {
                file.service.push(statement::service(&mut self.scanner)?);
            } else if self.scanner.skip_keyword("import") {
                self.import(&mut file)?;
            } else if file.package.is_none() && self.scanner.skip_keyword("package") {
                file.package = Some(self.scanner.name()?.trim_start_matches('.').to_owned());
                self.scanner.expect(';')?;
            } else if !self.scanner.skip(';') {
                return Err(self.scanner.expected("a declaration such as `message` or `enum`"));
            }
        }
        file.message_type = scope.messages;
        Ok(file)
    }

    fn syntax(&mut self) -> Parsed<Option<String>> {
        let mut keywords = ["syntax", "edition"].into_iter();
        let Some(keyword) = keywords.find(|word| self.scanner.skip_word(word)) else {
            return Ok(None);
        };
        self.scanner.expect('=')?;
        let name = self.scanner.string()?;
        if !matches!((keyword, &*name), ("syntax", "proto2" | "proto3")) {
            return Err(unsupported(&format!("{keyword} `{}`", brief(name))));
        }
        self.scanner.expect(';').map(|()| Some(name))
    }

    fn import(&mut self, file: &mut FileDescriptorProto) -> Parsed<()> {
        let position = file.dependency.len() as i32;
        if self.scanner.skip_word("public") {
            file.public_dependency.push(position);
        } else if self.scanner.skip_word("weak") {
            file.weak_dependency.push(position);
        }
        file.dependency.push(self.scanner.string()?);
        self.scanner.expect(';')
    }

    /// Reads the body of a message or a group, and adds it to the scope.
    fn message(&mut self, name: String, outer: &mut Scope) -> Parsed<()> {
        let mut scope =
            Scope { path: outer.path.message(outer.messages.len()), ..Scope::default() };
        if scope.path.depth() > limits::MAX_DEPTH {
            return Err(limits::too_deep());
        }
        let mut message = DescriptorProto { name: Some(name), ..Default::default() };
        self.scanner.expect('{')?;
        while self.scanner.is_in_block()? {
            if let Some(option) = statement::option(&mut self.scanner)? {
                add_options!(message, [option]);
            } else if self.scanner.skip_keyword("message") {
                self.scanner.word().and_then(|name| self.message(name, &mut scope))?;
            } else if self.scanner.skip_keyword("enum") {
                let path = scope.path.enumeration(message.enum_type.len());
                message.enum_type.push(self.enumeration(&path)?);
            } else if self.scanner.skip_word("extend") {
                message.extension.extend(self.extend(&mut scope)?);
            } else if self.scanner.skip_keyword("oneof") {
                self.oneof(&mut message, &mut scope)?;
            } else if self.scanner.skip_keyword("extensions") {
                message.extension_range.extend(self.extension_ranges(&scope.path)?);
            } else if self.scanner.skip_keyword("reserved") {
                let ranges =
                    self.reserved(&scope.path, MAX_FIELD_NUMBER, &mut message.reserved_name)?;
                message.reserved_range.extend(ranges.into_iter().map(|(first, last)| {
                    ReservedRange { start: Some(first), end: Some(last.saturating_add(1)) }
                }));
            } else {
                message.field.push(self.field(FieldOwner::Message, &mut scope)?);
            }
        }
        add_synthetic_oneofs(&mut message);
        message.nested_type = scope.messages;
        message.nested_type.extend(scope.entries);
        outer.messages.push(message);
        Ok(())
    }

    fn field(&mut self, owner: FieldOwner, scope: &mut Scope) -> Parsed<FieldDescriptorProto> {
        let (field, entry) = statement::field(&mut self.scanner, owner, self.proto3)?;
        scope.entries.extend(entry);
        match field.r#type() {
            Type::Group => self.message(field.type_name().to_owned(), scope)?,
            _ => self.scanner.expect(';')?,
        }
        Ok(field)
    }

    fn oneof(&mut self, message: &mut DescriptorProto, scope: &mut Scope) -> Parsed<()> {
        let mut oneof = OneofDescriptorProto { name: Some(self.scanner.word()?), options: None };
        let oneof_index = Some(message.oneof_decl.len() as i32);
        self.scanner.expect('{')?;
        while self.scanner.is_in_block()? {
            if let Some(option) = statement::option(&mut self.scanner)? {
                add_options!(oneof, [option]);
            } else {
                let member = self.field(FieldOwner::Oneof, scope)?;
                message.field.push(FieldDescriptorProto { oneof_index, ..member });
            }
        }
        message.oneof_decl.push(oneof);
        Ok(())
    }

    fn extend(&mut self, scope: &mut Scope) -> Parsed<Vec<FieldDescriptorProto>> {
        let extendee = self.scanner.name()?;
        let mut fields = Vec::new();
        self.scanner.expect('{')?;
        while self.scanner.is_in_block()? {
            let field = self.field(FieldOwner::Extend, scope)?;
            fields.push(FieldDescriptorProto { extendee: Some(extendee.clone()), ..field });
        }
        self.layout.add(&scope.path, StatementKind::Extend, vec![false; fields.len()]);
        Ok(fields)
    }

    fn extension_ranges(&mut self, owner: &DeclarationPath) -> Parsed<Vec<ExtensionRange>> {
        let mut ranges = Vec::new();
        while ranges.is_empty() || self.scanner.skip(',') {
            ranges.push(statement::range(&mut self.scanner, MAX_FIELD_NUMBER)?);
        }
        let options = statement::closing_options(&mut self.scanner)?;
        if !options.is_empty() {
            limits::check_ranges_sharing_options(ranges.len())?;
        }
        let items = ranges.iter().map(|(_, last)| last.is_some()).collect();
        self.layout.add(owner, StatementKind::ExtensionRanges, items);
        let ranges = ranges.into_iter().map(|(first, last)| {
            let end = Some(last.unwrap_or(first).saturating_add(1));
            let mut range = ExtensionRange { start: Some(first), end, options: None };
            add_options!(range, options.clone());
            range
        });
        Ok(ranges.collect())
    }

    /// Adds the names to those given, and gives the first and last number of each range.
    fn reserved(
        &mut self,
        owner: &DeclarationPath,
        max: i32,
        names: &mut Vec<String>,
    ) -> Parsed<Vec<(i32, i32)>> {
        let (mut ranges, names_before) = (Vec::new(), names.len());
        loop {
            match self.scanner.is_at_string() {
                true => names.push(self.scanner.string()?),
                false => ranges.push(statement::range(&mut self.scanner, max)?),
            }
            if !self.scanner.skip(',') {
                break;
            }
        }
        self.scanner.expect(';')?;
        let items = ranges.iter().map(|(_, last)| last.is_some()).collect();
        self.layout.add(owner, StatementKind::ReservedRanges, items);
        self.layout.add(
            owner,
            StatementKind::ReservedNames,
            vec![false; names.len() - names_before],
        );
        Ok(ranges.into_iter().map(|(first, last)| (first, last.unwrap_or(first))).collect())
    }

    fn enumeration(&mut self, path: &DeclarationPath) -> Parsed<EnumDescriptorProto> {
        let mut declared =
            EnumDescriptorProto { name: Some(self.scanner.word()?), ..Default::default() };
        self.scanner.expect('{')?;
        while self.scanner.is_in_block()? {
            if let Some(option) = statement::option(&mut self.scanner)? {
                add_options!(declared, [option]);
            } else if self.scanner.skip_keyword("reserved") {
                let ranges = self.reserved(path, i32::MAX, &mut declared.reserved_name)?;
                declared.reserved_range.extend(ranges.into_iter().map(|(first, last)| {
                    EnumReservedRange { start: Some(first), end: Some(last) }
                }));
            } else {
                declared.value.push(statement::enum_value(&mut self.scanner)?);
            }
        }
        Ok(declared)
    }
}

/// In a descriptor, each `optional` field of proto3 is alone in a oneof with a name that is free.
fn add_synthetic_oneofs(message: &mut DescriptorProto) {
    if !message.field.iter().any(FieldDescriptorProto::proto3_optional) {
        return;
    }
    let fields = message.field.iter().map(|field| field.name.clone());
    let oneofs = message.oneof_decl.iter().map(|oneof| oneof.name.clone());
    let mut taken: HashSet<_> = fields.chain(oneofs).flatten().collect();
    for field in message.field.iter_mut().filter(|field| field.proto3_optional()) {
        let mut name = format!("_{}", field.name().strip_prefix('_').unwrap_or(field.name()));
        if taken.contains(&name) {
            name = format!("X{}{name}", message.oneof_decl.len());
        }
        taken.insert(name.clone());
        field.oneof_index = Some(message.oneof_decl.len() as i32);
        message.oneof_decl.push(OneofDescriptorProto { name: Some(name), options: None });
    }
}
