//! Reads one schema object. All the differences between the drafts' keywords end here.

use std::slice;

use jsonschema::Draft::{self, Draft4, Draft6, Draft7, Draft201909, Draft202012};
use serde_json::{Map, Value};

use super::{
    ignored::Ignored,
    link::{Linker, SchemaUse},
    listed,
    resources::RECURSIVE_ANCHOR,
    syntax,
};
use crate::{
    InvalidSchema,
    json::{
        format,
        graph::{
            Annotations, Assertion, Choice, Conditional, Contains, Id, Keyword, Subschema, Types,
        },
        wording::brief,
    },
};

const MAX_EXAMPLES: usize = 3;

pub struct KeywordReader<'l, 'a> {
    linker: &'l mut Linker<'a>,
    used: SchemaUse<'a>,
    draft: Draft,
    object: &'a Map<String, Value>,
    out: Subschema,
}

impl<'l, 'a> KeywordReader<'l, 'a> {
    /// The schema has passed [`syntax::check`], so each keyword has a value that can be read.
    pub fn read(
        linker: &'l mut Linker<'a>,
        used: SchemaUse<'a>,
    ) -> Result<Subschema, InvalidSchema> {
        let Value::Object(object) = used.at.schema else {
            let types = if *used.at.schema == false { Types::NONE } else { Types::ANY };
            return Ok(Subschema { types, blank: true, ..Subschema::default() });
        };
        let draft = linker.resources.get(used.at.resource).draft;
        let out = Subschema { blank: object.is_empty(), ..Subschema::default() };
        let mut reader = Self { linker, used, draft, object, out };

        let only_ref = syntax::is_only_reference(draft, object);
        for (keyword, value) in members(used.at.schema) {
            if !only_ref
                || matches!(
                    keyword.as_str(),
                    "$ref" | "deprecated" | "examples" | "description" | "title"
                )
            {
                reader.keyword(keyword, value)?;
            } else {
                reader.ignore(Ignored::BesideReference(keyword));
            }
        }
        reader.out.assertions.sort_by_key(|assertion| assertion.keyword);
        Ok(reader.out)
    }

    fn keyword(&mut self, keyword: &'a str, value: &'a Value) -> Result<(), InvalidSchema> {
        let draft = self.draft;
        match keyword {
            "deprecated" => self.out.deprecated = *value == true,
            "default" => {
                self.out.examples.push(value.to_string());
                self.annotations().has_default = true;
            }
            "examples" => {
                let examples = value.as_array().into_iter().flatten().take(MAX_EXAMPLES);
                self.out.examples.splice(0..0, examples.map(Value::to_string));
            }
            "type" | "anyOf" | "oneOf" if value.as_array().is_some_and(Vec::is_empty) => {
                let nothing = Subschema { types: Types::NONE, blank: true, ..Subschema::default() };
                self.out.all_of.push(self.linker.add(nothing));
            }
            "type" => self.out.types = strings(value).map(Types::named).collect(),

            "$ref" => self.reference(value, None)?,
            "$recursiveRef" if draft == Draft201909 => {
                self.reference(value, Some(RECURSIVE_ANCHOR))?;
            }
            "$dynamicRef" if draft == Draft202012 => {
                let anchor = value.as_str().and_then(|uri| Some(uri.split_once('#')?.1));
                self.reference(value, anchor.filter(|name| *name != RECURSIVE_ANCHOR))?;
            }
            "allOf" => {
                let branches = self.children(value);
                self.out.all_of.extend(branches);
            }
            "anyOf" => self.union(Choice::AnyOf, value),
            "oneOf" => self.union(Choice::OneOf, value),
            "not" => self.out.not = Some(self.child(value)),
            "if" if draft >= Draft7 => {
                let condition = self.child(value);
                let (then, otherwise) = (self.sibling("then"), self.sibling("else"));
                self.out.choices.push(Choice::If(Conditional { condition, then, otherwise }));
            }

            "required" => self.out.required = strings(value).map(str::to_owned).collect(),
            "properties" => {
                for (name, schema) in members(value) {
                    if syntax::is_stray_id(draft, name, schema) {
                        self.ignore(Ignored::AmongProperties(name));
                    } else {
                        let id = self.child(schema);
                        self.out.properties.insert(name.clone(), id);
                    }
                }
                let written = value.as_object().into_iter().flat_map(Map::keys);
                let order = written.filter_map(|name| self.out.properties.get_index_of(name));
                self.annotations().property_order = order.collect();
            }
            "patternProperties" => {
                for (pattern, schema) in members(value) {
                    let entry = (self.linker.pattern(pattern)?, self.child(schema));
                    self.out.pattern_properties.push(entry);
                }
            }
            "additionalProperties" => self.out.additional_properties = Some(self.child(value)),
            "unevaluatedProperties" if draft >= Draft201909 => {
                self.out.unevaluated_properties = Some(self.child(value));
            }
            "propertyNames" if draft >= Draft6 => self.out.property_names = Some(self.child(value)),
            "dependencies" => self.dependencies(value),
            "dependentRequired" | "dependentSchemas" if draft >= Draft201909 => {
                self.dependencies(value);
            }

            "prefixItems" if draft == Draft202012 => self.out.prefix_items = self.children(value),
            "items" if value.is_array() => {
                self.out.prefix_items = self.children(value);
                self.out.items = self.sibling("additionalItems");
            }
            "items" => self.out.items = Some(self.child(value)),
            "unevaluatedItems" if draft >= Draft201909 => {
                self.out.unevaluated_items = Some(self.child(value));
            }
            "contains" if draft >= Draft6 => self.contains(value),
            "minContains" | "maxContains" if draft < Draft201909 => {
                self.ignore(Ignored::OfLaterDraft(keyword))
            }
            "const" if draft == Draft4 => self.ignore(Ignored::OfLaterDraft(keyword)),
            _ if syntax::is_unbounded(keyword, value) => self.ignore(Ignored::NoBound(keyword)),

            "description" => self.annotations().description = value.as_str().map(str::to_owned),
            "title" => self.annotations().title = value.as_str().map(str::to_owned),
            other => match other.parse() {
                Ok(keyword) => self.assertion(keyword, value)?,
                Err(_) => self.ignore(Ignored::Unknown(other)),
            },
        }
        Ok(())
    }

