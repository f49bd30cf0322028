//! Whether each keyword has a value that can be read.
//!
//! This asks less than the meta-schemas, as Confluent's loaders do: an annotation may be anything,
//! a list may be empty or repeat itself, and a definition matters only if something refers to it.

use jsonschema::Draft::{self, Draft6, Draft7, Draft201909, Draft202012};
use serde_json::{Map, Value};

use super::draft;
use crate::{
    InvalidSchema,
    json::{
        graph::Types,
        wording::{brief, cut},
    },
};

#[derive(Clone, Copy)]
enum ValueKind {
    Schema,
    Schemas,
    SchemaOrSchemas,
    Properties,
    SchemaMap,
    Dependencies,
    NamesMap,
    Names,
    Text,
    Array,
    Boolean,
    TypeNames,
    Bound,
    Divisor,
    LeastCount,
    MostCount,
}

/// The kind of value that a keyword takes, or `None` if the draft ignores the keyword or takes any
/// value for it.
fn expected(keyword: &str, draft: Draft) -> Option<ValueKind> {
    use ValueKind::*;

    Some(match keyword {
        "not" | "additionalProperties" => Schema,
        "contains" | "propertyNames" if draft >= Draft6 => Schema,
        "if" | "then" | "else" if draft >= Draft7 => Schema,
        "unevaluatedItems" | "unevaluatedProperties" if draft >= Draft201909 => Schema,
        "items" if draft == Draft202012 => Schema,
        "items" => SchemaOrSchemas,
        "additionalItems" if draft < Draft202012 => Schema,
        "prefixItems" if draft == Draft202012 => Schemas,
        "allOf" | "anyOf" | "oneOf" => Schemas,
        "properties" => Properties,
        "patternProperties" => SchemaMap,
        "dependencies" => Dependencies,
        "dependentSchemas" if draft >= Draft201909 => SchemaMap,
        "dependentRequired" if draft >= Draft201909 => NamesMap,
        "required" => Names,
        "$ref" | "pattern" | "format" => Text,
        "$recursiveRef" if draft == Draft201909 => Text,
        "$dynamicRef" if draft == Draft202012 => Text,
        "enum" => Array,
        "uniqueItems" => Boolean,
        "type" => TypeNames,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => Bound,
        "multipleOf" => Divisor,
        "minLength" | "minItems" | "minProperties" => LeastCount,
        "maxLength" | "maxItems" | "maxProperties" => MostCount,
        "minContains" if draft >= Draft201909 => LeastCount,
        "maxContains" if draft >= Draft201909 => MostCount,
        _ => return None,
    })
}

/// Checks a schema, apart from its definitions. `location` is how a message should refer to it.
pub fn check(draft: Draft, schema: &Value, location: &str) -> Checked {
    SyntaxChecker { draft, location, path: Vec::new(), in_definitions: Vec::new(), max_faults: 0 }
        .schema(schema)
}

/// The first fault of each definition in a document that has one, up to so many.
pub fn faults_in_definitions(document: &Value, max_faults: usize) -> Vec<InvalidSchema> {
    let draft = draft::declared(document).unwrap_or(draft::DEFAULT);
    let mut checker = SyntaxChecker {
        draft,
        location: "#",
        path: Vec::new(),
        in_definitions: Vec::new(),
        max_faults,
    };
    if checker.schema(document).is_ok() { checker.in_definitions } else { Vec::new() }
}

/// Up to draft 7, the keywords beside a `$ref` have no effect.
pub fn is_only_reference(draft: Draft, object: &Map<String, Value>) -> bool {
    draft <= Draft7 && object.contains_key("$ref")
}

/// Some generators put an identifier among the `properties`, where it declares no field.
pub fn is_stray_id(draft: Draft, name: &str, value: &Value) -> bool {
    value.is_string() && name == draft::id_keyword(draft)
}

/// How a bound at infinity comes out in JSON: `null` from JavaScript, and a string from Java.
pub fn is_unbounded(keyword: &str, value: &Value) -> bool {
    match keyword {
        "minimum" | "exclusiveMinimum" => value.is_null() || *value == "-Infinity",
        "maximum" | "exclusiveMaximum" => value.is_null() || *value == "Infinity",
        _ => false,
    }
}

type Checked = Result<(), InvalidSchema>;

enum PathSegment<'a> {
    Key(&'a str),
    Index(usize),
}

struct SyntaxChecker<'a> {
    draft: Draft,
    location: &'a str,
    path: Vec<PathSegment<'a>>,
    in_definitions: Vec<InvalidSchema>,
    /// How many faults in definitions are looked for.
    max_faults: usize,
}

