//! Makes declarations that Confluent takes, and whose meaning is plain, fit the pool's stricter
//! rules. What `protoc` would refuse is noted as a fault, unless stock tools write it.

use std::collections::{BTreeSet, HashMap, HashSet};

use prost_reflect::{EnumDescriptor, EnumValueDescriptor, FileDescriptor, Syntax};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FileDescriptorProto, SourceCodeInfo,
    field_descriptor_proto::Type,
};

use super::{
    option::{self, Setting},
    tree::{self, add_options, options_of},
};
use crate::wording::brief;

/// Whether a file is proto3. Use this in place of the pool's `syntax`: the pool refuses a proto3
/// file with fields such as `id` and `ID`, or with an enum that does not start at zero, so such a
/// file is held as proto2, with a mark.
pub fn is_proto3(file: &FileDescriptor) -> bool {
    file.syntax() == Syntax::Proto3 || file.file_descriptor_proto().source_code_info.is_some()
}

/// Finds an enum's value by name. Use this in place of the pool's lookup: a value whose name is
/// taken in its scope is held as `Enum.NAME`.
pub fn enum_value(declared: &EnumDescriptor, name: &str) -> Option<EnumValueDescriptor> {
    let qualified = || declared.get_value_by_name(&tree::full_name(declared.name(), name));
    declared.get_value_by_name(name).or_else(qualified).filter(|_| !name.contains('.'))
}

/// The name of an enum's value as the schema has it.
pub fn written_name(value: &str) -> &str {
    value.rsplit('.').next().unwrap_or(value)
}

pub fn declarations(file: &mut FileDescriptorProto, faults: &mut Vec<String>) {
    let mut repair = Repair { proto3: file.syntax() == "proto3", needs_proto2: false, faults };
    for path in &file.dependency {
        if path.contains('\\') || path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            repair.note(path, "is not a plain relative path");
        }
    }
    for service in &file.service {
        repair.name(service.name());
        service.method.iter().for_each(|method| repair.name(method.name()));
    }
    for (_, field) in tree::fields(file) {
        repair.name(field.name());
        if repair.proto3 && (field.default_value.is_some() || field.r#type() == Type::Group) {
            repair.note(field.name(), "is a group or has a default, which proto3 does not allow");
        }
    }
    repair.enums(&mut file.enum_type, file.message_type.iter().map(DescriptorProto::name));
    tree::each_message(&mut file.message_type, &mut |message| repair.message(message));
    file.source_code_info = None;
    if repair.proto3 && repair.needs_proto2 {
        file.syntax = None;
        file.source_code_info = Some(SourceCodeInfo::default());
    }
}

struct Repair<'a> {
    proto3: bool,
    needs_proto2: bool,
    faults: &'a mut Vec<String>,
}

