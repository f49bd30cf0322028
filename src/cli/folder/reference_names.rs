//! What a schema's text names and does not define.

use std::{collections::HashSet, sync::LazyLock};

use eventry_schema::{
    avro::{Name, Primitive},
    json::{DEFAULT_BASE, join_address},
    protobuf,
};
use indexmap::IndexMap;
use regex::Regex;
use serde_json::Value;

/// Each reference's name, in the text's order, with how the text spells its first use.
pub type ReferenceNames = IndexMap<String, String>;

/// The addresses of relative `$ref`s, other than those that an `$id` in the schema answers.
pub fn in_json(schema: &Value) -> ReferenceNames {
    let mut scan = JsonScan::default();
    scan.schema(schema, DEFAULT_BASE);
    let mut names = ReferenceNames::new();
    for (reference, uri) in scan.references {
        let address = without_fragment(reference);
        let has_scheme = address.split('/').next().is_some_and(|first| first.contains(':'));
        if !(address.is_empty()
            || address.starts_with('/')
            || has_scheme
            || scan.ids.contains(&uri))
        {
            names.entry(address.to_owned()).or_insert_with(|| format!("\"{reference}\""));
        }
    }
    names
}

#[derive(Default)]
struct JsonScan<'a> {
    ids: HashSet<String>,
    references: Vec<(&'a str, String)>,
}

impl<'a> JsonScan<'a> {
    fn schema(&mut self, schema: &'a Value, base: &str) {
        let id = schema["$id"].as_str().or(schema["id"].as_str()).map(|id| join_address(base, id));
        let base = id.as_deref().unwrap_or(base);
        self.ids.extend(id.clone());
        schema.as_array().into_iter().flatten().for_each(|item| self.schema(item, base));
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match (keyword.as_str(), value) {
                ("$ref" | "$dynamicRef", Value::String(to)) => {
                    self.references.push((to, join_address(base, to)))
                }
                ("const" | "enum" | "default" | "example" | "examples", _) => {}
                (
                    "properties" | "patternProperties" | "$defs" | "definitions" | "dependencies"
                    | "dependentSchemas",
                    Value::Object(named),
                ) => named.values().for_each(|member| self.schema(member, base)),
                _ => self.schema(value, base),
            }
        }
    }
}

fn without_fragment(reference: &str) -> &str {
    reference.split_once('#').map_or(reference, |(address, _)| address)
}

/// The imports that are not built in.
pub fn in_protobuf(text: &str) -> ReferenceNames {
    // Comments and strings are matched too, so that an import inside one is not.
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let import = r#"(?-u:\b)import\s*(?:public|weak)?\s*["']([^"'\n]*)["']"#;
        let other = r#"//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
        Regex::new(&format!("{import}|{other}")).expect("the pattern is valid")
    });
    let imports = TOKEN.captures_iter(text).filter_map(|captures| {
        Some((captures.get(1)?.as_str().to_owned(), captures[0].to_owned()))
    });
    imports.filter(|(path, _)| !protobuf::is_built_in(path)).collect()
}

/// The full names in an Avro schema.
#[derive(Default)]
pub struct AvroNames {
    /// The types that the schema defines, each with whether it is nested in another.
    pub defined: IndexMap<String, bool>,
    pub used: ReferenceNames,
}

impl AvroNames {
    pub fn of(schema: &Value) -> Self {
        let mut names = Self::default();
        names.scan(schema, None);
        // A type may be used before it is defined.
        names.used.retain(|name, _| !names.defined.contains_key(name));
        names
    }

    /// `within` is the namespace of the enclosing named type.
    fn scan(&mut self, schema: &Value, within: Option<&str>) {
        match (schema, schema["type"].as_str()) {
            (Value::String(word), _) if word.parse::<Primitive>().is_err() => {
                let name = Name::new(word, within.unwrap_or_default()).to_string();
                if !self.defined.contains_key(&name) && !self.defined.contains_key(word) {
                    self.used.entry(name).or_insert_with(|| format!("\"{word}\""));
                }
            }
            (Value::Array(branches), _) => {
                branches.iter().for_each(|branch| self.scan(branch, within))
            }
            (_, Some("array")) => self.scan(&schema["items"], within),
            (_, Some("map")) => self.scan(&schema["values"], within),
            (_, Some("record" | "error" | "enum" | "fixed")) => {
                let namespace = schema["namespace"].as_str().or(within).unwrap_or_default();
                let name = Name::new(schema["name"].as_str().unwrap_or_default(), namespace);
                self.defined.insert(name.to_string(), within.is_some());
                for field in schema["fields"].as_array().into_iter().flatten() {
                    self.scan(&field["type"], Some(name.namespace()));
                }
            }
            (_, Some(_)) => self.scan(&schema["type"], within),
            _ => {}
        }
    }
}
