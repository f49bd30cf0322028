//! From text to [`Model`]. The JSON parser's limit on nesting bounds the recursion.

mod keys;

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use self::keys::Keys;
use super::{
    model::{Branches, Enum, Field, Kind, Model, Named, Order, Primitive, Record, Type, TypeId},
    name::{Name, check_identifier},
    print,
};
use crate::schema::{
    InvalidSchema, Source,
    bom::BOM,
    json::{NotJson, rounded_integer},
    wording::brief,
};

type Parsed<T> = Result<T, InvalidSchema>;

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
    /// Those of them that an import defines too, each with the outline of that definition.
    repeated: Vec<(TypeId, String)>,
}

impl Parser {
    fn document(&mut self, text: &str) -> Parsed<TypeId> {
        let json = serde_json::from_str(text.trim_start_matches(BOM)).map_err(|error| {
            InvalidSchema(format!("the schema is not JSON: {}", NotJson::from(error)))
        })?;
        // Rounded, it would give two schemas one id.
        if let Some(integer) = rounded_integer(text) {
            return Err(InvalidSchema(format!("the integer {integer} does not fit in 64 bits")));
        }
        self.model.text_bytes += text.len();
        self.defined = HashSet::new();
        self.repeated.clear();
        self.schema(json, "")
    }

    /// Definitions that only repeat an import count as imported. If one differs, all are kept.
    fn finish(mut self) -> Model {
        let is_unchanged = |(id, was): &(_, String)| print::outline(&self.model, *id) == *was;
        if self.repeated.iter().all(is_unchanged) {
            for (id, _) in &self.repeated {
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
            Value::Object(keys) => self.object(Keys::new("type", keys), namespace),
            other => Err(InvalidSchema(format!("`{}` is not an Avro type", brief(other)))),
        }
    }

    fn reference(&self, written: &str, namespace: &str) -> Parsed<TypeId> {
        let find = |namespace| self.model.names.get(&Name::new(written, namespace)).copied();
        find(namespace).or_else(|| find("")).ok_or_else(|| {
            let name = brief(Name::new(written, namespace));
            InvalidSchema(format!("the type `{name}` is not defined earlier or by a reference"))
        })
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

    fn object(&mut self, mut keys: Keys, namespace: &str) -> Parsed<TypeId> {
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

    fn named(&mut self, keyword: &str, mut keys: Keys, enclosing: &str) -> Parsed<TypeId> {
        let namespace = keys.optional_text("namespace");
        let name = Name::new(&keys.name()?, namespace.as_deref().unwrap_or(enclosing)).bounded()?;
        check_identifier("name", name.simple())?;
        let aliases = keys.aliases()?.into_iter().map(|it| Name::new(&it, name.namespace()));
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
        Ok(id)
    }

    /// Makes the name usable before its kind is known, so that a record can hold itself.
    fn declare(&mut self, named: Named) -> Parsed<TypeId> {
        let name = named.name.clone();
        if name.full().parse::<Primitive>().is_ok() {
            return Err(InvalidSchema(format!("`{name}` is the name of a primitive type")));
        }
        let pending = Type { named: Some(named), ..Type::plain(Kind::Fixed(0)) };
        let id = match self.model.names.get(&name).copied() {
            Some(id) if self.defined.contains(&id) => {
                return Err(InvalidSchema(format!("the type `{}` is defined twice", brief(name))));
            }
            Some(id) => {
                self.repeated.push((id, print::outline(&self.model, id)));
                self.model.types[id.0] = pending;
                id
            }
            None => self.model.add(pending),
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
            let keys = Keys::new("field", keys);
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

    fn field(&mut self, mut keys: Keys, namespace: &str) -> Parsed<Field> {
        let type_id = self.schema(keys.required("type")?, namespace)?;
        let order = match keys.optional_text("order") {
            Some(order) => order.parse().map_err(|_| keys.fault("has an unknown `order`"))?,
            None => Order::Ascending,
        };
        Ok(Field {
            type_id,
            doc: keys.optional_text("doc"),
            default: keys.take("default").map(|it| unquoted(it, &self.model[type_id].kind)),
            order,
            aliases: keys.aliases()?.into_iter().collect(),
            attributes: keys.into_field_attributes(),
        })
    }
}

/// Java reads a quoted default of a float or double as the number that it spells.
fn unquoted(default: Value, kind: &Kind) -> Value {
    let is_real = matches!(kind, Kind::Primitive(Primitive::Float | Primitive::Double));
    let number = default.as_str().filter(|_| is_real).and_then(|text| text.parse::<f64>().ok());
    number.filter(|number| number.is_finite()).map_or(default, Value::from)
}

fn enumeration(keys: &mut Keys) -> Parsed<Enum> {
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
