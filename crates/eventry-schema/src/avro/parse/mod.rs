//! From text to [`Model`]. The JSON parser's limit on nesting bounds the recursion.

mod object;
mod redefinition;

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use self::object::{ObjectReader, Parsed};
use super::{
    lenient_json::{non_finite, standard_json},
    model::{Branches, Enum, Field, Kind, Model, Named, Order, Primitive, Record, Type, TypeId},
    name::{Name, check_identifier},
    print,
};
use crate::{InvalidSchema, Source, json::NotJson, wording::brief};

pub fn model(source: &Source) -> Parsed<Model> {
    let mut parser = Parser::default();
    let mut seen = HashSet::new();
    for import in source.all_imports() {
        if seen.insert(import.source.fingerprint()) {
            parser.document(import.source.text()).map_err(|fault| {
                InvalidSchema(format!("in the reference `{}`: {fault}", brief(&import.name)))
            })?;
        }
    }
    parser.model.root = parser.document(source.text())?;
    Ok(parser.finish())
}

#[derive(Default)]
struct Parser {
    model: Model,
    /// The named types that the current document defines.
    defined: HashSet<TypeId>,
    /// The types of the current document that an import defines too, each with the imported
    /// definition.
    also_imported: Vec<(TypeId, String)>,
    /// The types that the current document defines twice, each with its second definition.
    defined_twice: Vec<(TypeId, TypeId)>,
    /// The names that the current document has used and not yet defined.
    undefined: IndexSet<Name>,
}

impl Parser {
    fn document(&mut self, text: &str) -> Parsed<TypeId> {
        let json = serde_json::from_str(&standard_json(text)).map_err(|error| {
            InvalidSchema(format!("the schema is not JSON: {}", NotJson::from(error)))
        })?;
        self.model.text_bytes += text.len();
        self.defined = HashSet::new();
        self.also_imported.clear();
        let root = self.schema(json, "")?;
        if let Some(name) = self.undefined.first().map(brief) {
            return Err(InvalidSchema(format!(
                "the type `{name}` is not defined here or by a reference"
            )));
        }
        for (first, second) in self.defined_twice.drain(..) {
            if !redefinition::agree(&self.model, first, second) {
                let name = brief(self.model[first].label());
                return Err(InvalidSchema(format!(
                    "the type `{name}` is defined twice, in different ways"
                )));
            }
            self.model.types[second.0] = Type::plain(Kind::Primitive(Primitive::Null));
        }
        Ok(root)
    }

    /// Definitions that only repeat an import count as imported. If one differs, all are kept.
    fn finish(mut self) -> Model {
        let is_unchanged =
            |(id, was): &(_, String)| print::shallow_definition(&self.model, *id) == *was;
        if self.also_imported.iter().all(is_unchanged) {
            for (id, _) in &self.also_imported {
                self.defined.remove(id);
            }
        }
        for id in self.defined {
            if let Some(named) = &mut self.model.types[id.0].named {
                named.imported = false;
            }
        }
        self.model
    }

    fn schema(&mut self, json: Value, namespace: &str) -> Parsed<TypeId> {
        match json {
            Value::String(word) => match word.parse() {
                Ok(primitive) => Ok(self.model.add(Type::plain(Kind::Primitive(primitive)))),
                Err(_) => self.reference(&word, namespace),
            },
            Value::Array(branches) => self.union(branches, namespace),
            Value::Object(keys) => self.object(ObjectReader::new("type", keys), namespace),
            other => Err(InvalidSchema(format!("`{}` is not an Avro type", brief(other)))),
        }
    }

    /// Resolves a name. One that is not known yet gets a placeholder, which its definition fills
    /// later.
    fn reference(&mut self, written: &str, namespace: &str) -> Parsed<TypeId> {
        let find = |namespace| self.model.names.get(&Name::new(written, namespace)).copied();
        if let Some(id) = find(namespace).or_else(|| find("")) {
            return Ok(id);
        }
        let name = Name::new(written, namespace).bounded()?;
        let named =
            Named { name: name.clone(), doc: None, aliases: IndexSet::new(), imported: true };
        let id = self.model.add(placeholder(named));
        self.model.names.insert(name.clone(), id);
        self.undefined.insert(name);
        Ok(id)
    }

    fn union(&mut self, members: Vec<Value>, namespace: &str) -> Parsed<TypeId> {
        let mut branches = Branches::with_capacity(members.len());
        for member in members {
            let id = self.schema(member, namespace)?;
            let branch = &self.model[id];
            if matches!(branch.kind, Kind::Union(_)) {
                return Err(InvalidSchema("a union cannot directly hold a union".to_owned()));
            }
            if branches.insert(branch.label().to_owned(), id).is_some() {
                return Err(InvalidSchema(format!(
                    "a union has `{}` twice",
                    brief(branch.label())
                )));
            }
        }
        Ok(self.model.add(Type::plain(Kind::Union(branches))))
    }

