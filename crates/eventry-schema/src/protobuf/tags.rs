//! The inline tags of messages and fields, which are `tags` in Confluent's options.

use std::{collections::VecDeque, mem};

use indexmap::IndexMap;
use prost_types::{DescriptorProto, UninterpretedOption, uninterpreted_option::NamePart};

use super::{
    literal,
    option::{self, Constant, Setting},
    parse, print, tree,
};
use crate::{
    InvalidSchema, Source,
    entity::{Entity, Tags, Visitor, join},
};

const MESSAGE_META: &str = "confluent.message_meta";
const FIELD_META: &str = "confluent.field_meta";
const TAGS: &str = "tags";

pub fn visit_tags(source: &Source, visitor: &mut Visitor<'_>) -> Result<String, InvalidSchema> {
    let mut file = parse::file(source.text())?;
    visit_messages(&mut file.message_type, "", visitor)?;
    print::file(&file)
}

type Visited = Result<(), InvalidSchema>;

/// Visits messages and their fields. The paths by which Confluent names them have no package.
fn visit_messages(
    messages: &mut [DescriptorProto],
    scope: &str,
    visitor: &mut Visitor<'_>,
) -> Visited {
    for message in messages.iter_mut().filter(|message| !tree::is_implicit_entry(message)) {
        let path = join(scope, message.name())?;
        let options = &mut message.options.get_or_insert_default().uninterpreted_option;
        visit_options(options, MESSAGE_META, &[Entity::record(&path)], visitor)?;
        for field in &mut message.field {
            let mut names = vec![Entity::field(&join(&path, field.name())?)];
            if let Some(oneof) =
                field.oneof_index.and_then(|at| message.oneof_decl.get(at as usize))
            {
                names.push(Entity::field(&join(&join(&path, oneof.name())?, field.name())?));
            }
            let options = &mut field.options.get_or_insert_default().uninterpreted_option;
            visit_options(options, FIELD_META, &names, visitor)?;
        }
        visit_messages(&mut message.nested_type, &path, visitor)?;
    }
    Ok(())
}

/// A value, with its path inside an option.
type Part = (VecDeque<NamePart>, Constant);

/// The parts of each option, by its name and whether that is an extension's.
type Options = IndexMap<(String, bool), Vec<Part>>;

/// Visits the tags of one declaration. If they change, all its options are rewritten as Confluent
/// rewrites them.
fn visit_options(
    list: &mut Vec<UninterpretedOption>,
    meta_name: &str,
    names: &[Entity],
    visitor: &mut Visitor<'_>,
) -> Visited {
    let mut options = Options::new();
    for option in &*list {
        let Setting { name, value } = Setting::read(option)?;
        let mut path = VecDeque::from(name);
        let Some(NamePart { name_part, is_extension }) = path.pop_front() else { continue };
        // A leading dot may be what makes a custom option's name resolve.
        let is_meta = name_part.strip_prefix('.') == Some(meta_name);
        let name = if is_meta { meta_name.to_owned() } else { name_part };
        options.entry((name, is_extension)).or_default().push((path, value));
    }
    let meta_parts = options.entry((meta_name.to_owned(), true)).or_default();
    let mut meta = fields_of(mem::take(meta_parts));
    let tags = match meta.get(TAGS) {
        Some(Constant::List(tags)) => tags.iter().filter_map(tag_of).collect(),
        single => Tags::from_iter(single.and_then(tag_of)),
    };
    let Some(tags) = visitor(names, tags) else { return Ok(()) };
    if tags.is_empty() {
        meta.shift_remove(TAGS);
    } else {
        let tags = tags.iter().map(|tag| Constant::Scalar(literal::quoted(tag)));
        meta.insert(TAGS.to_owned(), Constant::List(tags.collect()));
    }
    if !meta.is_empty() {
        meta_parts.push((VecDeque::new(), Constant::Message(Vec::from_iter(meta))));
    }

    sort_as_java_hashes(&mut options);
    list.clear();
    for ((name_part, is_extension), parts) in options {
        let name = vec![NamePart { name_part, is_extension }];
        let stored = |value| Setting { name: name.clone(), value }.stored();
        list.extend(values_of(parts).into_iter().map(stored));
    }
    Ok(())
}

/// The values of one option. Whole values stay apart, and `(a).b = 1, (a).c = 2` becomes the one
/// value `{ b: 1, c: 2 }`.
fn values_of(parts: Vec<Part>) -> Vec<Constant> {
    if parts.iter().all(|(path, _)| path.is_empty()) {
        return parts.into_iter().map(|(_, value)| value).collect();
    }
    vec![Constant::Message(Vec::from_iter(fields_of(parts)))]
}

/// The fields of the message that the parts make up, with the values of a repeated one in a list.
fn fields_of(parts: Vec<Part>) -> IndexMap<String, Constant> {
    let mut by_name = IndexMap::<String, Vec<Part>>::new();
    for (mut path, value) in parts {
        if let Some(first) = path.pop_front() {
            by_name
                .entry(option::spelled(&first, ['[', ']']).replace("[.", "["))
                .or_default()
                .push((path, value));
        } else if let Constant::Message(fields) = value {
            for (name, value) in fields {
                by_name.entry(name).or_default().push((VecDeque::new(), value));
            }
        }
    }
    let field = |parts| match <[Constant; 1]>::try_from(values_of(parts)) {
        Ok([only]) => only,
        Err(values) => Constant::List(values.into_iter().flat_map(Constant::into_items).collect()),
    };
    by_name.into_iter().map(|(name, parts)| (name, field(parts))).collect()
}

fn tag_of(value: &Constant) -> Option<String> {
    let Constant::Scalar(quoted) = value else { return None };
    let bytes = literal::unescaped(quoted.strip_prefix('"')?.strip_suffix('"')?);
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Sorts options as Confluent prints them, in the order of Java's `HashMap`: by bucket, and in a
/// bucket the last first.
fn sort_as_java_hashes(options: &mut Options) {
    let buckets = (options.len().saturating_sub(1) * 4).div_ceil(3).next_power_of_two().max(16);
    options.reverse();
    options.sort_by_cached_key(|(name, _), _| {
        let hash = name
            .trim_start_matches('.')
            .bytes()
            .fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        (hash ^ (hash >> 16)) as usize % buckets
    });
}