    fn assertion(&mut self, keyword: Keyword, value: &'a Value) -> Result<(), InvalidSchema> {
        use Keyword::*;

        let rounded = self.linker.rounded;
        let mut literal = rounded.literal(keyword, value)?;
        let flagged = |flag: Keyword| self.object.get(flag.name()) == Some(&Value::Bool(true));
        let (keyword, value) = match (keyword, value) {
            (Const | Enum, _) if literal.is_some() => {
                let values = value.as_array().filter(|_| keyword == Enum);
                let values = values.map_or(slice::from_ref(value), Vec::as_slice);
                self.out.all_of.push(listed::any_of(self.linker, keyword, values)?);
                return Ok(());
            }
            // Draft 4's flag and the later drafts' number cannot be mistaken, so each draft has both.
            (ExclusiveMinimum | ExclusiveMaximum, Value::Bool(is_exclusive)) => {
                let bound = if keyword == ExclusiveMinimum { Minimum } else { Maximum };
                if *is_exclusive && !self.object.contains_key(bound.name()) {
                    self.ignore(Ignored::NoBound(keyword.name()));
                }
                return Ok(());
            }
            (Minimum, _) if flagged(ExclusiveMinimum) => (ExclusiveMinimum, value.clone()),
            (Maximum, _) if flagged(ExclusiveMaximum) => (ExclusiveMaximum, value.clone()),
            (MultipleOf, Value::Number(divisor)) => {
                literal = literal.map(|literal| literal.trim_start_matches('-'));
                let unsigned = divisor.to_string().trim_start_matches('-').parse();
                (keyword, unsigned.map_or_else(|_| value.clone(), Value::Number))
            }
            (UniqueItems, Value::Bool(false)) => return Ok(()),
            (MinLength | MaxLength | MinItems | MaxItems | MinProperties | MaxProperties, _) => {
                (keyword, count(value).into())
            }
            (Format, Value::String(name)) if format::StringFormat::named(name).is_none() => {
                self.linker.unknown_formats.insert(name.clone());
                self.annotations().unknown_format = Some(brief(name));
                return Ok(());
            }
            (Pattern, Value::String(text)) => {
                self.out.assertions.push(Assertion::of_pattern(self.linker.pattern(text)?));
                return Ok(());
            }
            _ => (keyword, value.clone()),
        };
        self.out.assertions.push(Assertion::new(keyword, value, literal));
        Ok(())
    }

    fn reference(&mut self, uri: &Value, dynamic: Option<&str>) -> Result<(), InvalidSchema> {
        let uri = uri.as_str().unwrap_or_default();
        self.out.all_of.push(self.linker.refer(self.used, uri, dynamic)?);
        let name = uri.rsplit(['/', '#']).find(|part| !part.is_empty());
        self.annotations().referred_name = name.map(str::to_owned);
        Ok(())
    }

    fn union(&mut self, kind: fn(Vec<Id>) -> Choice, branches: &'a Value) {
        let choice = kind(self.children(branches));
        self.out.choices.push(choice);
    }

    fn dependencies(&mut self, value: &'a Value) {
        for (key, dependent) in members(value) {
            if dependent.is_array() {
                let names = self.out.dependent_required.entry(key.clone()).or_default();
                names.extend(strings(dependent).map(str::to_owned));
                names.sort_unstable();
                names.dedup();
            } else {
                let required = [key.clone()].into();
                let present = Subschema { types: Types::OBJECT, required, ..Subschema::default() };
                let (condition, then) = (self.linker.add(present), Some(self.child(dependent)));
                self.out.choices.push(Choice::If(Conditional { condition, then, otherwise: None }));
            }
        }
    }

    fn contains(&mut self, value: &'a Value) {
        let bound = |name| self.object.get(name).filter(|_| self.draft >= Draft201909).map(count);
        let (min, max) = (bound("minContains").unwrap_or(1), bound("maxContains"));
        self.out.contains = Some(Contains { schema: self.child(value), min, max });
    }

    fn ignore(&mut self, ignored: Ignored<'a>) {
        self.linker.ignored.insert(ignored);
    }

    fn annotations(&mut self) -> &mut Annotations {
        self.out.annotations.get_or_insert_default()
    }

    fn child(&mut self, schema: &'a Value) -> Id {
        self.linker.child(self.used, schema)
    }

    fn children(&mut self, schemas: &'a Value) -> Vec<Id> {
        schemas.as_array().into_iter().flatten().map(|schema| self.child(schema)).collect()
    }

    fn sibling(&mut self, keyword: &str) -> Option<Id> {
        self.object.get(keyword).map(|schema| self.child(schema))
    }
}

/// A string, or the strings in an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

/// Sorted by key, so that a schema's graph does not depend on the order of its keys.
fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let mut members: Vec<_> = value.as_object().into_iter().flatten().collect();
    members.sort_unstable_by_key(|(key, _)| *key);
    members.into_iter()
}

/// A count may be written as `2.0` or `1e30`, and one below zero is as good as zero.
fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| value.as_f64().unwrap_or_default() as u64)
}