    fn object(&mut self, mut keys: ObjectReader, namespace: &str) -> Parsed<TypeId> {
        let keyword = keys.text("type")?;
        let kind = match keyword.as_str() {
            "record" | "error" | "enum" | "fixed" => return self.named(&keyword, keys, namespace),
            "array" => Kind::Array(self.schema(keys.required("items")?, namespace)?),
            "map" => Kind::Map(self.schema(keys.required("values")?, namespace)?),
            word => match word.parse() {
                Ok(primitive) => Kind::Primitive(primitive),
                Err(_) => return self.reference(word, namespace),
            },
        };
        let attributes = keys.into_type_attributes(&kind);
        Ok(self.model.add(Type { kind, named: None, attributes }))
    }

    fn named(&mut self, keyword: &str, mut keys: ObjectReader, enclosing: &str) -> Parsed<TypeId> {
        let namespace = keys.optional_text("namespace");
        let name = Name::new(&keys.name()?, namespace.as_deref().unwrap_or(enclosing)).bounded()?;
        check_identifier("name", name.simple())?;
        let aliases = keys.aliases()?.into_iter().map(|alias| Name::new(&alias, name.namespace()));
        let aliases = aliases.collect();
        let doc = keys.optional_text("doc");
        let id = self.declare(Named { name: name.clone(), doc, aliases, imported: true })?;
        let kind = match keyword {
            "enum" => Kind::Enum(enumeration(&mut keys)?),
            "fixed" => Kind::Fixed(keys.size()?),
            _ => Kind::Record(self.record(keys.list("fields")?, &name, keyword == "error")?),
        };
        let declared = &mut self.model.types[id.0];
        declared.attributes = keys.into_type_attributes(&kind);
        declared.kind = kind;
        Ok(self.model.names[&name])
    }

    /// Makes the name usable before its kind is known, so that a record can hold itself. It returns
    /// the id to store the definition under. A second definition gets an id of its own, and the
    /// name keeps the first.
    fn declare(&mut self, named: Named) -> Parsed<TypeId> {
        let name = named.name.clone();
        if name.full().parse::<Primitive>().is_ok() {
            return Err(InvalidSchema(format!("`{name}` is the name of a primitive type")));
        }
        let id = match self.model.names.get(&name).copied() {
            Some(id) if self.defined.contains(&id) => {
                let second = self.model.add(placeholder(named));
                self.defined_twice.push((id, second));
                return Ok(second);
            }
            Some(id) => {
                if !self.undefined.swap_remove(&name) {
                    self.also_imported.push((id, print::shallow_definition(&self.model, id)));
                }
                self.model.types[id.0] = placeholder(named);
                id
            }
            None => self.model.add(placeholder(named)),
        };
        self.model.names.insert(name, id);
        self.defined.insert(id);
        Ok(id)
    }

    fn record(&mut self, members: Vec<Value>, owner: &Name, is_error: bool) -> Parsed<Record> {
        let fault = |what: &str| InvalidSchema(format!("the record `{}` {what}", brief(owner)));
        let mut fields = IndexMap::with_capacity(members.len());
        let mut required = Vec::new();
        for member in members {
            let Value::Object(keys) = member else {
                return Err(fault("has a field that is not an object"));
            };
            let keys = ObjectReader::new("field", keys);
            let name = keys.name()?;
            check_identifier("field name", &name)?;
            if fields.contains_key(&name) {
                return Err(fault(&format!("has the field `{}` twice", brief(name))));
            }
            let field = self.field(keys, owner.namespace())?;
            if field.default.is_none() {
                required.push(name.clone());
            }
            fields.insert(name, field);
        }
        Ok(Record { is_error, fields, required })
    }

    fn field(&mut self, mut keys: ObjectReader, namespace: &str) -> Parsed<Field> {
        let type_id = self.schema(keys.required("type")?, namespace)?;
        let order = match keys.optional_text("order") {
            Some(order) => order.parse().map_err(|_| keys.fault("has an unknown `order`"))?,
            None => Order::Ascending,
        };
        Ok(Field {
            type_id,
            doc: keys.optional_text("doc"),
            default: keys
                .take("default")
                .map(|default| unquoted(default, &self.model[type_id].kind)),
            order,
            aliases: keys.aliases()?.into_iter().collect(),
            attributes: keys.into_field_attributes(),
        })
    }
}

/// A named type whose kind is not known yet.
fn placeholder(named: Named) -> Type {
    Type { named: Some(named), ..Type::plain(Kind::Fixed(0)) }
}

/// Java reads a quoted default of a float or double as a literal of its own, such as `1.5f`.
fn unquoted(default: Value, kind: &Kind) -> Value {
    let is_real = matches!(kind, Kind::Primitive(Primitive::Float | Primitive::Double));
    let literal = default.as_str().filter(|_| is_real).map(str::trim);
    let number = literal.and_then(|literal| {
        literal.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(literal).parse::<f64>().ok()
    });
    number.map_or(default, |number| non_finite(number).map_or(number.into(), Value::from))
}

fn enumeration(keys: &mut ObjectReader) -> Parsed<Enum> {
    let mut symbols = IndexSet::new();
    for symbol in keys.texts("symbols")? {
        check_identifier("symbol", &symbol)?;
        if let Some(symbol) = symbols.replace(symbol) {
            return Err(keys.fault(&format!("has the symbol `{}` twice", brief(symbol))));
        }
    }
    let default = keys.optional_text("default");
    if default.as_ref().is_some_and(|default| !symbols.contains(default)) {
        return Err(keys.fault("has a default that is not one of its symbols"));
    }
    Ok(Enum { symbols, default })
}
