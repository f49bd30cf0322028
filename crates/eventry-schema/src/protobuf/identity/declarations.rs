//! A digest of a file's declarations that no client's way of spelling them changes.
//!
//! It leaves out the order of imports, fields, enum values and options, how far a name is
//! qualified, the name of a map's entry, and a `json_name` that is the default. It keeps each
//! message's index, since payloads carry that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use prost_reflect::DescriptorPool;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    ServiceDescriptorProto, field_descriptor_proto::Type,
};

use super::normalizer::Normalizer;
use crate::{
    Fingerprint, InvalidSchema,
    protobuf::{
        names, option,
        tree::{self, MAX_FIELD_NUMBER, options_of},
    },
};

type Digest = Result<Fingerprint, InvalidSchema>;

pub struct Digester<'a> {
    pub pool: &'a DescriptorPool,
    pub normalizer: Normalizer,
    pub is_proto3: bool,
    /// Whether a group's body takes a message index, as it does for `protoc` but not for Confluent.
    pub counts_groups: bool,
    /// Whether to leave out the options that do not reach us in a descriptor.
    pub as_descriptor: bool,
}

impl Digester<'_> {
    pub fn file(&self, file: &FileDescriptorProto) -> Digest {
        let (scope, (plain, public)) = (file.package(), tree::imports(file));
        let extensions = Vec::from_iter(&file.extension);
        // A file without types of its own has the messages of its public imports, in their order.
        let is_wrapper = file.message_type.is_empty() && file.enum_type.is_empty();
        Ok(Fingerprint::of((
            (self.is_proto3, scope, is_wrapper.then(|| public.clone())),
            [plain, public].map(BTreeSet::from_iter),
            self.options(options_of!(file), scope)?,
            self.members(&extensions, &file.message_type, scope)?,
            each(&file.enum_type, |declared| self.enumeration(declared, scope))?,
            each(&file.service, |service| self.service(service, scope))?,
        )))
    }

    /// The digest of a message. It leaves out the message's own name, which a map's entry does not
    /// have in every spelling.
    fn message(&self, message: &DescriptorProto, outer: &str) -> Digest {
        let scope = &tree::full_name(outer, message.name());
        let fields = Vec::from_iter(message.field.iter().chain(&message.extension));
        let mut oneofs = BTreeMap::<_, BTreeSet<_>>::new();
        for field in message.field.iter().filter(|field| !field.proto3_optional()) {
            if let Some(position) = field.oneof_index {
                oneofs.entry(position as usize).or_default().insert(field.number());
            }
        }
        let mut by_members = BTreeMap::new();
        for (position, oneof) in message.oneof_decl.iter().enumerate() {
            if let Some(members) = oneofs.remove(&position) {
                by_members
                    .insert(members, (oneof.name(), self.options(options_of!(oneof), scope)?));
            }
        }
        // Confluent prints any higher number as `max`.
        let span = |start, end: i32| (start, end.saturating_sub(1).min(MAX_FIELD_NUMBER));
        let reserved = message.reserved_range.iter().map(|range| span(range.start(), range.end()));
        let mut extension_ranges = BTreeMap::new();
        for range in &message.extension_range {
            let options = self.options(options_of!(range), scope)?;
            extension_ranges.insert(span(range.start(), range.end()), options);
        }
        Ok(Fingerprint::of((
            is_map_entry(message),
            self.options(options_of!(message), scope)?,
            self.members(&fields, &message.nested_type, scope)?,
            by_members,
            (BTreeSet::from_iter(reserved), BTreeSet::from_iter(&message.reserved_name)),
            extension_ranges,
            each(&message.enum_type, |declared| self.enumeration(declared, scope))?,
        )))
    }

    /// The fields and the messages of one scope. A map's entry and a group's body count as a part
    /// of their field.
    fn members(
        &self,
        fields: &[&FieldDescriptorProto],
        messages: &[DescriptorProto],
        scope: &str,
    ) -> Digest {
        let mut standalone: HashMap<_, _> =
            messages.iter().map(|message| (message.name(), message)).collect();
        let (mut by_number, mut groups) = (BTreeMap::new(), HashSet::new());
        for field in fields {
            let (name, is_group) = (tree::simple_type_name(field), field.r#type() == Type::Group);
            let is_local =
                format!(".{}", tree::full_name(scope, name)).ends_with(field.type_name());
            let body = standalone.get(name).copied();
            let kind = match body.filter(|body| is_local && (is_group || is_map_entry(body))) {
                Some(body) => {
                    standalone.remove(name);
                    groups.extend(is_group.then_some(name));
                    Fingerprint::of((is_group.then_some(name), self.message(body, scope)?))
                }
                None if field.type_name.is_none() => Fingerprint::of(field.r#type),
                None => Fingerprint::of(self.type_name(field.type_name(), scope)),
            };
            let key = (self.type_name(field.extendee(), scope), field.number());
            by_number.insert(key, (kind, self.field(field, scope)?));
        }

        let has_index = |message: &&DescriptorProto| match message.name() {
            name if standalone.contains_key(name) => true,
            name if groups.contains(name) => self.counts_groups,
            _ => self.normalizer == Normalizer::None && !tree::is_implicit_entry(message),
        };
        let mut by_index = BTreeMap::new();
        for (index, message) in messages.iter().filter(has_index).enumerate() {
            if standalone.contains_key(message.name()) {
                by_index.insert(index, (message.name(), self.message(message, scope)?));
            }
        }
        Ok(Fingerprint::of((by_number, by_index)))
    }

    /// The digest of a field, without its number and its type.
    fn field(&self, field: &FieldDescriptorProto, scope: &str) -> Digest {
        let json_name = field.json_name.clone().unwrap_or_else(|| tree::camel_case(field.name()));
        Ok(Fingerprint::of((
            (field.name(), field.label(), field.proto3_optional(), json_name),
            self.default(field),
            self.options(options_of!(field), scope)?,
        )))
    }

    fn enumeration(&self, declared: &EnumDescriptorProto, scope: &str) -> Digest {
        let mut values = Vec::from_iter(&declared.value);
        match self.normalizer {
            Normalizer::None | Normalizer::Lossless => {}
            Normalizer::FirstRelease => values.sort_by_key(|value| value.number()),
            Normalizer::Confluent => values.sort_by_key(|value| (value.number(), value.name())),
        }
        // In proto2 the first value is the default. In proto3 zero is, wherever it is printed.
        let first = values.first().map(|value| value.number()).filter(|_| !self.is_proto3);
        // Of the names for one number, JSON has the first.
        values.sort_by_key(|value| value.number());
        let values = each(&values, |value| {
            let options = self.options(options_of!(value), scope)?;
            Ok(Fingerprint::of((value.name(), value.number(), options)))
        })?;
        let reserved = (declared.reserved_range.iter())
            .map(|range| (range.start(), range.end().min(MAX_FIELD_NUMBER)));
        Ok(Fingerprint::of((
            (declared.name(), first, values),
            (BTreeSet::from_iter(reserved), BTreeSet::from_iter(&declared.reserved_name)),
            self.options(options_of!(declared), scope)?,
        )))
    }

    fn service(&self, service: &ServiceDescriptorProto, scope: &str) -> Digest {
        let methods = each(&service.method, |method| {
            Ok(Fingerprint::of((
                (method.name(), method.client_streaming(), method.server_streaming()),
                [method.input_type(), method.output_type()].map(|name| self.type_name(name, scope)),
                self.options(options_of!(method), scope)?,
            )))
        })?;
        Ok(Fingerprint::of((service.name(), methods, self.options(options_of!(service), scope)?)))
    }

    fn type_name(&self, written: &str, scope: &str) -> String {
        let is_type = |name: &String| names::declaring_file(self.pool, name).is_some();
        names::candidates(scope, written).find(is_type).unwrap_or_else(|| written.to_owned())
    }
}

fn is_map_entry(message: &DescriptorProto) -> bool {
    tree::is_implicit_entry(message) || options_of!(message).iter().any(option::marks_map_entry)
}

fn each<T>(items: &[T], digest: impl Fn(&T) -> Digest) -> Result<Vec<Fingerprint>, InvalidSchema> {
    items.iter().map(digest).collect()
}