impl Repair<'_> {
    fn note(&mut self, name: &str, fault: &str) {
        self.faults.push(format!("`{}` {fault}", brief(name)));
    }

    fn name(&mut self, name: &str) {
        if name.contains('-') || name.starts_with(|char: char| char.is_ascii_digit()) {
            self.note(name, "is not a name: it has a hyphen or starts with a digit");
        }
    }

    fn message(&mut self, message: &mut DescriptorProto) {
        let fields = message.field.iter().chain(&message.extension).map(|field| field.name());
        let oneofs = message.oneof_decl.iter().map(|oneof| oneof.name());
        self.name(message.name());
        oneofs.clone().for_each(|name| self.name(name));
        let nested = message.nested_type.iter().map(DescriptorProto::name);
        self.enums(&mut message.enum_type, fields.chain(oneofs).chain(nested));
        let used: HashSet<_> = message.field.iter().filter_map(|field| field.oneof_index).collect();
        if used.len() < message.oneof_decl.len() {
            self.note(message.name(), "has a oneof with no fields");
        }
        self.json_names(message);

        let numbers = message.field.iter().map(|field| field.number()).collect();
        let span = |start: i32, end: i32| (start, end.saturating_sub(1));
        let reserved = message.reserved_range.iter().map(|range| span(range.start(), range.end()));
        let open = message.extension_range.iter().map(|range| span(range.start(), range.end()));
        if !self.check_ranges(message.name(), reserved.chain(open).collect(), &numbers) {
            message.reserved_range.clear();
            message
                .extension_range
                .retain(|range| !holds(span(range.start(), range.end()), &numbers));
        }
    }

    /// Settles JSON names that clash. Kafka Connect writes a field for each column, so `user_id`
    /// and `userId` may share a message. The JSON name goes to the field that has it as its own
    /// name, and the other field is found by its own name alone.
    fn json_names(&mut self, message: &mut DescriptorProto) {
        let legacy = "deprecated_legacy_json_field_conflicts";
        let is_legacy = options_of!(message).iter().any(|option| option::enables(option, legacy));
        let mut folded = HashSet::new();
        // For each JSON name in use, whether an option chose it.
        let mut taken = HashMap::new();
        let mut fields = Vec::from_iter(message.field.iter_mut().map(|field| {
            let default = tree::camel_case(field.name());
            let json_name = field.json_name.clone().unwrap_or_else(|| default.clone());
            (json_name != default, json_name, field)
        }));
        fields.sort_by_key(|(_, json_name, field)| json_name != field.name());
        for (is_custom, json_name, field) in fields {
            self.needs_proto2 |= !folded.insert(field.name().replace('_', "").to_ascii_lowercase());
            let Some(&was_custom) = taken.get(&json_name) else {
                taken.insert(json_name, is_custom);
                continue;
            };
            if !is_legacy && (is_custom && was_custom || self.proto3 && is_custom != was_custom) {
                self.note(&json_name, "is the JSON name of two fields");
            }
            field.json_name = Some(format!("{} (field {})", field.name(), field.number()));
        }
    }

    fn enums<'a>(
        &mut self,
        enums: &mut [EnumDescriptorProto],
        siblings: impl Iterator<Item = &'a str>,
    ) {
        if enums.is_empty() {
            return;
        }
        let mut taken: HashSet<_> = siblings.map(str::to_owned).collect();
        taken.extend(enums.iter().map(|declared| declared.name().to_owned()));
        for declared in enums {
            let name = declared.name().to_owned();
            self.name(&name);
            if self.proto3 && declared.value.first().is_some_and(|value| value.number() != 0) {
                self.needs_proto2 = true;
                self.note(&name, "must have zero as its first value, as this is proto3");
            }
            let mut own = HashSet::new();
            for value in &mut declared.value {
                self.name(value.name());
                own.insert(value.name().to_owned());
                if taken.contains(value.name()) {
                    self.note(value.name(), "is defined twice: an enum's values share its scope");
                    value.name = Some(tree::full_name(&name, value.name()));
                }
            }
            taken.extend(own);
            let numbers: BTreeSet<_> = declared.value.iter().map(|value| value.number()).collect();
            if numbers.len() < declared.value.len()
                && !declared.options.as_ref().is_some_and(|options| options.allow_alias())
                && !options_of!(declared)
                    .iter()
                    .any(|option| option::enables(option, "allow_alias"))
            {
                self.note(&name, "uses a number twice, without `allow_alias`");
                declared.options = None;
                add_options!(
                    declared,
                    [Setting::standard("allow_alias", "true".to_owned()).stored()]
                );
            }
            let ranges = declared.reserved_range.iter().map(|range| (range.start(), range.end()));
            if !self.check_ranges(&name, ranges.collect(), &numbers) {
                declared.reserved_range.clear();
            }
        }
    }

    /// Whether the ranges, each a first and a last number, are apart and hold no number in use.
    fn check_ranges(
        &mut self,
        owner: &str,
        mut ranges: Vec<(i32, i32)>,
        used: &BTreeSet<i32>,
    ) -> bool {
        ranges.sort_unstable();
        let fault = if ranges.iter().any(|(first, last)| first > last) {
            "has a range that ends before it starts"
        } else if ranges.windows(2).any(|pair| pair[0].1 >= pair[1].0) {
            "has ranges that overlap"
        } else if ranges.iter().any(|&range| holds(range, used)) {
            "uses a number that is reserved, or kept for extensions"
        } else {
            return true;
        };
        self.note(owner, fault);
        false
    }
}

fn holds((first, last): (i32, i32), numbers: &BTreeSet<i32>) -> bool {
    numbers.range(first..).next().is_some_and(|&number| number <= last)
}
