//! Questions about the syntax tree, and walks over it.

use std::collections::HashSet;

use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    UninterpretedOption,
    field_descriptor_proto::{Label, Type},
};

use super::option;

/// The options of any declaration, each kind of which has its own type for them.
macro_rules! options_of {
    ($declaration:expr) => {
        $declaration.options.as_ref().map_or(&[][..], |it| &it.uninterpreted_option)
    };
    (mut $declaration:expr) => {
        $declaration.options.as_mut().map(|it| &mut it.uninterpreted_option)
    };
}
pub(super) use options_of;

type OptionLists<'a> = Vec<&'a mut Vec<UninterpretedOption>>;

pub fn option_lists(file: &mut FileDescriptorProto) -> OptionLists<'_> {
    let mut lists = Vec::from_iter(options_of!(mut file));
    lists.extend(file.extension.iter_mut().filter_map(|it| options_of!(mut it)));
    for service in &mut file.service {
        lists.extend(options_of!(mut service));
        lists.extend(service.method.iter_mut().filter_map(|it| options_of!(mut it)));
    }
    collect_option_lists(&mut file.message_type, &mut file.enum_type, &mut lists);
    lists
}

fn collect_option_lists<'a>(
    messages: &'a mut [DescriptorProto],
    enums: &'a mut [EnumDescriptorProto],
    lists: &mut OptionLists<'a>,
) {
    for message in messages {
        lists.extend(options_of!(mut message));
        let fields = message.field.iter_mut().chain(&mut message.extension);
        lists.extend(fields.filter_map(|it| options_of!(mut it)));
        lists.extend(message.oneof_decl.iter_mut().filter_map(|it| options_of!(mut it)));
        lists.extend(message.extension_range.iter_mut().filter_map(|it| options_of!(mut it)));
        collect_option_lists(&mut message.nested_type, &mut message.enum_type, lists);
    }
    for declared in enums {
        lists.extend(options_of!(mut declared));
        lists.extend(declared.value.iter_mut().filter_map(|it| options_of!(mut it)));
    }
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

/// Whether a `map<K, V>` stands for it. An entry that is written out has the option uninterpreted.
pub fn is_implicit_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|it| it.map_entry())
}

/// Turns a written-out `option map_entry = true` into the flag. False if there is none.
pub fn interpret_map_entry(message: &mut DescriptorProto) -> bool {
    let Some(options) = &mut message.options else { return false };
    let before = options.uninterpreted_option.len();
    options.uninterpreted_option.retain(|it| !option::marks_map_entry(it));
    let marked = options.uninterpreted_option.len() < before;
    if marked {
        options.map_entry = Some(true);
    }
    marked
}

/// Whether it has just the key and the value that a map's entry needs.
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

fn group_names<'a>(fields: impl Iterator<Item = &'a FieldDescriptorProto>) -> HashSet<String> {
    let groups = fields.filter(|it| it.r#type() == Type::Group);
    groups.map(|it| simple_type_name(it).to_owned()).collect()
}

/// A payload's message indexes count the messages that the text spells out, so the types of maps
/// and groups must not come between those.
pub fn put_implicit_messages_last(file: &mut FileDescriptorProto) {
    let groups = group_names(file.extension.iter());
    file.message_type.sort_by_key(|it| groups.contains(it.name()));
    each_message(&mut file.message_type, &mut |message| {
        let groups = group_names(message.field.iter().chain(&message.extension));
        message.nested_type.sort_by_key(|it| is_implicit_entry(it) || groups.contains(it.name()));
    });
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
        list.retain(|it| option::is_standard(it) || option::is_confluent(it));
    }
}

/// The name in lower camel case, as JSON has it by default.
fn camel_case(name: &str) -> String {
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

/// Compilers fill in `json_name` for every field, where it says nothing.
pub fn drop_default_json_names(file: &mut FileDescriptorProto) {
    let drop_default = |field: &mut FieldDescriptorProto| {
        if field.json_name.as_ref().is_some_and(|it| *it == camel_case(field.name())) {
            field.json_name = None;
        }
    };
    file.extension.iter_mut().for_each(drop_default);
    each_message(&mut file.message_type, &mut |message| {
        message.field.iter_mut().chain(&mut message.extension).for_each(drop_default);
    });
}