impl<'a> SyntaxChecker<'a> {
    fn schema(&mut self, schema: &'a Value) -> Checked {
        let Value::Object(object) = schema else {
            return self.require(schema.is_boolean(), schema, "a schema: an object or a boolean");
        };
        let outer = self.draft;
        if outer.id_of(schema).is_some() {
            self.draft = draft::declared(schema).unwrap_or(outer);
        }
        let only_reference = is_only_reference(self.draft, object);
        let checked = self.members(schema, |checker, keyword, value| match keyword {
            "definitions" | "$defs" if value.is_object() => {
                checker.members(value, Self::definition)
            }
            _ if only_reference && keyword != "$ref" => Ok(()),
            _ => checker.keyword(keyword, value),
        });
        self.draft = outer;
        checked
    }

    fn definition(&mut self, _name: &'a str, schema: &'a Value) -> Checked {
        if self.in_definitions.len() < self.max_faults {
            let fault = self.schema(schema).err();
            self.in_definitions.extend(fault);
        }
        Ok(())
    }

    fn keyword(&mut self, keyword: &'a str, value: &'a Value) -> Checked {
        use ValueKind::*;

        let Some(expected) = expected(keyword, self.draft) else { return Ok(()) };
        let count = value.as_f64().filter(|number| number.fract() == 0.0);
        match expected {
            SchemaOrSchemas if value.is_array() => self.items(value, Self::schema),
            Schema | SchemaOrSchemas => self.schema(value),
            Schemas => self.items(value, Self::schema),
            Properties => self.members(value, |checker, name, member| {
                if is_stray_id(checker.draft, name, member) {
                    Ok(())
                } else {
                    checker.schema(member)
                }
            }),
            SchemaMap => self.members(value, |checker, _, member| checker.schema(member)),
            Dependencies => self.members(value, |checker, _, member| {
                if member.is_array() {
                    checker.items(member, Self::text)
                } else {
                    checker.schema(member)
                }
            }),
            NamesMap => self.members(value, |checker, _, names| checker.items(names, Self::text)),
            Names => self.items(value, Self::text),
            Text => self.text(value),
            Array => self.require(value.is_array(), value, "an array"),
            Boolean => self.require(value.is_boolean(), value, "a boolean"),
            TypeNames if value.is_array() => self.items(value, Self::type_name),
            TypeNames => self.type_name(value),
            Bound => {
                let is_flag = value.is_boolean() && keyword.starts_with("exclusive");
                let is_bound = value.is_number() || is_flag || is_unbounded(keyword, value);
                self.require(is_bound, value, "a number")
            }
            Divisor => {
                let divides = value.as_f64().is_some_and(|divisor| divisor != 0.0);
                self.require(divides, value, "a number other than 0")
            }
            LeastCount => self.require(count.is_some(), value, "an integer"),
            // Some authors write -1 for "no limit", but validators would then refuse every value.
            MostCount => self.require(count >= Some(0.0), value, "an integer of 0 or more"),
        }
    }

    fn text(&mut self, value: &'a Value) -> Checked {
        self.require(value.is_string(), value, "a string")
    }

    fn type_name(&mut self, value: &'a Value) -> Checked {
        let is_known = value.as_str().is_some_and(|name| Types::named(name) != Types::NONE);
        self.require(is_known, value, "object, array, string, number, integer, boolean or null")
    }

    fn items(&mut self, array: &'a Value, check: fn(&mut Self, &'a Value) -> Checked) -> Checked {
        self.require(array.is_array(), array, "an array")?;
        let mut items = array.as_array().into_iter().flatten().enumerate();
        items.try_for_each(|(at, item)| {
            self.within(PathSegment::Index(at), |checker| check(checker, item))
        })
    }

    fn members(
        &mut self,
        object: &'a Value,
        check: impl Fn(&mut Self, &'a str, &'a Value) -> Checked,
    ) -> Checked {
        self.require(object.is_object(), object, "an object")?;
        object.as_object().into_iter().flatten().try_for_each(|(key, member)| {
            self.within(PathSegment::Key(key), |checker| check(checker, key, member))
        })
    }

    fn within(
        &mut self,
        segment: PathSegment<'a>,
        check: impl FnOnce(&mut Self) -> Checked,
    ) -> Checked {
        self.path.push(segment);
        let checked = check(self);
        self.path.pop();
        checked
    }

    fn require(&self, holds: bool, value: &Value, expected: &str) -> Checked {
        if holds {
            return Ok(());
        }
        let segments = self.path.iter().map(|segment| match segment {
            PathSegment::Key(key) => {
                format!("/{}", cut(key, 80).replace('~', "~0").replace('/', "~1"))
            }
            PathSegment::Index(at) => format!("/{at}"),
        });
        Err(InvalidSchema(format!(
            "`{}{}` is not valid in draft {}: {} is not {expected}",
            cut(self.location, 80),
            cut(&segments.collect::<String>(), 300),
            draft::name(self.draft),
            brief(value),
        )))
    }
}
