//! Questions about the syntax tree, and walks over it.

use std::{collections::HashSet, rc::Rc};

use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    UninterpretedOption,
    field_descriptor_proto::{Label, Type},
};

use super::option;

/// The options of any declaration, each kind of which has its own type for them.
macro_rules! options_of {
    ($declaration:expr) => {
        $declaration.options.as_ref().map_or(&[][..], |options| &options.uninterpreted_option)
    };
    (mut $declaration:expr) => {
        $declaration.options.as_mut().map(|options| &mut options.uninterpreted_option)
    };
}
pub(super) use options_of;

/// Adds options to any declaration. If there are none to add, its `options` stay unset.
macro_rules! add_options {
    ($declaration:expr, $options:expr) => {
        for option in $options {
            $declaration.options.get_or_insert_default().uninterpreted_option.push(option);
        }
    };
}
pub(super) use add_options;

pub const MAX_FIELD_NUMBER: i32 = (1 << 29) - 1;

/// The options of one declaration.
pub struct OptionSite<'a> {
    /// The full name of the package or message in which their names are sought first.
    pub scope: Rc<str>,
    /// The message of `descriptor.proto` that they set, such as `FieldOptions`.
    pub kind: &'static str,
    pub options: &'a mut Vec<UninterpretedOption>,
}

macro_rules! add_site {
    ($sites:expr, $scope:expr, $kind:literal, $declaration:expr) => {
        let site = |options| OptionSite { scope: $scope.clone(), kind: $kind, options };
        $sites.extend(options_of!(mut $declaration).map(site));
    };
}

pub fn option_sites(file: &mut FileDescriptorProto) -> Vec<OptionSite<'_>> {
    let (mut sites, scope) = (Vec::new(), Rc::<str>::from(file.package()));
    add_site!(sites, scope, "FileOptions", file);
    for field in &mut file.extension {
        add_site!(sites, scope, "FieldOptions", field);
    }
    for service in &mut file.service {
        add_site!(sites, scope, "ServiceOptions", service);
        for method in &mut service.method {
            add_site!(sites, scope, "MethodOptions", method);
        }
    }
    collect_option_sites(&scope, &mut file.message_type, &mut file.enum_type, &mut sites);
    sites
}

fn collect_option_sites<'a>(
    scope: &Rc<str>,
    messages: &'a mut [DescriptorProto],
    enums: &'a mut [EnumDescriptorProto],
    sites: &mut Vec<OptionSite<'a>>,
) {
    for message in messages {
        let inner = Rc::<str>::from(full_name(scope, message.name()));
        add_site!(sites, scope, "MessageOptions", message);
        for field in message.field.iter_mut().chain(&mut message.extension) {
            add_site!(sites, inner, "FieldOptions", field);
        }
        for oneof in &mut message.oneof_decl {
            add_site!(sites, inner, "OneofOptions", oneof);
        }
        for range in &mut message.extension_range {
            add_site!(sites, scope, "ExtensionRangeOptions", range);
        }
        collect_option_sites(&inner, &mut message.nested_type, &mut message.enum_type, sites);
    }
    for declared in enums {
        add_site!(sites, scope, "EnumOptions", declared);
        for value in &mut declared.value {
            add_site!(sites, scope, "EnumValueOptions", value);
        }
    }
}

pub fn option_lists(file: &mut FileDescriptorProto) -> Vec<&mut Vec<UninterpretedOption>> {
    option_sites(file).into_iter().map(|site| site.options).collect()
}

/// Every field and extension, with the full name of the package or message that declares it.
pub fn fields(file: &mut FileDescriptorProto) -> Vec<(Rc<str>, &mut FieldDescriptorProto)> {
    let package = Rc::<str>::from(file.package());
    let mut fields =
        Vec::from_iter(file.extension.iter_mut().map(|field| (package.clone(), field)));
    let mut pending = vec![(package, &mut file.message_type)];
    while let Some((scope, messages)) = pending.pop() {
        for message in messages {
            let scope = Rc::<str>::from(full_name(&scope, message.name()));
            let own = message.field.iter_mut().chain(&mut message.extension);
            fields.extend(own.map(|field| (scope.clone(), field)));
            pending.push((scope, &mut message.nested_type));
        }
    }
    fields
}

pub fn full_name(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

/// Visits the innermost messages first.
pub fn each_message(
    messages: &mut [DescriptorProto],
    visit: &mut impl FnMut(&mut DescriptorProto),
) {
    for message in messages {
        each_message(&mut message.nested_type, visit);
        visit(message);
    }
}

/// Whether the message is the entry type that a `map<K, V>` generates. An entry that is written out
/// has its option uninterpreted.
pub fn is_implicit_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|options| options.map_entry())
}

/// Turns a written-out `option map_entry = true` into the flag, and tells whether there was one.
pub fn interpret_map_entry(message: &mut DescriptorProto) -> bool {
    let Some(options) = &mut message.options else { return false };
    let before = options.uninterpreted_option.len();
    options.uninterpreted_option.retain(|option| !option::marks_map_entry(option));
    let marked = options.uninterpreted_option.len() < before;
    if marked {
        options.map_entry = Some(true);
    }
    marked
}

/// Whether the message has just the key and the value that a map's entry needs.
pub fn has_entry_shape(message: &DescriptorProto) -> bool {
    let [key, value] = &message.field[..] else { return false };
    let is = |field: &FieldDescriptorProto, name, number| {
        (field.name(), field.number(), field.label()) == (name, number, Label::Optional)
            && field.oneof_index.is_none()
    };
    is(key, "key", 1)
        && is(value, "value", 2)
        && key.type_name.is_none()
        && !matches!(key.r#type(), Type::Float | Type::Double | Type::Bytes)
}

pub fn simple_type_name(field: &FieldDescriptorProto) -> &str {
    field.type_name().rsplit('.').next().unwrap_or_default()
}

pub fn drop_extensions(file: &mut FileDescriptorProto) {
    file.extension.clear();
    each_message(&mut file.message_type, &mut |message| {
        message.extension.clear();
        message.extension_range.clear();
    });
    drop_custom_options(file);
}

/// Keeps the standard options and Confluent's.
pub fn drop_custom_options(file: &mut FileDescriptorProto) {
    for list in option_lists(file) {
        list.retain(|option| option::is_standard(option) || option::is_confluent(option));
    }
}

/// The name in lower camel case, as JSON has it by default.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |all, word| all + &capitalized(word))
}

/// The name of the entry type of a map field.
pub fn entry_name(field: &str) -> String {
    capitalized(&camel_case(field)) + "Entry"
}

fn capitalized(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(chars).collect()
}

/// The plain imports and the public ones. Weak imports count as plain, so their types resolve.
pub fn imports(file: &FileDescriptorProto) -> (Vec<String>, Vec<String>) {
    let public: HashSet<_> = file.public_dependency.iter().collect();
    let of_kind = |wanted| {
        let paths = (0..).zip(&file.dependency).filter(|(at, _)| public.contains(at) == wanted);
        paths.map(|(_, path)| path.clone()).collect()
    };
    (of_kind(false), of_kind(true))
}
