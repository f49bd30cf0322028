//! Gives the options of a declaration their normal form.

use std::collections::BTreeMap;

use prost_reflect::{Cardinality, DescriptorPool, Kind, MessageDescriptor};
use prost_types::{UninterpretedOption, uninterpreted_option::NamePart};

use super::{
    literal, names,
    option::{self, Constant, Setting},
};
use crate::InvalidSchema;

/// Sorts options by name. An option that is declared gets its full name, and its parts are merged:
/// `(a).b = 1, (a).c = 2` becomes `(p.a) = { b: 1, c: 2 }`.
pub fn normalize_options(
    options: &[UninterpretedOption],
    scope: &str,
    pool: &DescriptorPool,
) -> Result<Vec<UninterpretedOption>, InvalidSchema> {
    let normalizer = OptionNormalizer { scope, pool };
    let mut by_name = BTreeMap::<String, Vec<(Setting, Option<Kind>)>>::new();
    for option in options {
        let Setting { name, value } = Setting::read(option)?;
        let Some((head, path)) = name.split_first() else { continue };
        let declared = names::extension(pool, scope, &head.name_part).filter(|_| head.is_extension);
        let Some(declared) = declared else {
            by_name
                .entry(head.name_part.clone())
                .or_default()
                .push((Setting { name, value }, None));
            continue;
        };
        let name_part = declared.full_name().to_owned();
        let settings = by_name.entry(name_part.clone()).or_default();
        match (settings.last_mut(), normalizer.nested(path, value)) {
            (
                Some((Setting { value: Constant::Message(fields), .. }, _)),
                Constant::Message(more),
            ) if !declared.is_list() => {
                fields.extend(more);
            }
            (_, value) => {
                let name = vec![NamePart { name_part, is_extension: true }];
                settings.push((Setting { name, value }, Some(declared.kind())));
            }
        }
    }
    let settings = by_name.into_values().flatten().map(|(Setting { name, value }, kind)| {
        Setting { name, value: normalizer.normalize(value, kind.as_ref()) }.stored()
    });
    Ok(settings.collect())
}

struct OptionNormalizer<'a> {
    scope: &'a str,
    pool: &'a DescriptorPool,
}

impl OptionNormalizer<'_> {
    /// Wraps the value in one message for each part of the path.
    fn nested(&self, path: &[NamePart], value: Constant) -> Constant {
        path.iter().rev().fold(value, |value, part| {
            let name = match names::extension(self.pool, self.scope, &part.name_part) {
                Some(declared) if part.is_extension => format!("[{}]", declared.full_name()),
                _ => option::spelled(part, ['[', ']']).replace("[.", "["),
            };
            Constant::Message(vec![(name, value)])
        })
    }

    /// Puts numbers in decimal, and fields in the order of their names, each once.
    fn normalize(&self, value: Constant, kind: Option<&Kind>) -> Constant {
        let fields = match value {
            Constant::Scalar(text) => {
                return Constant::Scalar(literal::number(&text).unwrap_or(text));
            }
            Constant::List(items) => {
                return Constant::List(
                    items.into_iter().map(|item| self.normalize(item, kind)).collect(),
                );
            }
            Constant::Message(fields) => fields,
        };
        let mut gathered = BTreeMap::<_, (Option<Kind>, Vec<Constant>)>::new();
        for (name, value) in fields {
            let (name, declared) = self.field(kind.and_then(Kind::as_message), name);
            let is_single =
                declared.as_ref().is_some_and(|(_, count)| *count != Cardinality::Repeated);
            let (_, items) =
                gathered.entry(name).or_insert((declared.map(|(kind, _)| kind), Vec::new()));
            for item in value.into_items() {
                match (items.last_mut(), item) {
                    (Some(Constant::Message(fields)), Constant::Message(more)) if is_single => {
                        fields.extend(more);
                    }
                    (_, item) => items.push(item),
                }
            }
        }
        let fields = gathered.into_iter().filter_map(|(name, (kind, mut items))| {
            let is_list = items.len() > 1 || matches!(items[..], [Constant::List(_)]);
            let value = if is_list { Constant::List(items) } else { items.pop()? };
            Some((name, self.normalize(value, kind.as_ref())))
        });
        Constant::Message(fields.collect())
    }

    /// The normal name of a field of a value, and what its declaration says, if it has one.
    fn field(
        &self,
        message: Option<&MessageDescriptor>,
        name: String,
    ) -> (String, Option<(Kind, Cardinality)>) {
        let Some(bare) = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) else {
            let field = message.and_then(|message| message.get_field_by_name(&name));
            return (name, field.map(|field| (field.kind(), field.cardinality())));
        };
        // `protoc` seeks a name in brackets around the message, and Confluent around the option.
        let scopes = message.map(MessageDescriptor::full_name).into_iter().chain([self.scope]);
        let declared = scopes.filter_map(|scope| names::extension(self.pool, scope, bare)).next();
        match declared {
            Some(field) => {
                (format!("[{}]", field.full_name()), Some((field.kind(), field.cardinality())))
            }
            None => (name, None),
        }
    }
}
