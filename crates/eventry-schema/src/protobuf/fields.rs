//! Protobuf's messages as the field table shows them. Comments are not stored, so descriptions come
//! from Confluent's `doc` options alone.

use std::collections::{BTreeSet, HashSet};

use prost_reflect::{
    Cardinality, DynamicMessage, FieldDescriptor, FileDescriptor, Kind, MessageDescriptor,
    OneofDescriptor,
};

use super::{ProtobufSchema, repair::written_name};
use crate::{
    FieldTable, Presence,
    budget::Budget,
    fields::{Member, Shape, TypeGraph, build_table},
    wording::brief,
};

pub enum TypeUse {
    File,
    Type(Kind),
    Field(FieldDescriptor),
    Oneof(OneofDescriptor),
}

impl ProtobufSchema {
    pub fn fields(&self) -> FieldTable {
        build_table(self.file(), &TypeUse::File)
    }

    pub fn all_field_names(&self) -> BTreeSet<String> {
        let (mut names, mut seen) = (BTreeSet::new(), HashSet::new());
        let mut pending: Vec<_> = self.file().messages().collect();
        while let Some(message) = pending.pop() {
            if message.package_name() == "google.protobuf"
                || !seen.insert(message.full_name().to_owned())
            {
                continue;
            }
            for field in message.fields() {
                names.extend((!message.is_map_entry()).then(|| field.name().to_owned()));
                names.extend(real_oneof(&field).map(|oneof| oneof.name().to_owned()));
                pending.extend(field.kind().as_message().cloned());
            }
        }
        names
    }
}

impl TypeGraph for FileDescriptor {
    type Node = TypeUse;
    type Identity = MessageDescriptor;

    fn shape(&self, node: &TypeUse, budget: &Budget) -> Shape<Self> {
        let shape = match node {
            TypeUse::File => of_file(self, budget),
            TypeUse::Type(kind) => of_type(kind, budget),
            TypeUse::Field(field) => of_field(field, budget),
            TypeUse::Oneof(oneof) => {
                let members: Vec<_> = oneof.fields().map(member).collect();
                Shape { kind: format!("one of {}", members.len()), members, ..Shape::of_kind("") }
            }
        };
        let text = shape.description.as_ref().map_or(0, String::len);
        budget.drain(1 + shape.members.len() + text / 256);
        shape
    }
}

/// The file's messages. A payload is of the first unless it says otherwise, so the paths in that
/// one do not start with its name.
fn of_file(file: &FileDescriptor, budget: &Budget) -> Shape<FileDescriptor> {
    let messages: Vec<_> = file.messages().collect();
    let first = messages.first().map(|message| of_type(&Kind::Message(message.clone()), budget));
    let first = first.unwrap_or_else(|| Shape::of_kind("message"));
    if messages.len() == 1 {
        return first;
    }
    let messages = messages.into_iter().enumerate().map(|(index, message)| Member {
        is_heading: index == 0,
        ..Member::variant(message.name(), TypeUse::Type(Kind::Message(message.clone())))
    });
    let enums = file.enums().filter(|_| file.messages().len() == 0);
    let enums = enums.map(|declared| {
        Member::variant(declared.name(), TypeUse::Type(Kind::Enum(declared.clone())))
    });
    Shape { members: messages.chain(enums).collect(), identity: None, ..first }
}

fn of_field(field: &FieldDescriptor, budget: &Budget) -> Shape<FileDescriptor> {
    let holding =
        |kind, element| Shape { element: Some(TypeUse::Type(element)), ..Shape::of_kind(kind) };
    let mut shape = match field.kind() {
        Kind::Message(entry) if field.is_map() => {
            let constraints = vec![format!("{:?} keys", entry.map_entry_key_field().kind())];
            Shape { constraints, ..holding("map", entry.map_entry_value_field().kind()) }
        }
        kind if field.is_list() => holding("array", kind),
        kind => of_type(&kind, budget),
    };
    let declared = field.field_descriptor_proto();
    shape.constraints.insert(0, format!("field {}", field.number()));
    shape
        .constraints
        .extend(declared.default_value.iter().map(|value| format!("default {}", brief(value))));
    shape.constraints.extend(declared.proto3_optional().then(|| "tracks presence".to_owned()));
    if let Some(options) = &declared.options {
        shape.is_deprecated |= options.deprecated();
        shape.description = doc(&field.options()).or(shape.description);
    }
    shape
}

fn of_type(kind: &Kind, budget: &Budget) -> Shape<FileDescriptor> {
    match kind {
        // The insides of a timestamp or a wrapper are not what a payload's author sees.
        Kind::Message(message) if message.package_name() == "google.protobuf" => {
            Shape::of_kind(brief(message.full_name()))
        }
        Kind::Message(message) => {
            let options = message.descriptor_proto().options.as_ref();
            Shape {
                identity: Some(message.clone()),
                description: options.and_then(|_| doc(&message.options())),
                is_deprecated: options.is_some_and(|options| options.deprecated()),
                members: members(message),
                ..Shape::of_kind(brief(message.name()))
            }
        }
        Kind::Enum(declared) => {
            let values = &declared.enum_descriptor_proto().value;
            let mut shape = Shape::of_kind(format!("enum {}", brief(declared.name())));
            let numbered = values
                .iter()
                .map(|value| format!("{} = {}", written_name(value.name()), value.number()));
            shape.allow(numbered.collect(), budget);
            shape
        }
        scalar => Shape::of_kind(format!("{scalar:?}")),
    }
}

/// A message's fields in the order of the text, with a oneof where its first field stands.
fn members(message: &MessageDescriptor) -> Vec<Member<TypeUse>> {
    let mut oneofs = HashSet::new();
    let declared = message.descriptor_proto().field.iter();
    let fields = declared.filter_map(|field| message.get_field_by_name(field.name()));
    let members = fields.filter_map(|field| match real_oneof(&field) {
        Some(oneof) => oneofs.insert(oneof.name().to_owned()).then(|| Member {
            is_heading: true,
            presence: Presence::Optional,
            ..Member::variant(oneof.name(), TypeUse::Oneof(oneof.clone()))
        }),
        None => Some(member(field)),
    });
    members.collect()
}

fn member(field: FieldDescriptor) -> Member<TypeUse> {
    let is_required = field.cardinality() == Cardinality::Required;
    let member = Member::field(field.name(), is_required, TypeUse::Field(field.clone()));
    match real_oneof(&field) {
        Some(_) => Member { presence: Presence::Variant, ..member },
        None => member,
    }
}

/// The oneof that the schema declares around a field. The one that proto3 makes up for an
/// `optional` field does not count.
fn real_oneof(field: &FieldDescriptor) -> Option<OneofDescriptor> {
    field.containing_oneof().filter(|_| !field.field_descriptor_proto().proto3_optional())
}

fn doc(options: &DynamicMessage) -> Option<String> {
    let (_, meta) =
        options.extensions().find(|(extension, _)| extension.package_name() == "confluent")?;
    let doc = meta.as_message()?.get_field_by_name("doc")?;
    doc.as_str().filter(|doc| !doc.is_empty()).map(str::to_owned)
}
